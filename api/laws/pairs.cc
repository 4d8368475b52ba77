#include "api/laws/pairs.h"

#include <fmt/core.h>

#include <ranges>

namespace tacit::api {
namespace {

constexpr size_t screening_cases = 14;
constexpr size_t fewest_results = 3;
constexpr size_t most_printers = 6;
constexpr size_t most_endings = 4;
constexpr size_t most_equivalents = 3;
constexpr size_t most_compared_counts = 3;

/// Whether one could stand for the other. Numbers of any width do.
bool are_alike(const Typed& a, const Typed& b) {
  const bool has_types = a.value != nullptr && b.value != nullptr;
  return a.sort == b.sort && (a.sort != Sort::object || a.value->type == b.value->type) &&
         (!has_types || a.value->is_real == b.value->is_real);
}

Typed input_of(const Function& function, size_t i) {
  return {function.sort(i), &function.input(i)};
}

/// Only numbers have a constant to fall back on.
bool has_all_inputs(const Function& function, const Texts& given) {
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].empty() && function.sort(i) != Sort::number) {
      return false;
    }
  }
  return true;
}

class PairFinder {
public:
  PairFinder(const Function& first, const AllEffects& effects, FunctionCatalog& catalog,
             LawContext& context)
      : first_(first), effects_(effects), catalog_(catalog), context_(context),
        names_(first.variable_names()) {}

  std::vector<ConjectureGroup> find() {
    const bool takes_object = first_.count_inputs(Sort::object) > 0;
    if (first_.inputs.empty()) {
      return {};
    }
    if (first_.writes) {
      find_undoings();
      find_streams();
    } else if (takes_object && first_.sort(0) == Sort::object && first_.value.sort == Sort::text) {
      find_readers();
    } else if (!takes_object) {
      find_inverses();
      find_folds();
      find_equivalents();
    }
    if (!first_.writes) {
      find_symmetry();
      find_congruences();
    }
    return std::move(groups_);
  }

private:
  struct Screening {
    size_t tested = 0;
    size_t held = 0;
    size_t results = 0; ///< the different ones, where it held

    [[nodiscard]] bool is_promising() const {
      return results >= fewest_results && 3 * held >= tested;
    }
  };

  Screening screen(const Conjecture& conjecture, std::span<const Case> given = {}) {
    const ExtraTerm witness = conjecture.witness.term.empty() ? ExtraTerm{"1"} : conjecture.witness;
    const std::optional<Plan> plan = context_.planner.try_plan(conjecture.law, {&witness, 1});
    if (!plan) {
      return {};
    }
    const std::vector<Case> made = context_.cases.make(*plan, given.empty() ? screening_cases : 0);
    const Node& claim = plan->nodes[plan->parts.back().node];
    Screening found;
    std::vector<Datum> results;
    for (const Evaluation& each : context_.evaluator.evaluate(
             *plan, given.empty() ? made : given.first(std::min(given.size(), screening_cases)))) {
      const Verdict verdict = verdict_of(*plan, each);
      if (verdict == Verdict::untested || !each.values[plan->extra_terms[0]].is_true() ||
          !each.values[plan->parts.back().node].is_known()) {
        continue;
      }
      ++found.tested;
      if (verdict == Verdict::held) {
        ++found.held;
        const Datum& left = each.values[claim.operands[0]];
        const bool is_plain = claim.kind == Node::Kind::binary && left.kind != Datum::Kind::object;
        results.push_back(is_plain ? left : Datum::of(found.held));
      }
    }
    found.results = count_distinct(results);
    return found;
  }

  /// The last of the alternatives is the one that is screened.
  bool propose(ConjectureGroup::Kind kind, const Declarations& variables, const Texts& alternatives,
               const ExtraTerm& witness = {}, std::span<const Case> cases = {}) {
    if (alternatives.empty() ||
        !screen({law_of(variables, alternatives.back()), witness}, cases).is_promising()) {
      return false;
    }
    ConjectureGroup& group = groups_.emplace_back(ConjectureGroup{kind, first_.operation->name});
    const PremiseKind widest = kind != ConjectureGroup::Kind::undoing ? PremiseKind::key
                               : first_.writes                        ? PremiseKind::extent
                                                                      : PremiseKind::kind;
    for (const std::string& each : alternatives) {
      group.conjectures.push_back(
          {law_of(variables, each), witness, widest, kind == ConjectureGroup::Kind::undoing});
    }
    return true;
  }

