// The search of `tacit compare --api`, on two versions that are built already, for new_calls.py.
#include "api/differential.h"
#include "base/error.h"

#include <fmt/core.h>

#include <csignal>

namespace {

/// Says when the search begins, and ends it at its first finding.
void follow_progress(const std::string& text) {
  static std::once_flag begun;
  static std::once_flag ended;
  if (text.ends_with(" s left")) {
    std::call_once(begun, [] { fmt::print(stderr, "searching\n"); });
    if (text.find(" 0 found") == std::string::npos) {
      std::call_once(ended, [] { (void)std::raise(SIGINT); });
    }
  }
}

} // namespace

int main(int argc, char** argv) try {
  using namespace tacit;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 6) {
    throw base::Error("usage: seek-calls BIN OLD_LOGS NEW_LOGS SECONDS SEED guided|blind");
  }
  const std::filesystem::path programs = words[0];
  const std::array recordings{api::read_recording(words[1]), api::read_recording(words[2])};
  const api::Settings settings{.build = {programs,
                                         programs.parent_path() / "lib/tacit",
                                         {.environment = base::own_environment(),
                                          .time = std::chrono::seconds(1),
                                          .memory = uint64_t{2} << 30U}},
                               .seed = static_cast<uint32_t>(std::stoul(words[4])),
                               .is_blind = words[5] == "blind",
                               .is_secret = [](std::string_view /*text*/) { return false; },
                               .progress = follow_progress};
  const api::Differences found = seek_differences(recordings, settings, {}, std::stod(words[3]));
  for (const compare::Finding& each : found.findings) {
    fmt::print("finding of {} calls: {} {}\n", each.test ? each.test->calls : 0,
               each.cause.function, each.cause.what);
    fmt::print(stderr, "{}\n", each.test ? each.test->source : each.ending);
  }
  for (const std::string& line : found.reach.describe(/*is_verbose=*/false)) {
    fmt::print("{}\n", line);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "seek-calls: {}\n", error.what());
  return 2;
}
