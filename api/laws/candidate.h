// A law on trial. A conjecture that breaks may get a premise, and then its trial begins anew.
#pragma once

#include "api/laws/conjecture.h"
#include "api/laws/exceptions.h"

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

  /// Of a broken conjecture, one that leaves out the few cases that break it, if those can be
  /// named.
  std::optional<Candidate> narrowed() const;

  /// Whether it has held in enough cases that show something. It may test some more.
  bool find_support();
  /// Takes back its counterexamples, and puts it last in the queue for good.
  void suspend() {
    counterexamples_.clear();
    effort_ = std::numeric_limits<double>::max();
  }

  [[nodiscard]] bool is_suspended() const { return effort_ == std::numeric_limits<double>::max(); }
  [[nodiscard]] bool is_broken() const { return !counterexamples_.empty(); }
  /// Whether it has had the cases that a new law needs, or all that can be found.
  [[nodiscard]] bool has_been_tried() const;
  /// Whether its last round found no case that it had not had.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }
  /// Whether it is broken, but only in a few of very many cases.
  [[nodiscard]] bool nearly_holds() const;
  [[nodiscard]] size_t count_broken() const { return broken_; }

  [[nodiscard]] const spec::Law& law() const { return law_; }
  [[nodiscard]] const LawTester& tester() const { return tester_; }
  /// The first is valid use, and is a small one.
  [[nodiscard]] std::span<const Case> counterexamples() const { return counterexamples_; }
  /// The function that is to blame for the smallest counterexample. Empty if none is.
  [[nodiscard]] std::string culprit() const;
  /// The time that it has had, weighted by how little more time would show.
  [[nodiscard]] double effort() const { return effort_; }

private:
  void judge(std::vector<Case> broken);
  bool restrict(std::span<const Case> broken, PremiseKind widest, double least_excluded,
                std::span<const Case> mended = {});
  bool explain_smallest(PremiseKind widest);
  [[nodiscard]] std::optional<Candidate> successor(std::optional<Conjecture> narrower,
                                                   std::span<const Case> broken) const;
  void confirm(std::vector<Case> broken);

  LawContext* context_;
  FunctionCatalog* catalog_ = nullptr;
  std::optional<Conjecture> conjecture_;
  spec::Law law_;
  LawTester tester_;
  std::vector<Case> counterexamples_;
  std::optional<Culprit> culprit_;
  size_t broken_ = 0;
  size_t premises_ = 0;
  size_t exceptions_ = 0;
  size_t rounds_ = 0;
  bool is_supported_ = false;
  bool is_exhausted_ = false;
  double effort_ = 0;
};

} // namespace tacit::api
