// What the fuzz targets share. A target may refuse its input with an Error that names the file.
// Any other exception, a crash, or a broken promise is a finding.
#pragma once

#include "inference/evidence/evidence.h"

#include <filesystem>
#include <functional>
#include <string_view>

/// Each target defines this.
void fuzz(std::string_view input);

namespace tacit {

using namespace analysis;
using namespace base;
using namespace inference;
using namespace spec;
using namespace trace;

/// Writes the input to a file of that name, and calls `use` with its path.
void with_file(std::string_view name, std::string_view input,
               const std::function<void(const std::filesystem::path&)>& use);

void expect(bool holds, std::string_view promise);

/// Inference and proofs take far longer than reading does, so only some inputs go that far.
bool goes_deep(std::string_view input);

/// Infers a spec, which must then be readable.
Spec infer_and_reread(const Evidence& evidence);

/// Reads a trace of any format, and learns from it, checks it and exports it.
void use_trace(std::string_view name, std::string_view input);

} // namespace tacit
