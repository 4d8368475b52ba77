// Which lines a maintainer would want in the source.
#pragma once

#include "spec/file/spec.h"

namespace tacit::annotate {

/// No more inferred claims than this are added by default.
inline constexpr size_t most_suggestions = 40;

/// Whether it is only tacit's suggestion, which no person has accepted or written.
inline bool is_a_suggestion(const spec::Invariant& line) {
  return !line.accepted && !line.written;
}

/// Keeps the lines that people accepted or wrote, and the suggestions that are informative and
/// safe. The best come first.
void choose_lines(spec::Spec& spec);

} // namespace tacit::annotate
