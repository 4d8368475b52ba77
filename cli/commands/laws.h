// What `fuzz --api` says of laws.
#pragma once

#include "api/laws/laws.h"

#include <filesystem>

namespace tacit::cli {

/// These write the test for each law that was broken to `folder`.
std::string print_checked_laws(const api::LawReport& report, const spec::Spec& spec,
                               const std::filesystem::path& folder,
                               const api::Interface& interface);
std::string print_found_laws(const api::FoundLaws& found, const spec::Spec& old,
                             const std::filesystem::path& folder, const api::Interface& interface);

} // namespace tacit::cli