  /// A term whose value stands for that of `term`. Empty if there is none.
  std::string judged(const std::string& term, const Typed& type) {
    if (type.sort != Sort::object) {
      return type.sort == Sort::nothing ? "" : term;
    }
    const std::vector<const Observer*> best_observers = catalog_.of(*type.value).best_observers(1);
    return best_observers.empty() ? "" : best_observers[0]->of(term);
  }

  [[nodiscard]] const Effects* effects_of(const Function& function) const {
    const auto found = effects_.find(&function);
    return found == effects_.end() ? nullptr : &found->second;
  }

  /// Also true of a function that there was no time to try.
  [[nodiscard]] bool may_store_argument(const Function& function) const {
    return effects_of(function) == nullptr || effects_of(function)->stores_argument;
  }

  /// The calls of `second` on the same object, with what the first call took or gave.
  Texts calls_after(const Function& second) {
    const size_t object = first_.receiver();
    if (second.inputs.size() == 1) {
      return {second.call({names_[object]})};
    }
    const Typed wanted = input_of(second, 1);
    Texts keys;
    for (size_t i = 0; i < first_.inputs.size(); ++i) {
      if (i != object && are_alike(input_of(first_, i), wanted)) {
        keys.push_back(names_[i]);
      }
    }
    if (first_.value.sort == Sort::object && are_alike(first_.value, wanted)) {
      keys.push_back(result_name(first_, first_.variables, catalog_));
    }
    for (const Observer& each : catalog_.of(first_.input(object)).observers) {
      if (each.is_count() && keys.empty() && wanted.value->kind == Kind::integer) {
        keys.push_back("orig(" + each.of(names_[object]) + ")");
      }
    }
    for (std::string& key : keys) {
      key = second.call({names_[object], key});
    }
    return keys;
  }

  [[nodiscard]] bool may_undo(const Function& second) const {
    const Effects* other = effects_of(second);
    return second.writes && other != nullptr && !other->cases.empty() && other->growth <= 0 &&
           second.inputs.size() <= 2 &&
           second.input(0).type == first_.input(first_.receiver()).type &&
           (!other->stores_argument || &second == &first_);
  }

  /// `push(a, x); pop(a)` leaves `a` as it was, and gives `x`.
  void find_undoings() {
    const Effects* own = effects_of(first_);
    const size_t object = first_.receiver();
    const std::string state = judged(names_[object], input_of(first_, object));
    if (own == nullptr || own->cases.size() < fewest_results || own->growth < 0 || state.empty()) {
      return;
    }
    const ExtraTerm witness{fmt::format("{0} != orig({0})", state), 1};
    bool is_undone = false;
    for (const Function& second : catalog_.functions()) {
      const std::string name = second.value.sort == Sort::nothing
                                   ? ""
                                   : catalog_.fresh_name(first_.variables, "status") + " = ";
      for (const std::string& call : may_undo(second) ? calls_after(second) : Texts()) {
        is_undone =
            is_undone ||
            propose(ConjectureGroup::Kind::agreeing, first_.variables,
                    {fmt::format("{0}{1}{2}; {3} == orig({3})", own->step, name, call, state)},
                    witness, own->cases);
        for (size_t i = 0; i < names_.size() && second.inputs.size() == 1; ++i) {
          if (i != object && are_alike(second.value, input_of(first_, i))) {
            propose(ConjectureGroup::Kind::undoing, first_.variables,
                    {own->step + call + " == " + names_[i]}, witness, own->cases);
          }
        }
      }
    }
  }

  [[nodiscard]] Declarations with_second_text(size_t text) const {
    Declarations variables = first_.variables;
    variables.push_back({variables[text].type, catalog_.fresh_name(variables, "more")});
    return variables;
  }

