// Only a few forms of premise are tried, since among many, one would always fit by chance.
#include "api/laws/premises.h"

#include "api/laws/effects.h"

#include <fmt/core.h>

namespace tacit::api {
namespace {

constexpr size_t most_broken_cases = 24;
/// The shares of the cases in which the conjecture held, and showed something, that must be left.
constexpr double kept_by_kind = 0.2;
constexpr double kept_by_option = 0.3;
constexpr double kept_by_premise = 0.7;
constexpr double kept_by_exception = 0.9;
constexpr double kept_of_mended = 0.6;
constexpr size_t fewest_shown = 3;

/// A term, of whose value a condition may speak.
struct Measure {
  enum class Use : uint8_t {
    truth,  ///< the term is the condition
    status, ///< it has a certain value, or a certain sign
    option, ///< it is a variable, whose place a constant takes
  };
  ExtraTerm extra;
  PremiseKind premise;
  Use use = Use::truth;
  const Value* type = nullptr;
  double least_kept = kept_by_premise;
  bool is_one_kind = false;
};

struct Condition {
  std::string text;
  std::function<bool(const Datum&)> holds;
  std::string constant; ///< if it says that the term is that
};

ExtraTerm witness_of(const Conjecture& conjecture) {
  return conjecture.witness.term.empty() ? ExtraTerm{"1"} : conjecture.witness;
}

/// A witness says that something was not so before, which it was not if a call in it failed.
bool is_witness(const Datum& value) {
  return value.is_true() || value.kind == Datum::Kind::failed;
}

class PremiseFinder {
public:
  PremiseFinder(const Conjecture& conjecture, FunctionCatalog& catalog, LawContext& context)
      : conjecture_(conjecture), catalog_(catalog), context_(context),
        plan_(context.planner.plan(conjecture.law)) {}

  std::optional<Conjecture> find(const PremiseSearch& search) {
    add_results();
    for (const LawVariable& each : plan_.variables) {
      add_variable(each);
    }
    std::erase_if(measures_, [&](const Measure& each) {
      return each.extra.term.empty() ||
             each.premise > std::min(search.widest, conjecture_.widest) ||
             (conjecture_.may_be_of_one_kind && !each.is_one_kind);
    });
    if (measures_.empty()) {
      return std::nullopt;
    }
    observe(search);
    std::optional<Conjecture> best;
    double best_score = 0;
    for (size_t i = 0; i < measures_.size(); ++i) {
      for (const Condition& condition : conditions_on(measures_[i], held_[i])) {
        constexpr double cost_of_width = 0.15;
        const double kept = share_of(held_[i], condition);
        const double excluded = 1 - share_of(broken_[i], condition);
        const double score =
            excluded + kept - cost_of_width * static_cast<int>(measures_[i].premise);
        const bool is_option = measures_[i].use == Measure::Use::option;
        const bool explains =
            search.mended.empty() ||
            share_of(mended_[i], condition) >= std::min(measures_[i].least_kept, kept_of_mended);
        if (explains &&
            kept >= (conjecture_.may_be_of_one_kind ? kept_by_kind : measures_[i].least_kept) &&
            excluded >= (is_option ? 1 : search.least_excluded) && score > best_score) {
          best_score = score;
          best = restricted(measures_[i], condition);
        }
      }
    }
    return best;
  }

private:
  [[nodiscard]] bool is_claimed(const std::string& name) const {
    return count_uses(conjecture_.law.parts.back().term, name) > 0;
  }

  void add_kinds(const std::string& object, const Value& type, size_t steps, PremiseKind premise) {
    for (const Observer& each : catalog_.of(type).observers) {
      if (each.is_flag()) {
        measures_.push_back(
            {.extra = {each.of(object), steps}, .premise = premise, .is_one_kind = true});
        measures_.push_back({.extra = {"!" + each.of(object), steps},
                             .premise = premise,
                             .least_kept = kept_by_exception});
      } else if (each.function->value.value != nullptr &&
                 each.function->value.value->kind == Kind::enumeration) {
        measures_.push_back(
            {{each.of(object), steps}, premise, Measure::Use::status, each.function->value.value});
        measures_.back().is_one_kind = true;
      }
    }
  }

