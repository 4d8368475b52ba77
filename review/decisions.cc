#include "review/decisions.h"

#include "base/error.h"
#include "base/text.h"
#include "spec/file/spec_file.h"

#include <algorithm>

namespace tacit::review {

using namespace base;
using namespace spec;

namespace {

using Action = Decision::Action;

void remove(std::vector<Invariant>& lines, const std::string& id) {
  std::erase_if(lines, [&](const Invariant& each) { return each.id() == id; });
}

void mark(Invariant& line, Action action) {
  line.accepted = action == Action::accept || action == Action::edit;
  line.enforced =
      line.accepted || (action == Action::reset && line.justification == Justification::supported);
}

bool are_in_one_section(const Invariant& a, const Invariant& b) {
  return a.place == b.place && a.is_detail == b.is_detail;
}

} // namespace

const Invariant& line_with_id(const Spec& spec, const std::string& id) {
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    if (const auto found = std::ranges::find(*list, id, &Invariant::id); found != list->end()) {
      return *found;
    }
  }
  throw Error("{}: no line has the id {}; a line's id is the first word of its comment", spec.path,
              quote(id, '\''));
}

std::string decide(Spec& spec, const Decision& decision) {
  Invariant line = line_with_id(spec, decision.id);
  const auto position =
      std::ranges::find(spec.invariants, decision.id, &Invariant::id) - spec.invariants.begin();
  const bool was_rejected = position == std::ssize(spec.invariants);
  remove(was_rejected ? spec.rejected : spec.invariants, decision.id);
  line.note = decision.note.value_or(line.note);

  if (decision.action == Action::edit) {
    const Invariant replacement{
        .place = line.place, .expr = decision.replacement, .written = true, .note = line.note};
    if (replacement.id() != decision.id) {
      Invariant merged = replacement;
      for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
        const auto same = std::ranges::find(*list, replacement.id(), &Invariant::id);
        if (same != list->end() && !same->note.empty() && same->note != merged.note) {
          merged.note = same->note + (merged.note.empty() ? "" : "\n") + merged.note;
        }
      }
      remove(spec.rejected, replacement.id());
      remove(spec.invariants, replacement.id());
      line.enforced = line.accepted = false;
      line.note.clear();
      if (!line.written) {
        spec.rejected.push_back(line);
      }
      line = merged;
    }
  }
  const bool is_rejected =
      decision.action == Action::reject || (decision.action == Action::note && was_rejected);
  if (decision.action != Action::note) {
    mark(line, decision.action);
  }
  if (is_rejected) {
    spec.rejected.push_back(line);
  } else {
    spec.invariants.insert(
        spec.invariants.begin() + std::min(position, std::ssize(spec.invariants)), line);
  }
  sort_invariants(spec);
  return line.id();
}

void decide_on_many(Spec& spec, Action action, const std::set<std::string>& ids) {
  std::vector<Invariant>& to = action == Action::reject ? spec.rejected : spec.invariants;
  std::vector<Invariant>& from = action == Action::reject ? spec.invariants : spec.rejected;
  const auto is_left = [&](const Invariant& line) { return !ids.contains(line.id()); };
  const auto moving = std::ranges::stable_partition(from, is_left);
  std::ranges::move(moving, std::back_inserter(to));
  from.erase(moving.begin(), moving.end());
  for (Invariant& line : to) {
    if (!is_left(line)) {
      mark(line, action);
    }
  }
  sort_invariants(spec);
}

Undo::Undo(const Spec& spec, std::set<std::string> ids)
    : ids_(std::move(ids)), before_(lines_in(spec)) {}

std::vector<Undo::Former> Undo::lines_in(const Spec& spec) const {
  std::vector<Former> lines;
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (auto line = list->begin(); line != list->end(); ++line) {
      if (ids_.contains(line->id())) {
        lines.push_back(
            {*line, list == &spec.rejected,
             std::count_if(list->begin(), line, std::bind_front(are_in_one_section, *line))});
      }
    }
  }
  return lines;
}

std::string Undo::state_in(const Spec& spec) const {
  std::set<std::string> texts;
  for (const Former& each : lines_in(spec)) {
    texts.insert(each.line.id() + print_line(each.line, each.is_rejected) + each.line.note);
  }
  return join({texts.begin(), texts.end()}, "\n");
}

void Undo::finish(const Spec& spec) {
  after_ = state_in(spec);
}

void Undo::apply(Spec& spec) const {
  if (state_in(spec) != after_) {
    throw Error("Its lines have been changed elsewhere since.");
  }
  for (std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    std::erase_if(*list, [&](const Invariant& line) { return ids_.contains(line.id()); });
  }
  for (const auto& [line, is_rejected, position] : before_) {
    std::vector<Invariant>& list = is_rejected ? spec.rejected : spec.invariants;
    auto place = list.begin();
    for (ptrdiff_t passed = 0; place != list.end() && passed < position; ++place) {
      passed += are_in_one_section(line, *place) ? 1 : 0;
    }
    list.insert(place, line);
  }
  sort_invariants(spec);
}

bool holds_text(const Invariant& line, std::string_view text) {
  const auto squeezed = [](std::string_view whole) {
    std::string rest;
    for (const unsigned char c : whole) {
      rest.append(std::isspace(c) != 0 ? 0 : 1, static_cast<char>(std::tolower(c)));
    }
    return rest;
  };
  return squeezed(print_line(line)).find(squeezed(text)) != std::string::npos;
}

} // namespace tacit::review
