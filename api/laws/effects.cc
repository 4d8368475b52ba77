#include "api/laws/effects.h"

#include <fmt/core.h>

#include <ranges>

namespace tacit::api {
namespace {

constexpr size_t cases_per_round = 24;
constexpr size_t most_rounds = 8;
/// For a call that has been seen to have an effect, but seldom has.
constexpr size_t most_rounds_if_rare = 32;
constexpr size_t wanted_cases = 30;
constexpr size_t fewest_witnesses = 3;
constexpr size_t most_alternatives = 3;
constexpr size_t most_counts = 3;
constexpr const char* constant_topic = "constant";
constexpr const char* sum_topic = "sum";
/// A conjecture must fit this share of the cases with an effect. A premise may explain the rest.
constexpr double least_share = 0.6;

using Column = std::vector<Datum>;

/// An argument, the result, or what an observer says of one of those.
struct Observation {
  std::string term;
  Typed type;
  std::string subject; ///< the argument or result that it is about
  const Observer* observer = nullptr;
  const Function* function = nullptr; ///< null for an argument, or the result
  bool is_of_result = false;
  std::string other; ///< of a claim on objects, what it relates the subject to
  bool is_claim = false;
  Column before; ///< empty if it is of the result
  Column after;
  bool is_by_count = false; ///< a lookup just past the old end, which is no key of the caller's

  [[nodiscard]] bool is_scalar() const { return type.sort != Sort::object && !is_claim; }
};

struct Guess {
  ConjectureGroup::Kind kind;
  std::string group;
  Conjecture conjecture;
  double merit;
};

bool is_option(const Function& function, size_t input, const Usage& usage) {
  return !usage.of(function.index).parameters[function.inputs[input]].constants.empty();
}

class EffectFinder {
public:
  EffectFinder(const Function& function, FunctionCatalog& catalog, LawContext& context)
      : function_(function), catalog_(catalog), context_(context),
        result_(result_name(function, function.variables, catalog)),
        step_((function.value.sort == Sort::nothing ? "" : result_ + " = ") +
              function.call(function.variable_names()) + "; ") {}

  Effects find() {
    list_observations();
    observe();
    for (const Observation& each : all_) {
      if (each.is_claim) {
        explain_claim(each);
      } else if (each.is_scalar() &&
                 (each.is_of_result || (function_.writes && each.function != nullptr))) {
        explain(each);
      }
    }
    measure_growth();
    group_guesses();
    return std::move(effects_);
  }

private:
  [[nodiscard]] std::string earlier(const Observation& each) const {
    return function_.writes && each.function != nullptr ? "orig(" + each.term + ")" : each.term;
  }

  void add_lookups(const Observation& subject, const Function& lookup) {
    const auto add = [&](const std::string& key) {
      all_.push_back({lookup.call({subject.term, key}), lookup.value, subject.term, nullptr,
                      &lookup, subject.is_of_result});
    };
    const Usage& usage = context_.library.usage;
    for (size_t i = 0; i < function_.inputs.size(); ++i) {
      const Value& key = function_.input(i);
      if (can_pass({function_.sort(i), &key}, lookup.input(1), context_.library.interface) &&
          key.is_real == lookup.input(1).is_real &&
          is_option(function_, i, usage) == is_option(lookup, 1, usage)) {
        add(function_.variables[i].name);
      }
    }
    if (!function_.writes || subject.is_of_result || lookup.input(1).kind != Kind::integer ||
        is_option(lookup, 1, usage)) {
      return;
    }
    for (const Observer& count : catalog_.of(*subject.type.value).observers |
                                     std::views::filter(&Observer::is_count) |
                                     std::views::take(most_counts)) {
      add("orig(" + count.of(subject.term) + ")");
      all_.back().is_by_count = true;
    }
  }

