#include "instrumenter/enforce/enforced.h"

#include "base/files.h"
#include "base/text.h"
#include "spec/file/spec_file.h"
#include "spec/match/walks.h"
#include "trace/model/measures.h"

#include <fmt/format.h>

namespace tacit::instrumenter {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// The line without its claims about sequences, or null if none is left.
Expr without_sequences(const Expr& line) {
  const auto has_sequence = [](const Expr& expr) {
    bool found = false;
    for_each_variable(expr, [&](const Node& variable) { found = found || variable.is_sequence; });
    return found;
  };
  std::vector<Expr> rest = line->op == Op::unchanged ? line->operands : std::vector<Expr>();
  std::erase_if(rest, has_sequence);
  return !has_sequence(line) ? line : rest.empty() ? nullptr : make(Op::unchanged, rest);
}

Spec enforced_part(Spec spec) {
  spec.path = display_path(spec.path);
  std::erase_if(spec.invariants, [](const Invariant& each) { return !each.enforced; });
  return spec;
}

} // namespace

EnforcedSpec::EnforcedSpec(const std::filesystem::path& path, bool with_sequences)
    : with_sequences_(with_sequences), spec_(enforced_part(read_spec(path))), matcher_(spec_) {
  for (const Invariant& invariant : spec_.invariants) {
    if (invariant.place.kind == PointKind::object) {
      types_.insert(invariant.place.owner);
      checks_walks_ = checks_walks_ || (with_sequences && may_apply_in_walk(invariant, spec_));
    }
  }
}

std::vector<CheckedLine> EnforcedSpec::lines_at(const PointPtr& point) {
  std::vector<CheckedLine> due;
  const auto add = [&](size_t index, const Expr& whole, std::optional<size_t> view) {
    const Expr expr = with_sequences_ ? whole : without_sequences(whole);
    if (expr == nullptr) {
      return;
    }
    const Invariant& invariant = spec_.invariants[index];
    due.push_back({expr, view && !point->objects[*view].always_due ? view : std::nullopt,
                   is_walk(*point) ? describe_line_of_type(invariant)
                                   : "violated " + describe_claim(invariant, place_of(*point)),
                   describe_evidence(spec_, invariant),
                   view ? std::optional(std::pair(*view, index)) : std::nullopt});
  };
  for (const BoundLine& line : matcher_.lines_at(point)) {
    add(line.index, line.expr, std::nullopt);
  }
  for (size_t i = 0; i < point->objects.size(); ++i) {
    const ObjectView& view = point->objects[i];
    if (view.type == nullptr) {
      continue;
    }
    for (const BoundLine& line : matcher_.lines_at(view.type)) {
      add(line.index,
          change_variables(line.expr,
                           [&](Node& field) { field.column = view.columns[field.column]; }),
          i);
    }
  }
  return due;
}

std::string EnforcedSpec::stale_notes() const {
  std::string notes;
  for (const auto& [index, cause] : matcher_.stale_lines()) {
    const Invariant& line = spec_.invariants[index];
    if (is_in_function(line.place.kind) && matcher_.point_at(line.place) != nullptr) {
      notes += fmt::format("{}:{}: note: stale {}: {}\n", spec_.path, line.line,
                           line.place.describe(), printable(cause));
    }
  }
  return notes;
}

} // namespace tacit::instrumenter