  /// `feed(a, s); feed(a, t)` is `feed(a, s + t)`, going by an ending that depends on the text.
  void find_streams() {
    if (first_.inputs.size() != 2 || first_.receiver() != 0 || first_.sort(1) != Sort::text ||
        may_store_argument(first_)) {
      return;
    }
    const Declarations variables = with_second_text(1);
    const std::string more = variables.back().name;
    const auto feed = [&](const std::string& text) { return first_.call({names_[0], text}); };
    Texts endings{judged(names_[0], input_of(first_, 0))};
    for (const Function& each : catalog_.functions()) {
      if (each.writes && each.inputs.size() == 1 && each.input(0).type == first_.input(0).type) {
        endings.push_back(judged(each.call({names_[0]}), each.value));
      }
    }
    std::erase(endings, "");
    for (const std::string& ending : endings | std::views::take(most_endings)) {
      const auto against = [&](const std::string& whole) {
        return fmt::format("{0}; {1}; {2} <=> {3}; {2}", feed(names_[1]), feed(more), ending,
                           feed(whole));
      };
      const Screening blind = screen({law_of(variables, against(more))});
      if (blind.tested >= fewest_results && 2 * blind.held < blind.tested &&
          propose(ConjectureGroup::Kind::undoing, variables, {against(names_[1] + " + " + more)})) {
        return;
      }
    }
  }

  /// `parse(print(a))` is like `a`.
  void find_readers() {
    const TypeObservers& known = catalog_.of(first_.input(0));
    const std::vector<const Observer*> printers = known.best_observers(most_printers);
    const auto printer = std::ranges::find(printers, &first_, &Observer::function);
    if (printer == printers.end()) {
      return;
    }
    const Declarations object{first_.variables[0]};
    const std::string text = catalog_.fresh_name(object, "text");
    const std::string copy = catalog_.fresh_name(object, "copy");
    const std::string printed = fmt::format("{} = {}; ", text, (*printer)->of(names_[0]));
    for (const Function& reader : catalog_.functions()) {
      // Each reader is tried with the best printer, and each printer with one reader.
      if (!groups_.empty() && printer != printers.begin()) {
        return;
      }
      const size_t place = reader.writes ? 1 : 0;
      if (reader.inputs.size() - reader.count_inputs(Sort::number) != place + 1 ||
          reader.sort(place) != Sort::text || may_store_argument(reader)) {
        continue;
      }
      const std::string again = fmt::format("{} == {}", (*printer)->of(copy), text);
      if (reader.writes &&
          can_pass(input_of(reader, 0), first_.input(0), context_.library.interface)) {
        const std::string name =
            reader.value.sort == Sort::nothing ? "" : catalog_.fresh_name(object, "result") + " = ";
        propose(ConjectureGroup::Kind::undoing, {object[0], {reader.variables[0].type, copy}},
                {fmt::format("{}{}{}; {}", printed, name, reader.call({copy, text}), again)});
      } else if (!reader.writes && are_alike(reader.value, input_of(first_, 0))) {
        const std::string steps = fmt::format("{}{} = {}; ", printed, copy, reader.call({text}));
        Texts alternatives;
        for (const std::string& equality : known.equalities) {
          alternatives.push_back(steps + fill_in(equality, {copy, names_[0]}));
        }
        alternatives.push_back(steps + again);
        propose(ConjectureGroup::Kind::undoing, object, alternatives);
      }
    }
  }

  /// `f(a, b)` is `f(b, a)`.
  void find_symmetry() {
    if (names_.size() < 2 || !are_alike(input_of(first_, 0), input_of(first_, 1)) ||
        first_.value.sort != Sort::number) {
      return;
    }
    Texts swapped = names_;
    std::swap(swapped[0], swapped[1]);
    propose(ConjectureGroup::Kind::agreeing, first_.variables,
            {first_.call(names_) + " == " + first_.call(swapped)});
  }

  /// What a comparison calls equal is so either way round, and has the same size.
  void find_congruences() {
    if (names_.size() < 2 || first_.sort(0) != Sort::object) {
      return;
    }
    const TypeObservers& known = catalog_.of(first_.input(0));
    const auto equality = std::ranges::find_if(known.equalities, [&](const std::string& each) {
      return each.starts_with(first_.call({"{}", "{}"}));
    });
    if (equality == known.equalities.end()) {
      return;
    }
    const std::string verdict = equality->substr(first_.call({"{}", "{}"}).size());
    Texts swapped = names_;
    std::swap(swapped[0], swapped[1]);
    // Few pairs are equal, so these would not pass the screening.
    const std::string symmetry =
        fmt::format("{0}{2} ==> {1}{2}", first_.call(names_), first_.call(swapped), verdict);
    groups_.push_back({ConjectureGroup::Kind::agreeing,
                       first_.operation->name,
                       {{.law = law_of(first_.variables, symmetry), .widest = PremiseKind::key}}});
    const auto is_size = [](const Observer& each) {
      return each.is_count() && each.function->operation->form != Form::getter;
    };
    for (const Observer& each :
         known.observers | std::views::filter(is_size) | std::views::take(most_compared_counts)) {
      const std::string claim =
          fmt::format("{} ==> {} == {}", fill_in(*equality, {names_[0], names_[1]}),
                      each.of(names_[0]), each.of(names_[1]));
      const Conjecture conjecture{.law = law_of({first_.variables[0], first_.variables[1]}, claim),
                                  .witness = {each.of(names_[0]) + " > 0"},
                                  .may_be_of_one_kind = true};
      groups_.push_back(
          {ConjectureGroup::Kind::agreeing, each.function->operation->name, {conjecture}});
    }
  }

