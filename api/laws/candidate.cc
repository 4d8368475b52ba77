#include "api/laws/candidate.h"

#include "api/laws/premises.h"

namespace tacit::api {
namespace {

constexpr size_t cases_per_advance = 48;
constexpr size_t cases_of_a_new_law = 100;
constexpr size_t most_rounds_of_a_new_law = 8;
/// For one whose premise is seldom true.
constexpr size_t most_rounds_of_a_rare_law = 40;
constexpr size_t fewest_held = 20;
constexpr size_t most_premises = 2;
/// More would be a list of ways to make one kind of object, and such a list is seldom complete.
constexpr size_t most_exceptions = 2;
constexpr size_t most_confirmations = 6;
constexpr size_t enough_of_common = 10;
constexpr size_t enough_confirmed = 2;
constexpr size_t enough_counterexamples = 3;
/// A law that breaks in less than this share of its cases is taken to show a fault.
constexpr double rare_share = 0.1;
/// A law that breaks this rarely gets no premise on the kind of an object, which would hide a bug.
constexpr double very_rare_share = 0.04;
/// A law that breaks this often needs a premise, since misuse would not explain so many cases.
constexpr double common_share = 0.3;
/// A premise must keep out this share of the broken cases.
constexpr double most_of_them = 0.6;

/// A law's time counts by these weights toward its share.
constexpr double weight_of_a_thin_law = 0.25;
constexpr double weight_without_state = 3;
constexpr double weight_without_news = 30;
constexpr size_t cases_of_a_firm_law = 2000;
constexpr double most_charged_rounds = 5;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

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
  const size_t tried = tester_.tried();
  const bool has_state = std::ranges::any_of(tester_.plan().variables, [](const LawVariable& each) {
    return each.type->kind == Kind::object;
  });
  ++rounds_;
  std::vector<Case> broken = tester_.test(cases_per_advance);
  const double testing = seconds_since(start);
  is_exhausted_ = tester_.tried() == tried;
  if (!broken.empty()) {
    judge(std::move(broken));
  }
  // There are far more states than values that matter, and some laws have only a few cases.
  const double weight = is_exhausted_                          ? weight_without_news
                        : tester_.held() < cases_of_a_firm_law ? weight_of_a_thin_law
                        : has_state                            ? 1
                                                               : weight_without_state;
  // One case of misuse can take as long to dismiss as a hundred rounds take to test.
  effort_ += weight * std::min(seconds_since(start), most_charged_rounds * testing);
}

/// A premise is the likeliest reason for a common break, and an odd function for a rare one.
void Candidate::judge(std::vector<Case> broken) {
  constexpr double seconds_to_shrink = 0.3;
  // The attacks on a law with exceptions make any break seem common.
  const auto is_common = [&](size_t broken_cases) {
    const auto count = static_cast<double>(broken_cases);
    return exceptions_ == 0 && count > common_share * (count + static_cast<double>(tester_.held()));
  };
  // Confirming a counterexample takes many runs, and misuse does not make a call report failure.
  const bool may_have_failed = is_common(broken.size());
  if (may_have_failed&& restrict(broken, PremiseKind::success, most_of_them)) {
    return;
  }
  confirm(std::move(broken));
  if (!is_broken() || !conjecture_) {
    return;
  }
  // More cases show how rare it is, and what the counterexamples have in common.
  while (!(is_common(broken_) && broken_ >= enough_of_common) && !has_been_tried()) {
    ++rounds_;
    confirm(tester_.test(cases_per_advance));
  }
  if (tester_.examples().empty()) {
    return;
  }
  // A premise that fits them by accident seldom fits the smallest too.
  counterexamples_.insert(counterexamples_.begin(),
                          tester_.shrink(counterexamples_[0], seconds_to_shrink));
  if (is_common(broken_)) {
    if (!restrict(counterexamples_, PremiseKind::key, most_of_them)) {
      restrict(counterexamples_, PremiseKind::kind, 1);
    }
    return;
  }
  if (conjecture_->may_have_exceptions && exceptions_ < most_exceptions &&
      tester_.held() >= fewest_held) {
    culprit_ = find_culprit(tester_, counterexamples_[0], *context_);
  }
  if (culprit_ || nearly_holds()) {
    context_->cases.note_rare_counterexample(counterexamples_[0]);
  }
  const bool is_very_rare =
      static_cast<double>(broken_) < very_rare_share * static_cast<double>(tester_.held()) ||
      counterexamples_.size() <= enough_counterexamples || exceptions_ > 0;
  if (!culprit_ && !explain_smallest(PremiseKind::key) && !is_very_rare) {
    restrict(counterexamples_, PremiseKind::kind, 1);
  }
}

/// The counterexamples may have several causes. The others will break the narrower law.
bool Candidate::explain_smallest(PremiseKind widest) {
  constexpr size_t variations = 96;
  constexpr double nearly_all = 0.9;
  Verdicts near = tester_.try_out(
      context_->cases.vary(tester_.plan(), variations, {counterexamples_.data(), 1}));
  near.broken.insert(near.broken.begin(), counterexamples_[0]);
  return restrict(near.broken, widest, nearly_all, near.held);
}

bool Candidate::restrict(std::span<const Case> broken, PremiseKind widest, double least_excluded,
                         std::span<const Case> mended) {
  if (!conjecture_ || premises_ == most_premises || tester_.examples().empty()) {
    return false;
  }
  std::optional<Candidate> next = successor(
      with_premise(*conjecture_, {tester_.examples(), broken, widest, least_excluded, mended},
                   *catalog_, *context_),
      broken);
  if (!next) {
    return false;
  }
  ++next->premises_;
  *this = std::move(*next);
  return true;
}

/// It must also withstand what has broken this one and those before it.
std::optional<Candidate> Candidate::successor(std::optional<Conjecture> narrower,
                                              std::span<const Case> broken) const {
  std::optional<Candidate> next =
      narrower ? of(std::move(*narrower), *catalog_, *context_) : std::nullopt;
  if (!next) {
    return std::nullopt;
  }
  next->premises_ = premises_;
  next->exceptions_ = exceptions_;
  std::vector<Case> attacks(tester_.attacks().begin(), tester_.attacks().end());
  attacks.insert(attacks.end(), counterexamples_.begin(), counterexamples_.end());
  attacks.insert(attacks.end(), broken.begin(), broken.end());
  // A constant may have taken the place of a variable.
  const std::vector<LawVariable>& variables = tester_.plan().variables;
  for (size_t i = variables.size(); i-- > 0;) {
    if (std::ranges::count(next->tester_.plan().variables, variables[i].name, &LawVariable::name) ==
        0) {
      for (Case& each : attacks) {
        each.values.erase(each.values.begin() + static_cast<ptrdiff_t>(i));
      }
    }
  }
  next->tester_.attack_with(attacks);
  return next;
}

std::optional<Candidate> Candidate::narrowed() const {
  if (!culprit_) {
    Candidate next = *this;
    const bool is_narrower = conjecture_->may_be_of_one_kind
                                 ? next.restrict(counterexamples_, PremiseKind::kind, 1)
                                 : next.explain_smallest(PremiseKind::extent);
    return is_narrower ? std::optional(std::move(next)) : std::nullopt;
  }
  Conjecture narrower = *conjecture_;
  add_exception(narrower.law, culprit());
  std::optional<Candidate> next = successor(std::move(narrower), culprit_->accomplices);
  if (next) {
    ++next->exceptions_;
  }
  return next;
}

/// Once some are valid, the others are taken to be.
void Candidate::confirm(std::vector<Case> broken) {
  std::ranges::stable_sort(broken, {}, size_of);
  size_t invalid = 0;
  for (Case& each : broken) {
    if (counterexamples_.size() >= enough_confirmed || tester_.is_counterexample(each)) {
      counterexamples_.push_back(std::move(each));
    } else if (++invalid == most_confirmations) {
      break;
    }
  }
  broken_ = counterexamples_.size();
}

std::string Candidate::culprit() const {
  return culprit_ ? callee_of(context_->library.interface.operations[culprit_->operation]) : "";
}

bool Candidate::has_been_tried() const {
  return tester_.held() >= cases_of_a_new_law ||
         rounds_ >= (tester_.held() > 0 && tester_.held() < fewest_held ? most_rounds_of_a_rare_law
                                                                        : most_rounds_of_a_new_law);
}

/// The examples are only the latest cases, so it may take several looks to find witnesses.
bool Candidate::find_support() {
  constexpr size_t most_looks = 4;
  for (size_t looks = 1; !is_supported_ && !is_broken() && looks <= most_looks; ++looks) {
    if (tester_.held() < std::clamp<size_t>(tester_.tried() / 2, 1, fewest_held)) {
      break;
    }
    is_supported_ = !conjecture_ || has_witnesses(*conjecture_, tester_.examples(), *context_);
    if (!is_supported_) {
      advance();
    }
  }
  return is_supported_ && !is_broken();
}

bool Candidate::nearly_holds() const {
  return is_broken() && tester_.held() >= cases_of_a_new_law &&
         static_cast<double>(broken_) < rare_share * static_cast<double>(broken_ + tester_.held());
}

} // namespace tacit::api
