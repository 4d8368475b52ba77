#include "api/laws/conjecture.h"

#include <ranges>

namespace tacit::api {
namespace {

using Term = spec::LawTerm;
using PartRole = spec::LawPart::Role;

bool is_call(const Term& term) {
  return term.kind >= Term::Kind::call && term.kind <= Term::Kind::field;
}

bool is_original(const Term& term) {
  return term.kind == Term::Kind::call && term.text == "orig";
}

void replace_name(Term& term, const std::string& name, const Term& value) {
  if (term.kind == Term::Kind::name && term.text == name) {
    term = value;
    return;
  }
  for (Term& each : term.operands) {
    replace_name(each, name, value);
  }
}

/// Whether the name is reached before any call is made. Nothing if neither is in the term.
std::optional<bool> comes_first(const Term& term, const std::string& name) {
  if (term.kind == Term::Kind::name && term.text == name) {
    return true;
  }
  for (const Term& each : is_original(term) ? std::span<const Term>() : term.operands) {
    if (const std::optional<bool> answer = comes_first(each, name)) {
      return answer;
    }
  }
  return is_call(term) && !is_original(term) ? std::optional(false) : std::nullopt;
}

void name_only_what_is_reused(std::vector<spec::LawPart>& parts) {
  for (size_t i = parts.size(); i-- > 0;) {
    const std::string name = parts[i].name;
    size_t uses = 0;
    for (const spec::LawPart& later : parts | std::views::drop(i + 1)) {
      uses += count_uses(later.term, name);
    }
    if (uses == 0) {
      parts[i].name.clear();
    } else if (uses == 1 && comes_first(parts[i + 1].term, name).value_or(false)) {
      replace_name(parts[i + 1].term, name, parts[i].term);
      parts.erase(parts.begin() + static_cast<ptrdiff_t>(i));
    }
  }
}

void join_premises(std::vector<spec::LawPart>& parts) {
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i - 1].role == PartRole::premise && parts[i].role == PartRole::premise &&
        !lists_exceptions(parts[i - 1])) {
      parts[i - 1].term = {Term::Kind::binary, "&&", {parts[i - 1].term, parts[i].term}};
      parts.erase(parts.begin() + static_cast<ptrdiff_t>(i--));
    }
  }
}

/// The operations that it calls, and the types of its variables.
std::pair<std::vector<uint32_t>, std::map<std::string, std::string>> meaning_of(const Plan& plan) {
  std::vector<uint32_t> calls;
  calls.reserve(plan.nodes.size());
  for (const Node& node : plan.nodes) {
    calls.push_back(node.kind == Node::Kind::call ? node.index : UINT32_MAX);
  }
  std::map<std::string, std::string> types;
  for (const LawVariable& each : plan.variables) {
    types[each.name] = declared_type(*each.type);
  }
  return {calls, types};
}

void add_shape(const Term& term, std::string& shape) {
  for (const Term& each : term.operands) {
    add_shape(each, shape);
  }
  shape += is_call(term) ? term.text + " " : "";
}

} // namespace

size_t count_uses(const Term& term, const std::string& name) {
  size_t count = term.kind == Term::Kind::name && term.text == name ? 1 : 0;
  for (const Term& each : term.operands) {
    count += count_uses(each, name);
  }
  return count;
}

spec::Law tidy(spec::Law law) {
  name_only_what_is_reused(law.parts);
  join_premises(law.parts);
  return law;
}

spec::Law without_needless_declarations(spec::Law law, const Planner& planner) {
  const auto meaning = meaning_of(planner.plan(law));
  for (size_t i = law.declarations.size(); i-- > 0;) {
    spec::Law shorter = law;
    shorter.declarations.erase(shorter.declarations.begin() + static_cast<ptrdiff_t>(i));
    if (const std::optional<Plan> plan = planner.try_plan(shorter);
        plan && meaning_of(*plan) == meaning) {
      law = std::move(shorter);
    }
  }
  return law;
}

void substitute(Conjecture& conjecture, const std::string& variable, const std::string& constant) {
  const Term value = spec::parse_law(constant).parts[0].term;
  for (spec::LawPart& part : conjecture.law.parts) {
    replace_name(part.term, variable, value);
  }
  std::erase_if(conjecture.law.declarations,
                [&](const auto& each) { return each.name == variable; });
  if (!conjecture.witness.term.empty()) {
    Term witness = spec::parse_law(conjecture.witness.term).parts[0].term;
    replace_name(witness, variable, value);
    conjecture.witness.term = print(witness);
  }
}

void add_premise(spec::Law& law, const std::string& condition, size_t steps) {
  auto place = law.parts.begin();
  for (; steps > 0 || place->role == PartRole::premise; ++place) {
    steps -= place->role == PartRole::step ? 1 : 0;
  }
  law.parts.insert(place, {spec::parse_law(condition).parts[0].term, PartRole::premise});
}

void add_exception(spec::Law& law, const std::string& function) {
  if (!lists_exceptions(law.parts[0])) {
    law.parts.insert(law.parts.begin(),
                     {{Term::Kind::call, std::string(exceptions_name)}, PartRole::premise});
  }
  std::vector<Term>& names = law.parts[0].term.operands;
  names.push_back({Term::Kind::name, function});
  std::ranges::sort(names, {}, &Term::text);
}

std::string shape_of(const spec::Law& law) {
  std::string shape;
  for (const spec::LawPart& part : law.parts) {
    if (!lists_exceptions(part)) {
      add_shape(part.term, shape);
    }
  }
  return shape;
}

} // namespace tacit::api