  /// `decode(encode(x))` is `x`, or `trim(trim(x))` is `trim(x)`.
  void find_inverses() {
    const std::string result = result_name(first_, first_.variables, catalog_);
    const std::string step = fmt::format("{} = {}; ", result, first_.call(names_));
    const ExtraTerm witness{result + " != " + names_[0]};
    for (const Function& second : catalog_.functions()) {
      const bool is_itself = &second == &first_;
      if (second.inputs.empty() || second.writes || first_.value.sort == Sort::object ||
          !are_alike(input_of(second, 0), first_.value) ||
          !are_alike(second.value, input_of(first_, 0))) {
        continue;
      }
      Texts given = is_itself ? names_ : Texts(second.inputs.size());
      given[0] = result;
      const ExtraTerm& shown = are_alike(first_.value, second.value) ? witness : ExtraTerm();
      if (has_all_inputs(second, given) &&
          !propose(ConjectureGroup::Kind::undoing, first_.variables,
                   {step + second.call(given) + " == " + names_[0]}, shown, first_.cases) &&
          is_itself && names_.size() == 1) {
        propose(ConjectureGroup::Kind::agreeing, first_.variables,
                {step + second.call(given) + " == " + result}, shown, first_.cases);
      }
    }
  }

  /// `sum(sum(n, s), t)` is `sum(n, s + t)`, and another function may join the sums of two texts.
  void find_folds() {
    if (first_.inputs.size() != 2 || first_.value.sort != Sort::number ||
        first_.count_inputs(Sort::text) != 1 || first_.count_inputs(Sort::number) != 1) {
      return;
    }
    const size_t text = first_.sort(0) == Sort::text ? 0 : 1;
    const auto sum = [&](const std::string& start, const std::string& piece) {
      return text == 0 ? first_.call({piece, start}) : first_.call({start, piece});
    };
    Declarations variables = with_second_text(text);
    const std::string more = variables.back().name;
    const std::string whole = names_[text] + " + " + more;
    const std::string& start = names_[1 - text];
    const ExtraTerm witness{fmt::format("size({}) > 0 && size({}) > 0", names_[text], more)};
    if (propose(ConjectureGroup::Kind::undoing, variables,
                {sum(sum(start, names_[text]), more) + " == " + sum(start, whole)}, witness)) {
      // Not every number may be a sum, but what the tests start from is.
      Conjecture usual = groups_.back().conjectures[0];
      substitute(usual, start, first_.arguments[first_.inputs[1 - text]]);
      groups_.back().conjectures.push_back(std::move(usual));
    }
    variables.erase(variables.begin() + static_cast<ptrdiff_t>(1 - text));
    for (const Function& join : catalog_.functions()) {
      if (join.inputs.size() != 3 || join.count_inputs(Sort::number) != 3 ||
          !are_alike(join.value, first_.value)) {
        continue;
      }
      for (const std::string empty : {"0", "1"}) {
        const std::string joined =
            join.call({sum(empty, names_[text]), sum(empty, more), "size(" + more + ")"});
        if (propose(ConjectureGroup::Kind::undoing, variables,
                    {joined + " == " + sum(empty, whole)}, witness)) {
          return;
        }
      }
    }
  }

