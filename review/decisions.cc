#include "review/decisions.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>

namespace tacit::review {

using namespace base;
using namespace spec;

namespace {

using Action = Decision::Action;

void remove(std::vector<Invariant>& lines, const std::string& id) {
  std::erase_if(lines, [&](const Invariant& each) { return each.id() == id; });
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
    line.accepted = decision.action == Action::accept || decision.action == Action::edit;
    line.enforced = line.accepted || (!is_rejected && line.grounds == Grounds::supported);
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

} // namespace tacit::review