  void add_claims(const Observation& object, std::span<const Observation> subjects) {
    const auto add = [&](std::string claim, const std::string& other, bool is_of_result) {
      all_.push_back({.term = std::move(claim),
                      .subject = object.subject,
                      .is_of_result = is_of_result,
                      .other = other,
                      .is_claim = true});
    };
    if (const std::string absence = absence_of(object.term, object.type, catalog_);
        !absence.empty() && function_.writes && !object.is_of_result) {
      add(absence, "", false);
    }
    for (const Observation& other : subjects) {
      if (other.type.sort != Sort::object || other.term == object.subject ||
          other.type.value->type != object.type.value->type) {
        continue;
      }
      if (function_.writes || object.is_of_result) {
        add(object.term + " == " + other.term, other.term,
            object.is_of_result || other.is_of_result);
      }
      if (other.is_of_result && function_.writes) {
        add(other.term + " == " + earlier(object), "earlier", true);
      }
      // An argument that the call takes over can only be observed before the call.
      for (const Observer* judge :
           catalog_.of(*other.type.value)
               .best_observers(function_.writes && !other.is_of_result ? 1 : 0)) {
        add(fmt::format("{} == orig({})", judge->of(object.term), judge->of(other.term)),
            other.term, object.is_of_result);
      }
    }
  }

  void add_equalities(const Observation& result, std::span<const Observation> subjects) {
    for (const Observation& other : subjects) {
      if (other.type.sort == Sort::object && !other.is_of_result &&
          other.type.value->type == result.type.value->type) {
        if (is_held_by_pointer(*result.type.value)) { // which says more than any equality
          all_.push_back({.term = result.term + " == " + other.term,
                          .subject = result.term,
                          .is_of_result = true,
                          .other = "copy of " + other.term,
                          .is_claim = true});
        }
        for (const std::string& equality : catalog_.of(*result.type.value).equalities) {
          all_.push_back({.term = fill_in(equality, {result.term, other.term}),
                          .subject = result.term,
                          .is_of_result = true,
                          .other = "copy of " + other.term,
                          .is_claim = true});
        }
      }
    }
  }

  void list_observations() {
    std::vector<Observation> subjects;
    for (size_t i = 0; i < function_.inputs.size(); ++i) {
      const std::string& name = function_.variables[i].name;
      subjects.push_back({name, {function_.sort(i), &function_.input(i)}, name});
      if (function_.sort(i) == Sort::text) {
        subjects.push_back({"size(" + name + ")", {Sort::number}, "size of " + name});
      }
    }
    if (function_.value.sort != Sort::nothing) {
      subjects.push_back(
          {.term = result_, .type = function_.value, .subject = result_, .is_of_result = true});
    }
    all_ = subjects;
    for (const Observation& subject : subjects) {
      if (subject.type.sort != Sort::object) {
        continue;
      }
      const TypeObservers& known = catalog_.of(*subject.type.value);
      for (const Observer& each : known.observers) {
        all_.push_back({each.of(subject.term), each.function->value, subject.term, &each,
                        each.function, subject.is_of_result});
      }
      for (const Function* lookup : known.lookups) {
        add_lookups(subject, *lookup);
      }
      subject.is_of_result ? add_equalities(subject, subjects) : void();
    }
    for (size_t i = subjects.size(), count = all_.size(); i < count; ++i) {
      if (all_[i].type.sort == Sort::object) {
        add_claims(Observation(all_[i]), subjects);
      }
    }
  }

  /// Whether the call changed what an observer says, or else gave something.
  [[nodiscard]] bool has_effect(const Plan& plan, const Evaluation& row) const {
    if (!row.values[plan.extra_terms.back()].is_true()) {
      return false;
    }
    // To make a copy may change no more than counts of references.
    if (!function_.writes || function_.makes_object) {
      return true;
    }
    for (size_t i = 0; i < all_.size(); ++i) {
      const Datum& before = row.values[plan.extra_terms[2 * i]];
      const Datum& after = row.values[plan.extra_terms[2 * i + 1]];
      if (!all_[i].is_of_result && before.is_known() && after.is_known() && before != after) {
        return true;
      }
    }
    return false;
  }