  /// Gives it all the variables, in their order. Nothing if it cannot take them.
  [[nodiscard]] std::optional<Texts> passing_variables(const Function& equivalent) const {
    Texts given(equivalent.inputs.size());
    std::vector<bool> is_taken(given.size());
    for (size_t i = 0; i < names_.size(); ++i) {
      size_t place = 0;
      while (place < given.size() &&
             (is_taken[place] || !are_alike(input_of(first_, i), input_of(equivalent, place)))) {
        ++place;
      }
      if (place == given.size()) {
        return std::nullopt;
      }
      given[place] = names_[i];
      is_taken[place] = true;
    }
    return has_all_inputs(equivalent, given) ? std::optional(given) : std::nullopt;
  }

  /// With a constant for an input that is left, or with one variable passed through a function.
  Texts calls_of_equivalent(const Function& equivalent, const Texts& given) {
    Texts calls{equivalent.call(given)};
    for (size_t i = 0; i < given.size(); ++i) {
      Texts others = given[i].empty() ? catalog_.constants_for(equivalent, i) : Texts();
      for (const Function& each : catalog_.functions()) {
        if (!given[i].empty() && equivalent.sort(i) == Sort::number && each.inputs.size() == 1 &&
            each.sort(0) == Sort::number && each.value.sort == Sort::number &&
            each.value.value->type == equivalent.input(i).type &&
            each.input(0).type != equivalent.input(i).type) {
          others.push_back(each.call({given[i]}));
        }
      }
      for (const std::string& other : others) {
        Texts changed = given;
        changed[i] = other;
        calls.push_back(equivalent.call(changed));
      }
    }
    return calls;
  }

  /// What the observers say of the object that the equivalent makes.
  Texts observations_of_equivalent(const Function& equivalent, const Texts& given) {
    Texts terms;
    const TypeObservers& known = catalog_.of(*equivalent.value.value);
    for (const Function* lookup : known.lookups) {
      for (size_t i = 0; i < names_.size(); ++i) {
        if (are_alike(lookup->value, first_.value) &&
            first_.input(i).type == lookup->input(1).type) {
          terms.push_back(lookup->call({equivalent.call(given), names_[i]}));
        }
      }
    }
    for (const Observer* judge : known.best_observers(most_printers)) {
      if (are_alike(judge->function->value, first_.value)) {
        terms.push_back(judge->of(equivalent.call(given)));
      }
    }
    return terms;
  }

  /// Seeks other calls that give the same result. Each is compared with the first such call only.
  void find_equivalents() {
    const std::string own = judged(first_.call(names_), first_.value);
    const auto agrees_with = [&](const std::string& other) {
      return propose(ConjectureGroup::Kind::agreeing, first_.variables, {own + " == " + other}, {},
                     first_.cases);
    };
    bool is_earlier = true;
    for (const Function& equivalent : catalog_.functions()) {
      is_earlier = is_earlier && &equivalent != &first_;
      const std::optional<Texts> given = passing_variables(equivalent);
      if (!given || equivalent.writes || own.empty() ||
          equivalent.operation->name == first_.operation->name) {
        continue;
      }
      Texts others;
      if (are_alike(equivalent.value, first_.value) &&
          (is_earlier || equivalent.inputs.size() > names_.size() || names_.size() > 2)) {
        for (const std::string& each :
             calls_of_equivalent(equivalent, *given) |
                 std::views::drop(is_earlier || equivalent.inputs.size() > names_.size() ? 0 : 1)) {
          others.push_back(judged(each, equivalent.value));
        }
      } else if (equivalent.value.sort == Sort::object && first_.value.sort == Sort::text) {
        others = observations_of_equivalent(equivalent, *given);
      }
      // The first to pass the screening may have done so by chance.
      const size_t before = groups_.size();
      for (size_t i = 0; i < others.size() && groups_.size() < before + most_equivalents; ++i) {
        agrees_with(others[i]);
      }
      for (; groups_.size() > before + 1; groups_.pop_back()) {
        groups_[before].conjectures.push_back(groups_.back().conjectures[0]);
      }
      if (groups_.size() > before) {
        return;
      }
    }
  }

  const Function& first_;
  const AllEffects& effects_;
  FunctionCatalog& catalog_;
  LawContext& context_;
  Texts names_;
  std::vector<ConjectureGroup> groups_;
};

} // namespace

std::vector<ConjectureGroup> conjecture_pairs(const Function& first, const AllEffects& effects,
                                              FunctionCatalog& catalog, LawContext& context) {
  return PairFinder(first, effects, catalog, context).find();
}

} // namespace tacit::api
