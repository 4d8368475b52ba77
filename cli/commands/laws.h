// Prints the results of `fuzz --api` on laws.
#pragma once

#include "api/laws/laws.h"

#include <filesystem>

namespace tacit::cli {

/// Both write a test to `folder` for each law that was broken.
std::string print_checked_laws(const api::LawReport& report, const spec::Spec& spec,
                               const std::filesystem::path& folder,
                               const api::Interface& interface);
std::string print_found_laws(const api::FoundLaws& found, const spec::Spec& old,
                             const std::filesystem::path& folder, const api::Interface& interface);

} // namespace tacit::cli