  void add_results() {
    size_t steps = 0;
    for (const Plan::Part& part : plan_.parts) {
      steps += part.role == spec::LawPart::Role::step ? 1 : 0;
      if (part.name.empty()) {
        continue;
      }
      const Typed& type = plan_.nodes[part.node].type;
      if (const std::string presence = presence_of(part.name, type, catalog_); !presence.empty()) {
        measures_.push_back({{presence, steps}, PremiseKind::success});
      } else if (type.sort == Sort::object && !is_claimed(part.name)) { // it may be a status
        add_kinds(part.name, *type.value, steps, PremiseKind::success);
      } else if (type.sort == Sort::number && !type.value->is_real && !is_claimed(part.name)) {
        measures_.push_back(
            {{part.name, steps}, PremiseKind::success, Measure::Use::status, type.value});
      }
    }
  }

  void add_variable(const LawVariable& variable) {
    const std::string& name = variable.name;
    const Value& type = *variable.type;
    const Sort sort = sort_of_parameter(type);
    if (sort == Sort::text) {
      measures_.push_back({{fmt::format("size({}) > 0", name), 0}, PremiseKind::extent});
    } else if (sort == Sort::number && !type.is_real) {
      measures_.push_back({{name + " >= 0", 0}, PremiseKind::key});
      // C passes a byte as an int, and an index or a size cannot be as large as its type allows.
      for (const int end : {1 << 8, 1 << 16}) {
        measures_.push_back(
            {.extra = {fmt::format("{}{} < {}", type.is_signed ? name + " >= 0 && " : "", name,
                                   end),
                       0},
             .premise = PremiseKind::extent,
             .least_kept = kept_by_option});
      }
      if (!is_claimed(name)) {
        measures_.push_back({.extra = {name + " != 0", 0},
                             .premise = PremiseKind::key,
                             .least_kept = kept_by_option});
        measures_.push_back(
            {{name, 0}, PremiseKind::key, Measure::Use::option, &type, kept_by_option});
      }
    } else if (sort == Sort::object) {
      measures_.push_back({{catalog_.of(type).presence(name), 0}, PremiseKind::success});
      add_kinds(name, type, 0, PremiseKind::kind);
      for (const LawVariable& key : plan_.variables) {
        add_keyed(variable, key);
      }
    }
  }

  void add_keyed(const LawVariable& object, const LawVariable& key) {
    const TypeObservers& known = catalog_.of(*object.type);
    for (const Function* lookup : known.lookups) {
      if (declared_type(lookup->input(1)) == declared_type(*key.type)) {
        const std::string term = lookup->call({object.name, key.name});
        const bool is_test =
            lookup->value.sort == Sort::number && lookup->value.value->kind != Kind::real;
        measures_.push_back({{is_test ? "!" + term : absence_of(term, lookup->value, catalog_), 0},
                             PremiseKind::key});
        measures_.push_back(
            {{is_test ? term : presence_of(term, lookup->value, catalog_), 0}, PremiseKind::key});
      }
    }
    for (const Observer& each : known.observers) {
      if (each.is_count() && (key.type->kind == Kind::integer || &key == &object)) {
        const std::string count = each.of(object.name);
        measures_.push_back({{&key == &object ? count + " > 0" : key.name + " < " + count, 0},
                             &key == &object ? PremiseKind::extent : PremiseKind::key});
      }
    }
  }

