#include "api/laws/candidate.h"

#include "api/laws/premises.h"

#include <cmath>

namespace tacit::api {
namespace {

constexpr size_t cases_per_advance = 48;
constexpr size_t cases_of_a_new_law = 100;
constexpr size_t most_rounds_of_a_new_law = 8;
constexpr size_t fewest_held = 20;
constexpr size_t most_premises = 2;
constexpr size_t most_confirmations = 6;
constexpr size_t enough_counterexamples = 3;
/// A law that breaks in less than this share of its cases is taken to show a fault.
constexpr double rare_share = 0.1;
/// A law that breaks this rarely gets no premise on the kind of an object, which would hide a bug.
constexpr double very_rare_share = 0.04;
/// A law that breaks this often needs a premise, since misuse would not explain so many cases.
constexpr double common_share = 0.3;
/// A premise must keep out this share of the broken cases.
constexpr double most_of_them = 0.6;

size_t size_of(const Case& each) {
  constexpr size_t bytes_per_call = 20;
  size_t size = 0;
  for (const Call& call : each.state) {
    size += bytes_per_call;
    for (const Argument& argument : call.arguments) {
      size += argument.bytes.size();
    }
  }
  for (const Argument& value : each.values) {
    size += value.bytes.size();
  }
  return size;
}

} // namespace

std::optional<Candidate> Candidate::of(Conjecture conjecture, FunctionCatalog& catalog,
                                       LawContext& context) {
  spec::Law law = tidy(conjecture.law);
  std::optional<Plan> plan = context.planner.try_plan(law);
  if (!plan || !context.planner.try_plan(conjecture.law)) {
    return std::nullopt;
  }
  Candidate candidate(std::move(law), std::move(*plan), context);
  candidate.catalog_ = &catalog;
  candidate.conjecture_ = std::move(conjecture);
  return candidate;
}

Candidate::Candidate(spec::Law law, Plan plan, LawContext& context)
    : context_(&context), law_(std::move(law)), tester_(context, std::move(plan)) {}

void Candidate::advance() {
  const auto start = std::chrono::steady_clock::now();
  ++rounds_;
  if (std::vector<Case> broken = tester_.test(cases_per_advance); !broken.empty()) {
    judge(std::move(broken));
  }
  seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Confirming a counterexample takes many runs, so simple premises are tried first.
void Candidate::judge(std::vector<Case> broken) {
  const auto is_common = [&](double count) {
    return count > common_share * (count + static_cast<double>(tester_.held()));
  };
  if (restrict(broken,
               is_common(static_cast<double>(broken.size())) ? PremiseKind::key
                                                             : PremiseKind::success,
               most_of_them)) {
    return;
  }
  confirm(std::move(broken));
  if (!is_broken() || !conjecture_) {
    return;
  }
  // More cases show how rare it is, and what the counterexamples have in common.
  while (!is_common(broken_) && !has_been_tried()) {
    ++rounds_;
    confirm(tester_.test(cases_per_advance));
  }
  const bool is_very_rare = broken_ < very_rare_share * static_cast<double>(tester_.held()) ||
                            counterexamples_.size() < enough_counterexamples;
  if (!restrict(counterexamples_, is_very_rare ? PremiseKind::key : PremiseKind::kind, 1) &&
      nearly_holds()) {
    context_->cases.note_rare_counterexample(counterexamples_[0]);
  }
}

bool Candidate::restrict(std::span<const Case> broken, PremiseKind widest, double least_excluded) {
  if (!conjecture_ || premises_ == most_premises || tester_.examples().empty()) {
    return false;
  }
  std::optional<Conjecture> narrower = with_premise(
      *conjecture_, {tester_.examples(), broken, widest, least_excluded}, *catalog_, *context_);
  std::optional<Candidate> next =
      narrower ? of(std::move(*narrower), *catalog_, *context_) : std::nullopt;
  if (!next) {
    return false;
  }
  next->premises_ = premises_ + 1;
  *this = std::move(*next);
  return true;
}

void Candidate::confirm(std::vector<Case> broken) {
  std::ranges::stable_sort(broken, {}, size_of);
  size_t tried = 0;
  size_t valid = 0;
  for (; tried < std::min(broken.size(), most_confirmations) && valid < enough_counterexamples;
       ++tried) {
    if (tester_.is_counterexample(broken[tried])) {
      counterexamples_.push_back(broken[tried]);
      ++valid;
    }
  }
  broken_ +=
      valid == 0 ? 0 : static_cast<double>(broken.size() * valid) / static_cast<double>(tried);
  std::ranges::stable_sort(counterexamples_, {}, size_of);
}

bool Candidate::has_been_tried() const {
  return tester_.held() >= cases_of_a_new_law || rounds_ >= most_rounds_of_a_new_law;
}

bool Candidate::is_supported() const {
  return tester_.held() >= std::clamp<size_t>(tester_.tried() / 2, 1, fewest_held) &&
         (!conjecture_ || has_witnesses(*conjecture_, tester_.examples(), *context_));
}

bool Candidate::nearly_holds() const {
  return is_broken() && tester_.held() >= cases_of_a_new_law &&
         broken_ < rare_share * (broken_ + static_cast<double>(tester_.held()));
}

size_t Candidate::count_broken() const {
  return static_cast<size_t>(std::lround(broken_));
}

} // namespace tacit::api
