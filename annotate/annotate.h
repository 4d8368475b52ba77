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
  size_t said = 0;
  std::vector<std::string> left_out; ///< each with its cause
};

/// `style` is assert, comment or acsl. Only files below the working directory are changed, and
/// those that a command compiles. Without `with_all`, the lines are those of choice.h, but for
/// ACSL, where a prover needs them all.
Annotation annotate(spec::Spec spec, const std::string& style, bool with_all,
                    std::span<const instrumenter::SourceCommand> commands,
                    const std::filesystem::path& library);

} // namespace tacit::annotate
