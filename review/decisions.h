// A reviewer's decisions, as changes to a spec.
#pragma once

#include "spec/file/spec.h"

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

} // namespace tacit::review
