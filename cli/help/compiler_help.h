// What `tacit-cc --help` and its man page say.
#pragma once

#include "instrumenter/driver/settings.h"

#include <array>

namespace tacit::cli {

inline constexpr std::string_view compiler_summary = "Compile C or C++ so that tacit can record it";
inline constexpr std::string_view compiler_description =
    "This is Clang with tacit's plugin and runtime added. Every Clang flag passes through.\n"
    "Each --tacit-NAME=VALUE below, except config, can also be NAME = VALUE in tacit.conf.\n"
    "Set TACIT_CLANG to the path of a Clang, of version 18 to 22, to use that one.";
inline constexpr std::array compiler_examples{
    "make CC=tacit-cc CXX=tacit-c++", "tacit-cc -O2 --tacit-exclude-file=vendor -c queue.c"};

inline std::vector<instrumenter::SettingHelp> compiler_flags() {
  std::vector<instrumenter::SettingHelp> flags{
      {"config", "FILE", "Read this file, in place of the nearest tacit.conf"}};
  flags.insert(flags.end(), instrumenter::all_settings().begin(),
               instrumenter::all_settings().end());
  return flags;
}

} // namespace tacit::cli
