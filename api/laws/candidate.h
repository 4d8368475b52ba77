// A law on trial. A conjecture that breaks may get a premise, and then its trial begins anew.
#pragma once

#include "api/laws/conjecture.h"

namespace tacit::api {

class Candidate {
public:
  /// Nothing if it does not fit the library.
  static std::optional<Candidate> of(Conjecture conjecture, FunctionCatalog& catalog,
                                     LawContext& context);
  /// Of a line that a spec has, which gets no premise.
  Candidate(spec::Law law, Plan plan, LawContext& context);

  /// Tests it on some more cases.
  void advance();

  [[nodiscard]] bool is_broken() const { return !counterexamples_.empty(); }
  /// Whether it has had the cases that a new law needs, or all that can be found.
  [[nodiscard]] bool has_been_tried() const;
  /// Whether it has held in enough cases that show something.
  [[nodiscard]] bool is_supported() const;
  /// Whether it is broken, but only in a few of very many cases.
  [[nodiscard]] bool nearly_holds() const;
  [[nodiscard]] size_t count_broken() const;

  [[nodiscard]] const spec::Law& law() const { return law_; }
  [[nodiscard]] const LawTester& tester() const { return tester_; }
  /// The smallest first.
  [[nodiscard]] std::span<const Case> counterexamples() const { return counterexamples_; }
  [[nodiscard]] double seconds() const { return seconds_; }

private:
  void judge(std::vector<Case> broken);
  bool restrict(std::span<const Case> broken, PremiseKind widest, double least_excluded);
  void confirm(std::vector<Case> broken);

  LawContext* context_;
  FunctionCatalog* catalog_ = nullptr;
  std::optional<Conjecture> conjecture_;
  spec::Law law_;
  LawTester tester_;
  std::vector<Case> counterexamples_;
  double broken_ = 0; ///< an estimate, since only some of the cases that break it are confirmed
  size_t premises_ = 0;
  size_t rounds_ = 0;
  double seconds_ = 0;
};

} // namespace tacit::api