  /// Fills in the columns, with a row for each case in which the call had an effect.
  void observe() {
    std::vector<ExtraTerm> extra_terms;
    for (const Observation& each : all_) {
      const bool can_change = function_.writes && (each.function != nullptr || each.is_claim);
      // An object that is not held by pointer has no identity of its own.
      const bool is_seen = each.type.sort != Sort::object || is_held_by_pointer(*each.type.value);
      extra_terms.push_back({each.is_of_result || !is_seen ? "0" : each.term, 0});
      extra_terms.push_back(
          {is_seen ? each.term : "0", can_change || each.is_of_result ? ExtraTerm::at_end : 0});
    }
    const std::string presence = presence_of(result_, function_.value, catalog_);
    extra_terms.push_back({presence.empty() ? "1" : presence});
    std::vector<Datum> results;
    std::vector<Datum> failures;
    const Plan plan = context_.planner.plan(law_of(function_.variables, step_ + "1"), extra_terms);
    const size_t care = context_.thoroughness;
    for (size_t round = 0; round < care * (rows() == 0 ? most_rounds : most_rounds_if_rare) &&
                           rows() < care * wanted_cases;
         ++round) {
      std::vector<Case> cases =
          context_.cases.make(plan, function_.inputs.empty() ? 1 : cases_per_round, effects_.cases);
      const std::vector<Evaluation> rows = context_.evaluator.evaluate(plan, cases);
      for (size_t i = 0; i < cases.size(); ++i) {
        if (rows[i].values.empty() || !rows[i].values[plan.parts[0].node].is_known()) {
          continue;
        }
        const bool is_effective = has_effect(plan, rows[i]);
        (is_effective ? results : failures)
            .push_back(
                rows[i].values[presence.empty() ? plan.parts[0].node : plan.extra_terms.back()]);
        if (is_effective) {
          add_row(plan, rows[i]);
          effects_.cases.push_back(std::move(cases[i]));
        }
      }
    }
    add_success(presence, results, failures);
  }

  /// A call can fail if it gives one result when it has an effect, and at times another.
  void add_success(const std::string& presence, std::span<const Datum> results,
                   std::span<const Datum> failures) {
    const Datum usual = commonest(results).first;
    const auto differs = [&](const Datum& each) { return each != usual; };
    if (usual.kind == Datum::Kind::number && count_distinct(results) == 1 &&
        std::ranges::any_of(failures, differs)) {
      const bool is_true = usual.number == 1 && function_.value.value->kind != Kind::enumeration &&
                           std::ranges::all_of(failures, [](const Datum& each) {
                             return each.number == 0 || each.number == 1;
                           });
      step_ += (!presence.empty() ? presence
                : is_true         ? result_
                          : result_ + " == " + catalog_.constant(usual, *function_.value.value)) +
               " ==> ";
    }
    effects_.step = step_;
  }

  void add_row(const Plan& plan, const Evaluation& row) {
    for (size_t i = 0; i < all_.size(); ++i) {
      if (!all_[i].is_of_result) {
        all_[i].before.push_back(row.values[plan.extra_terms[2 * i]]);
      }
      all_[i].after.push_back(row.values[plan.extra_terms[2 * i + 1]]);
    }
  }

  [[nodiscard]] size_t rows() const { return effects_.cases.size(); }

  /// Makes a conjecture if `expected` is mostly right, and is so in cases that show something.
  /// Those must have so many different values.
  void guess(const Observation& each, ConjectureGroup::Kind kind, const std::string& group,
             const std::string& claim, const Column& expected, size_t fewest_values,
             double bonus = 0) {
    Column shown;
    size_t right = 0;
    for (size_t row = 0; row < rows(); ++row) {
      if (each.after[row].is_known() && each.after[row] == expected[row]) {
        ++right;
        if (each.is_of_result || each.before[row] != each.after[row]) {
          shown.push_back(each.after[row]);
        }
      }
    }
    const double share =
        static_cast<double>(right) / static_cast<double>(std::max<size_t>(rows(), 1));
    // Chance explains it if nearly all the values are one.
    const size_t unusual = shown.size() - (fewest_values > 1 ? commonest(shown).second : 0);
    if (share < least_share || shown.size() < fewest_witnesses ||
        unusual < (share == 1 ? fewest_witnesses : rows() / 4) ||
        count_distinct(shown) < fewest_values) {
      return;
    }
    const std::string witness = each.is_of_result ? ""
                                : each.is_claim   ? fmt::format("!orig({})", each.term)
                                : group == sum_topic
                                    ? fmt::format("{0} != orig({0}) && orig({0}) != 0", each.term)
                                    : fmt::format("{0} != orig({0})", each.term);
    // Most objects are small and most texts are invalid, so some premise would fit any constant.
    const PremiseKind widest = group == constant_topic                   ? PremiseKind::none
                               : kind == ConjectureGroup::Kind::storing  ? PremiseKind::kind
                               : kind == ConjectureGroup::Kind::agreeing ? PremiseKind::key
                                                                         : PremiseKind::success;
    const double news = static_cast<double>(shown.size()) / static_cast<double>(rows());
    guesses_.push_back({kind,
                        each.subject + ", " + group,
                        {law_of(function_.variables, step_ + claim),
                         {witness},
                         widest,
                         kind == ConjectureGroup::Kind::storing && group != constant_topic},
                        share + news / 4 + bonus});
  }

