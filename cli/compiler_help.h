// What `tacit-cc --help` and its man page say.
#pragma once

#include "instrumenter/settings.h"

#include <array>

namespace tacit {

inline constexpr std::string_view compiler_summary = "Compile C or C++ so that tacit can record it";
inline constexpr std::string_view compiler_description =
    "This is Clang 19 with tacit's plugin and runtime added. Every Clang flag passes through.\n"
    "Each flag below, without its --tacit-, is also a line of tacit.conf: NAME = VALUE.\n"
    "Set TACIT_CLANG to the path of a Clang 19 to use that one.";
inline constexpr std::array compiler_examples{
    "make CC=tacit-cc CXX=tacit-c++", "tacit-cc -O2 --tacit-exclude-file=vendor -c queue.c"};

inline std::vector<SettingHelp> compiler_flags() {
  std::vector<SettingHelp> flags{
      {"config", "FILE", "Read this file, in place of the nearest tacit.conf"}};
  flags.insert(flags.end(), all_settings().begin(), all_settings().end());
  return flags;
}

} // namespace tacit
