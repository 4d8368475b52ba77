#include "spec/expr/call_forms.h"

#include "base/text.h"
#include "spec/expr/parser.h"
#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

struct Spelling {
  std::string_view name;
  size_t names;
};
constexpr size_t several = SIZE_MAX;
constexpr std::array<Spelling, 13> spellings{{{"first", several},
                                              {"final", 1},
                                              {"only_after", 2},
                                              {"never_after", 2},
                                              {"between", 3},
                                              {"outside", 3},
                                              {"followed_by", 2},
                                              {"deterministic", 0},
                                              {"increasing", 1},
                                              {"decreasing", 1},
                                              {"symmetric", 2},
                                              {"idempotent", 1},
                                              {"inverse", 1}}};

Truth truth(bool is_tested, bool holds) {
  return !is_tested ? Truth::unknown : holds ? Truth::held : Truth::violated;
}

Truth order_truth(CallForm form, const std::vector<std::string>& names, const std::string& call,
                  const std::vector<std::string>& before) {
  const auto age = [&](size_t name) {
    return std::ranges::find(before, names[name]) - before.begin();
  };
  const auto was_called = [&](size_t name) { return age(name) < std::ssize(before); };
  switch (form) {
  case CallForm::first:
    return truth(before.empty(), std::ranges::count(names, call) > 0);
  case CallForm::final:
    return truth(was_called(0), call == end_of_life);
  case CallForm::only_after:
    return truth(call == names[0], was_called(1));
  case CallForm::never_after:
    return truth(was_called(1), call != names[0]);
  case CallForm::between:
    return truth(call == names[0], age(1) < age(2));
  case CallForm::outside:
    return truth(call == names[0], age(1) >= age(2));
  default:
    return truth(was_called(0) && (call == names[0] || call == end_of_life), age(1) < age(0));
  }
}

} // namespace

Expr call_form(CallForm form, const std::vector<std::string>& names) {
  Node node{.op = Op::calls,
            .name = std::string(spellings.at(static_cast<size_t>(form)).name),
            .integer = static_cast<Wide>(form)};
  for (const std::string& name : names) {
    Column text;
    text.add_text(name);
    node.operands.push_back(list(text.elements, /*as_text=*/true));
  }
  return make(std::move(node));
}

Expr parse_call_form(std::string_view name, std::span<const Expr> arguments, size_t offset) {
  const auto* spelling = std::ranges::find(spellings, name, &Spelling::name);
  if (spelling == spellings.end()) {
    return nullptr;
  }
  std::vector<std::string> names;
  for (const Expr& each : arguments) {
    if (each->op != Op::variable && each->op != Op::list) {
      throw ExprError(offset,
                      fmt::format("{}() takes names; put an unusual one in double quotes", name));
    }
    names.push_back(each->op == Op::variable ? each->name
                                             : std::string(each->list.begin(), each->list.end()));
  }
  if (spelling->names == several ? names.empty() : names.size() != spelling->names) {
    throw ExprError(offset,
                    fmt::format("{}() cannot take {}", name, count_of(names.size(), "argument")));
  }
  Node node = *call_form(static_cast<CallForm>(spelling - spellings.begin()), names);
  node.offset = offset;
  return make(std::move(node));
}

CallForm form_of(const Node& node) {
  return static_cast<CallForm>(node.integer);
}

PointKind kind_for(const Node& node) {
  return form_of(node) < CallForm::deterministic ? PointKind::order : PointKind::relation;
}

std::vector<std::string> names_in(const Node& node) {
  std::vector<std::string> names;
  for (const Expr& each : node.operands) {
    if (each->op == Op::list) {
      names.emplace_back(each->list.begin(), each->list.end());
    }
  }
  return names;
}

std::vector<std::string> earlier_calls(const Block& block, size_t row) {
  const std::string text = block.columns[1].text(row);
  std::vector<std::string> names;
  for (size_t at = 0; at < text.size(); at += names.back().size() + call_separator.size()) {
    names.push_back(text.substr(at, text.find(call_separator, at) - at));
  }
  return names;
}

std::vector<Truth> evaluate_call_form(const Node& node, const Block& block) {
  const std::vector<std::string> names = names_in(node);
  const std::string relation = kind_for(node) == PointKind::relation ? print(make(node)) : "";
  std::vector<Truth> truths(block.rows());
  for (size_t row = 0; row < truths.size(); ++row) {
    const std::string subject = block.columns[0].text(row);
    truths[row] = relation.empty()
                      ? order_truth(form_of(node), names, subject, earlier_calls(block, row))
                      : truth(subject == relation, block.columns[1].values[row] == 0);
  }
  return truths;
}

} // namespace tacit::spec