  void explain_claim(const Observation& each) {
    const bool is_copy = each.other.starts_with("copy");
    guess(each,
          function_.writes || is_copy ? ConjectureGroup::Kind::storing
                                      : ConjectureGroup::Kind::agreeing,
          each.other.empty() ? constant_topic : each.other, each.term, Column(rows(), Datum::of(1)),
          1, is_copy ? 1 : 0);
  }

  /// Of two observers that agree, the later one says so.
  [[nodiscard]] bool is_stated_by_other(const Observation& cause) const {
    return !function_.writes && function_.inputs.size() == 1 &&
           cause.function->inputs.size() == 1 && cause.function->index > function_.index;
  }

  void explain_by(const Observation& each, const Observation& cause) {
    const bool is_argument = cause.function == nullptr;
    const bool has_few_values =
        function_.writes ? cause.type.sort == Sort::number
                         : cause.type.value != nullptr && cause.type.value->kind == Kind::boolean;
    const std::string claim = each.term + " == " + earlier(cause);
    const size_t before = guesses_.size();
    if (is_argument) {
      const bool is_same_type = each.type.value != nullptr && cause.type.value != nullptr &&
                                each.type.value->type == cause.type.value->type;
      guess(each,
            cause.type.value == nullptr ? ConjectureGroup::Kind::agreeing
                                        : ConjectureGroup::Kind::storing,
            cause.subject, claim, cause.before, has_few_values ? 2 : fewest_witnesses,
            is_same_type ? 0.05 : 0);
      effects_.stores_argument = effects_.stores_argument || guesses_.size() > before;
    } else if (each.function == nullptr &&
               cause.function->operation->name != function_.operation->name &&
               !is_stated_by_other(cause)) {
      guess(each,
            function_.writes ? ConjectureGroup::Kind::storing : ConjectureGroup::Kind::agreeing,
            "result", claim, cause.before, fewest_witnesses);
    } else if (each.observer != nullptr && each.observer == cause.observer &&
               each.subject != cause.subject && (function_.writes || function_.makes_object) &&
               std::ranges::count(
                   catalog_.of(each.function->input(0)).best_observers(most_alternatives),
                   each.observer) > 0) {
      guess(each, ConjectureGroup::Kind::storing, "copy of " + cause.subject, claim, cause.before,
            fewest_witnesses, static_cast<double>(each.observer->power) / 100);
    }
  }

  void explain_by_sum(const Observation& each) {
    if (4 * commonest(each.before).second > 3 * rows()) {
      return;
    }
    const auto sum_with = [&](const Column& terms, std::string_view sign) {
      Column sums;
      for (size_t row = 0; row < rows(); ++row) {
        sums.push_back(apply_operator(sign, each.before[row], terms[row]));
      }
      return sums;
    };
    for (const std::string_view sign : {"+", "-"}) {
      const std::string start = fmt::format("{} == {} {} ", each.term, earlier(each), sign);
      guess(each, ConjectureGroup::Kind::storing, sum_topic, start + "1",
            sum_with(Column(rows(), Datum::of(1)), sign), 2, 0.1);
      for (const Observation& term : all_) {
        const bool is_alike = term.function == nullptr || term.function == each.function;
        if (is_alike && term.type.sort == Sort::number && !term.is_of_result &&
            term.subject != each.subject && count_distinct(term.before) >= fewest_witnesses) {
          guess(each, ConjectureGroup::Kind::storing, sum_topic, start + earlier(term),
                sum_with(term.before, sign), 2);
        }
      }
    }
  }

