#include "spec/expr/call_forms.h"

#include "base/text.h"
#include "spec/expr/parser.h"
#include "trace/model/block.h"

#include <algorithm>
#include <cassert>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

struct Spelling {
  CallForm form;
  PointKind kind;
  std::string_view name;
  size_t names;
};
constexpr size_t several = SIZE_MAX;
constexpr size_t any_number = SIZE_MAX - 1;
constexpr auto spellings = std::to_array<Spelling>({
    {CallForm::first, PointKind::order, "first", several},
    {CallForm::last, PointKind::order, "last_call", several},
    {CallForm::final, PointKind::order, "final", 1},
    {CallForm::only_after, PointKind::order, "only_after", 2},
    {CallForm::never_after, PointKind::order, "never_after", 2},
    {CallForm::between, PointKind::order, "between", 3},
    {CallForm::outside, PointKind::order, "outside", 3},
    {CallForm::followed_by, PointKind::order, "followed_by", 2},
    {CallForm::unusable_without, PointKind::order, "unusable_without", several},
    {CallForm::no_leak, PointKind::order, "no_leak", any_number},
    {CallForm::no_use_after_free, PointKind::order, "no_use_after_free", 0},
    {CallForm::deterministic, PointKind::relation, "deterministic", 0},
    {CallForm::increasing, PointKind::relation, "increasing", 1},
    {CallForm::decreasing, PointKind::relation, "decreasing", 1},
    {CallForm::symmetric, PointKind::relation, "symmetric", 2},
    {CallForm::idempotent, PointKind::relation, "idempotent", 1},
    {CallForm::inverse, PointKind::relation, "inverse", 1},
    {CallForm::law, PointKind::relation, "law", 1},
});

const Spelling& spelling_of(CallForm form) {
  return *std::ranges::find(spellings, form, &Spelling::form);
}

} // namespace

Expr call_form(CallForm form, const std::vector<std::string>& names) {
  Node node{.op = Op::calls,
            .spelling = std::string(spelling_of(form).name),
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
  if (spelling == spellings.end() || spelling->form == CallForm::law) {
    return nullptr;
  }
  std::vector<std::string> names;
  for (const Expr& each : arguments) {
    if (each->op != Op::variable && each->op != Op::list) {
      throw ExprError(offset,
                      fmt::format("{}() takes names; put an unusual one in double quotes", name));
    }
    names.push_back(each->op == Op::variable ? each->path.text()
                                             : std::string(each->list.begin(), each->list.end()));
  }
  if (spelling->names != any_number &&
      (spelling->names == several ? names.empty() : names.size() != spelling->names)) {
    throw ExprError(offset,
                    fmt::format("{}() cannot take {}", name, count_of(names.size(), "argument")));
  }
  if (spelling->form == CallForm::unusable_without && names.size() == 1) {
    throw ExprError(offset, fmt::format("{}() takes a field, and then functions", name));
  }
  Node node = *call_form(spelling->form, names);
  node.offset = offset;
  return make(std::move(node));
}

CallForm form_of(const Node& node) {
  assert(node.op == Op::calls && "the node is no call form");
  return static_cast<CallForm>(node.integer);
}

PointKind kind_for(const Node& node) {
  return spelling_of(form_of(node)).kind;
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

std::vector<std::string> functions_in(const Node& node) {
  std::vector<std::string> names = names_in(node);
  if (form_of(node) == CallForm::unusable_without) {
    names.erase(names.begin());
  }
  return names;
}

bool forbids_harm(const Node& node) {
  return is_among(form_of(node),
                  {CallForm::no_leak, CallForm::no_use_after_free, CallForm::unusable_without});
}

} // namespace tacit::spec
