#include "spec/logic/call_truths.h"

#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::spec {

using namespace trace;

namespace {

Truth truth(bool is_tested, bool holds) {
  return !is_tested ? Truth::unknown : holds ? Truth::held : Truth::violated;
}

bool got_freed_object(std::span<const std::string> before) {
  return !before.empty() && before[0] == freed_note;
}

Truth order_truth(CallForm form, const std::vector<std::string>& names, const std::string& call,
                  const std::vector<std::string>& before) {
  if (form == CallForm::no_use_after_free) {
    return truth(call == freed_note || got_freed_object(before), call == freed_note);
  }
  if (form == CallForm::no_leak) {
    const bool is_listed =
        names.empty() || (!before.empty() && std::ranges::count(names, before[0]) > 0);
    return truth(is_listed && (call == freed_note || call == leak_note), call == freed_note);
  }
  if (form == CallForm::unusable_without && names_a_field(before) && before[0] != changed_note) {
    return truth(before[1] == names[0] && std::count(names.begin() + 1, names.end(), call) > 0,
                 before[0] == given_note);
  }
  if (is_note(call, before)) {
    return Truth::unknown;
  }
  const auto age = [&](size_t name) {
    return std::ranges::find(before, names[name]) - before.begin();
  };
  const auto was_called = [&](size_t name) { return age(name) < std::ssize(before); };
  switch (form) {
  case CallForm::first:
    return truth(before.empty(), std::ranges::count(names, call) > 0);
  case CallForm::last:
    return truth(call == end_of_life, !before.empty() && std::ranges::count(names, before[0]) > 0);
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
  case CallForm::unusable_without:
    return Truth::unknown;
  default:
    return truth(was_called(0) && (call == names[0] || call == end_of_life), age(1) < age(0));
  }
}

} // namespace

bool names_a_field(std::span<const std::string> before) {
  return before.size() == 2 &&
         base::is_among<std::string_view>(before[0], {changed_note, given_note, refused_note});
}

bool is_note(std::string_view call, std::span<const std::string> before) {
  return got_freed_object(before) || names_a_field(before) ||
         base::is_among(call, {freed_note, leak_note, kept_note, reused_note, public_note});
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