  void observe(const PremiseSearch& search) {
    std::vector<ExtraTerm> extra_terms;
    std::ranges::transform(measures_, std::back_inserter(extra_terms), &Measure::extra);
    extra_terms.push_back(witness_of(conjecture_));
    const Plan plan = context_.planner.plan(conjecture_.law, extra_terms);
    const auto columns_of = [&](std::span<const Case> cases, bool needs_witness) {
      std::vector<std::vector<Datum>> columns(measures_.size());
      for (const Evaluation& each : context_.evaluator.evaluate(plan, cases)) {
        const bool counts = !each.values.empty() &&
                            (!needs_witness || is_witness(each.values[plan.extra_terms.back()]));
        for (size_t i = 0; i < measures_.size() && counts; ++i) {
          columns[i].push_back(each.values[plan.extra_terms[i]]);
        }
      }
      return columns;
    };
    held_ = columns_of(search.held, /*needs_witness=*/true);
    broken_ = columns_of(search.broken.first(std::min(search.broken.size(), most_broken_cases)),
                         /*needs_witness=*/false);
    mended_ = columns_of(search.mended, /*needs_witness=*/false);
  }

  static double share_of(std::span<const Datum> values, const Condition& condition) {
    const auto count = std::ranges::count_if(
        values, [&](const Datum& each) { return each.is_known() && condition.holds(each); });
    return values.empty() ? 0.5 : static_cast<double>(count) / static_cast<double>(values.size());
  }

  [[nodiscard]] std::vector<Condition> conditions_on(const Measure& measure,
                                                     std::span<const Datum> held) const {
    const std::string& term = measure.extra.term;
    const Datum usual = commonest(held).first;
    if (measure.use == Measure::Use::truth || !usual.is_known()) {
      return {{term, &Datum::is_true}};
    }
    const std::string constant = catalog_.constant(usual, *measure.type);
    const Condition equality{term + " == " + constant,
                             [usual](const Datum& each) { return each == usual; }, constant};
    if (measure.type->kind == Kind::enumeration || measure.use == Measure::Use::option) {
      return {equality};
    }
    // Of those that fit equally well, the first is taken.
    return {{term, &Datum::is_true}, equality, {term + " >= 0", [](const Datum& each) {
                                                  return each.number >= 0;
                                                }}};
  }

  [[nodiscard]] Conjecture restricted(const Measure& measure, const Condition& condition) const {
    Conjecture result = conjecture_;
    if (measure.use == Measure::Use::option && !condition.constant.empty()) {
      substitute(result, measure.extra.term, condition.constant);
    } else {
      add_premise(result.law, condition.text, measure.extra.steps);
    }
    // A second premise on kinds would only list exceptions.
    result.widest = measure.premise > PremiseKind::key ? PremiseKind::key : result.widest;
    return result;
  }

  const Conjecture& conjecture_;
  FunctionCatalog& catalog_;
  LawContext& context_;
  Plan plan_;
  std::vector<Measure> measures_;
  std::vector<std::vector<Datum>> held_; ///< by measure
  std::vector<std::vector<Datum>> broken_;
  std::vector<std::vector<Datum>> mended_;
};

} // namespace

std::optional<Conjecture> with_premise(const Conjecture& conjecture, const PremiseSearch& search,
                                       FunctionCatalog& catalog, LawContext& context) {
  return PremiseFinder(conjecture, catalog, context).find(search);
}

bool has_witnesses(const Conjecture& conjecture, std::span<const Case> cases, LawContext& context) {
  const Plan plan = context.planner.plan(conjecture.law, std::array{witness_of(conjecture)});
  const Node& claim = plan.nodes[plan.parts.back().node];
  const bool should_vary = claim.kind == Node::Kind::binary &&
                           plan.nodes[claim.operands[0]].type.sort != Sort::object &&
                           plan.nodes[claim.operands[1]].kind != Node::Kind::constant;
  std::vector<Datum> shown;
  for (const Evaluation& each : context.evaluator.evaluate(plan, cases)) {
    if (!each.values.empty() && is_witness(each.values[plan.extra_terms[0]])) {
      shown.push_back(should_vary ? each.values[claim.operands[0]] : Datum::of(shown.size()));
    }
  }
  return shown.size() >= std::min(cases.size(), fewest_shown) &&
         (!should_vary || count_distinct(shown) > 1);
}

} // namespace tacit::api
