// A reviewer's decisions, as changes to a spec.
#pragma once

#include "spec/file/spec.h"

#include <set>

namespace tacit::review {

struct Decision {
  enum class Action : uint8_t { accept, reject, reset, note, edit };
  Action action;
  std::string id;
  std::optional<std::string> note;
  spec::Expr replacement; ///< for an edit
};

/// Throws an Error if the spec has no line with that id, rejected or not.
const spec::Invariant& line_with_id(const spec::Spec& spec, const std::string& id);

/// An edit rejects the inferred line, and accepts its replacement. Returns the id of the line that
/// was decided on, or of its replacement.
std::string decide(spec::Spec& spec, const Decision& decision);

/// Accepts, rejects or resets all those lines, in one pass over the spec.
void decide_on_many(spec::Spec& spec, Decision::Action action, const std::set<std::string>& ids);

/// Saves the state of some lines before and after a change, so that it can be undone.
class Undo {
public:
  /// Call it before the change, and `finish` after it.
  Undo(const spec::Spec& spec, std::set<std::string> ids);
  void finish(const spec::Spec& spec);
  /// Throws an Error if those lines have been changed again since.
  void apply(spec::Spec& spec) const;

private:
  struct Former {
    spec::Invariant line;
    bool is_rejected;
    ptrdiff_t position; ///< among the lines of its section
  };
  [[nodiscard]] std::vector<Former> lines_in(const spec::Spec& spec) const;
  [[nodiscard]] std::string state_in(const spec::Spec& spec) const;

  std::set<std::string> ids_;
  std::vector<Former> before_;
  std::string after_;
};

/// Whether the line contains that text, ignoring spacing and case.
bool holds_text(const spec::Invariant& line, std::string_view text);

} // namespace tacit::review
