// Serves the review page on loopback, to that page alone.
#pragma once

#include "review/session.h"

#include <filesystem>

namespace tacit::review {

/// Port 0 picks any free port. `announce` gets the address, with its token. This returns only by
/// throwing an Error.
[[noreturn]] void serve(Session& session, const std::filesystem::path& page_folder, uint16_t port,
                        const std::function<void(const std::string&)>& announce);

} // namespace tacit::review