  /// A constant is only worth stating as the kind of a new object, or as an emptied old one.
  void explain_by_constant(const Observation& each) {
    const Datum value = commonest(each.after).first;
    if (each.observer == nullptr || !value.is_known()) {
      return;
    }
    const bool is_flag = each.observer->is_flag();
    const bool is_kind =
        is_flag || (each.type.value != nullptr && each.type.value->kind == Kind::enumeration);
    const bool is_emptied = !each.is_of_result && value.bytes.empty() && value.number == 0 &&
                            count_distinct(each.before) > 2;
    const bool is_news = !each.is_of_result || (value != each.observer->usual &&
                                                function_.count_inputs(Sort::object) == 0);
    if (is_emptied || (is_kind && is_news)) {
      const std::string claim =
          is_flag ? (value.is_true() ? "" : "!") + each.term
                  : each.term + " == " +
                        (is_kind ? catalog_.constant(value, *each.type.value) : describe(value));
      guess(each, is_emptied ? ConjectureGroup::Kind::storing : ConjectureGroup::Kind::constant,
            constant_topic, claim, Column(rows(), value), 1,
            each.observer->is_count() ? 0.1 : -0.1);
    }
  }

  /// `add(a, x)` makes `has(a, x)` true, or gives it the one status that stands for that.
  void explain_membership(const Observation& each) {
    const Datum value = commonest(each.after).first;
    if (count_distinct(each.before) > 2 || !value.is_known() || each.is_by_count) {
      return;
    }
    const auto is_truth = [](const Datum& one) {
      return one == Datum::of(0) || one == Datum::of(1);
    };
    const bool is_flag = std::ranges::all_of(each.before, is_truth) && is_truth(value);
    guess(each, ConjectureGroup::Kind::storing, "membership",
          is_flag ? (value.is_true() ? "" : "!") + each.term
                  : each.term + " == " + catalog_.constant(value, *each.type.value),
          Column(rows(), value), 1);
  }

  void explain(const Observation& each) {
    for (const Observation& cause : all_) {
      if (cause.is_scalar() && !cause.is_of_result && cause.type.sort == each.type.sort &&
          &cause != &each) {
        explain_by(each, cause);
      }
    }
    if (each.type.sort == Sort::number && !each.is_of_result) {
      each.observer != nullptr ? explain_by_sum(each) : explain_membership(each);
    }
    explain_by_constant(each);
  }

  void measure_growth() {
    const auto size = std::ranges::find_if(all_, [](const Observation& each) {
      return each.observer != nullptr && !each.is_of_result &&
             (each.type.sort == Sort::text || each.observer->is_count());
    });
    const auto size_of = [](const Datum& each) { return each.number + each.bytes.size(); };
    for (size_t row = 0; row < rows() && size != all_.end(); ++row) {
      const auto change = size_of(size->after[row]) - size_of(size->before[row]);
      effects_.growth += change > 0 ? 1 : change < 0 ? -1 : 0;
    }
  }

  void group_guesses() {
    std::ranges::stable_sort(guesses_, std::greater(), &Guess::merit);
    std::map<std::string, size_t> places;
    for (Guess& each : guesses_) {
      const auto [place, is_new] = places.try_emplace(each.group, effects_.groups.size());
      if (is_new) {
        effects_.groups.push_back({.kind = each.kind,
                                   .function = function_.operation->name,
                                   .is_constant = each.group.ends_with(constant_topic)});
      }
      if (auto& conjectures = effects_.groups[place->second].conjectures;
          conjectures.size() < most_alternatives) {
        conjectures.push_back(std::move(each.conjecture));
      }
    }
  }

  const Function& function_;
  FunctionCatalog& catalog_;
  LawContext& context_;
  std::string result_;
  std::string step_;
  std::vector<Observation> all_;
  std::vector<Guess> guesses_;
  Effects effects_;
};

} // namespace

std::string presence_of(const std::string& term, const Typed& type, FunctionCatalog& catalog) {
  if (type.sort == Sort::object && !is_held_by_pointer(*type.value)) {
    return catalog.of(*type.value).presence(term);
  }
  return type.sort >= Sort::text && type.value != nullptr && may_be_null(*type.value)
             ? term + " != NULL"
             : "";
}

std::string absence_of(const std::string& term, const Typed& type, FunctionCatalog& catalog) {
  const std::string presence = presence_of(term, type, catalog);
  return presence.empty() ? "" : presence.starts_with('!') ? presence.substr(1) : term + " == NULL";
}

std::string result_name(const Function& function, const Declarations& taken,
                        const FunctionCatalog& catalog) {
  return catalog.fresh_name(taken, function.value.sort == Sort::text ? "text" : "result");
}

Effects find_effects(const Function& function, FunctionCatalog& catalog, LawContext& context) {
  return EffectFinder(function, catalog, context).find();
}

} // namespace tacit::api
