// Writes a spec's enforced lines into the source.
#pragma once

#include "instrumenter/tooling/tooling.h"
#include "spec/file/spec.h"

namespace tacit::annotate {

struct Annotation {
  struct File {
    std::string path;
    std::string before;
    std::string after;
  };
  std::vector<File> files; ///< only those that change
  size_t added_count = 0;
  std::vector<std::string> left_out; ///< each with its cause
};

/// `style` is assert, comment or acsl. Only files below the working directory, and those that a
/// command compiles, are changed. Without `with_all`, selection.h chooses the lines, except for
/// ACSL, where a prover needs them all.
Annotation annotate(spec::Spec spec, const std::string& style, bool with_all,
                    std::span<const instrumenter::SourceCommand> commands,
                    const std::filesystem::path& library);

} // namespace tacit::annotate
