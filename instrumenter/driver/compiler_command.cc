#include "instrumenter/driver/compiler_command.h"

#include "abi/api.h"
#include "abi/checkout.h"
#include "abi/fuzzing.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/driver/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <iterator>

namespace tacit::instrumenter {

using namespace base;

namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

bool is_own_flag(const std::string& word) {
  return word.starts_with(flag_prefix);
}

/// A response file may be too long for a command line, so Clang gets it whole unless it holds
/// tacit's flags, ends the options, or is a pipe that has now been read.
bool can_pass_whole(const std::string& argument, const Words& words, const fs::path& directory) {
  std::error_code ignored;
  return argument.starts_with('@') &&
         fs::is_regular_file(directory / argument.substr(1), ignored) &&
         std::ranges::none_of(words, is_own_flag) && std::ranges::count(words, "--") == 0;
}

/// Paths are relative to `folder`.
void add_settings(const Words& settings, const fs::path& folder, CompilerCommand& command) {
  constexpr std::string_view enforce = "enforce=";
  constexpr std::string_view tests_in = "tests-in=";
  for (const std::string& setting : settings) {
    if (setting.starts_with(tests_in)) {
      command.project =
          (fs::weakly_canonical(folder / setting.substr(tests_in.size())) / "").parent_path();
    } else if (setting.starts_with(enforce)) {
      command.spec = (folder / setting.substr(enforce.size())).lexically_normal();
      command.settings.push_back(std::string(enforce) + command.spec.string());
    } else {
      command.settings.push_back(setting);
    }
  }
}

void add_settings_for_tests(CompilerCommand& command) {
  for (const char* name : {"UnityDefaultTestRun", "LLVMFuzzerTestOneInput"}) {
    command.settings.push_back(fmt::format("run-function={}", name));
  }
  command.settings.push_back("tests-in=" + command.project.string());
  std::string root;
  for (const char c : command.project.string()) {
    root += std::string_view("*?[\\").find(c) == std::string_view::npos ? std::string{c}
                                                                        : std::string{'\\', c};
  }
  for (const char* name :
       {"[Tt]est", "[Tt]ests", "[Tt]esting", "testsuite", "unittest*", "test[-_.]*", "tests[-_.]*",
        "*[-_.]test.*", "*[-_.]tests.*", "*[-_]unittest.*", "*Test.*", "*Tests.*", "conftest.*",
        "CMakeFiles", "meson-private"}) {
    command.settings.push_back(fmt::format("test-file={}/{}", root, name));
    command.settings.push_back(fmt::format("test-file={}/*/{}", root, name));
  }
}

/// tacit_gtest.h declares the namespace `testing`, which other files may use as a name of their
/// own.
bool may_have_gtest(const fs::path& source) {
  std::error_code ignored;
  return is_one_of(source.extension().string(), ".cc .cpp .cxx .c++ .C") &&
         fs::is_regular_file(source, ignored) &&
         std::ranges::any_of(std::array{"TEST(", "TEST_", "_TEST", "gtest", "gmock"},
                             [text = read_file(source)](const char* word) {
                               return text.find(word) != std::string::npos;
                             });
}

void read_settings(const Words& own_flags, const fs::path& directory, CompilerCommand& command) {
  constexpr std::string_view config_flag = "--tacit-config=";
  const ClangRequest& request = command.request;
  command.config = find_config(request.source.value_or(""), directory).value_or("");
  Words settings;
  for (const std::string& flag : own_flags) {
    if (flag.starts_with(config_flag)) {
      command.config = directory / flag.substr(config_flag.size());
      continue;
    }
    try {
      check_setting(settings.emplace_back(flag.substr(flag_prefix.size())), directory);
    } catch (const Error& error) {
      throw Error("{}: {}", flag, error.what());
    }
  }
  if ((request.source || request.link != Link::nothing) && !command.config.empty()) {
    add_settings(read_config(command.config), command.config.parent_path(), command);
  }
  add_settings(settings, directory, command);
  if (const char* checkout = std::getenv(abi::checkout_variable);
      checkout != nullptr && command.project.empty()) {
    command.project = checkout;
  }
  // The plugin names each file as __FILE__ does.
  if (const char* map = std::getenv(abi::prefix_map_variable)) {
    const std::string_view both = map;
    const std::string_view from = both.substr(0, both.size() / 2);
    if (const std::string project = command.project; project.starts_with(from)) {
      command.project = std::string(both.substr(from.size() + 1)) + project.substr(from.size());
    }
  }
  if (!command.project.empty()) {
    add_settings_for_tests(command);
  }
  if (const char* how = std::getenv(abi::observe_variable)) {
    command.settings.push_back(fmt::format("observe={}", how));
  }
  if (std::getenv(abi::fuzz_variable) != nullptr) {
    command.settings.emplace_back("fuzz");
  }
  Settings all;
  std::ranges::for_each(command.settings, std::bind_front(&Settings::apply, &all));
  command.is_for_fuzzing = all.counts_blocks;
  command.may_have_gtest =
      !command.project.empty() && request.source && may_have_gtest(directory / *request.source);
}

void insert_quietly(Words& arguments, Words::iterator place, Words added) {
  if (!added.empty()) {
    added.insert(added.begin(), "--start-no-unused-arguments");
    added.emplace_back("--end-no-unused-arguments");
    arguments.insert(place, added.begin(), added.end());
  }
}

/// `--api` compiles its stubs as a test was compiled, and links them as the test was linked.
void remember_command(Words clang_words, Words own_flags, const fs::path& directory,
                      CompilerCommand& command) {
  if (!command.config.empty()) {
    own_flags.push_back("--tacit-config=" + fs::absolute(command.config).string());
  }
  if (!command.project.empty()) {
    own_flags.push_back("--tacit-tests-in=" + command.project.string());
  }
  own_flags.emplace_back("--tacit-fuzz");
  if (const char* map = std::getenv(abi::prefix_map_variable)) {
    own_flags.emplace_back("--tacit-count-undefined");
    command.settings.emplace_back("count-undefined");
    const Words added{fmt::format("-fmacro-prefix-map={}", map),
                      "-fno-sanitize=address,hwaddress,leak,memory,thread"};
    for (Words* words : {&clang_words, &command.arguments}) {
      insert_quietly(*words, std::ranges::find(*words, "--"), added);
    }
  }
  trace::BuildCommand flags{directory, own_flags};
  std::ranges::copy(without_files(clang_words), std::back_inserter(flags.words));
  const std::string encoded = encode_command(flags);
  const std::vector<uint8_t> bytes(encoded.begin(), encoded.end());
  command.settings.push_back(fmt::format("command={:02x}", fmt::join(bytes, "")));
  command.whole = {directory, own_flags};
  std::ranges::copy(clang_words, std::back_inserter(command.whole.words));
}

/// Changes whenever the plugin, the settings or the spec do.
uint64_t digest_of(const CompilerCommand& command, const fs::path& plugin) {
  constexpr uint64_t largest_line_number = 0x7FFF'FF00;
  const std::string spec = command.spec.empty() ? "" : read_file(command.spec);
  const uint64_t hash =
      hash_text(join(command.settings, "\n") + spec, hash_text(read_file(plugin)));
  return 1 + hash % largest_line_number;
}

Words compiling_arguments(const CompilerCommand& command, const fs::path& plugin) {
  const ClangRequest& request = command.request;
  const fs::path library = plugin.parent_path();
  Words added{"-idirafter", library / "include"};
  if (request.has_supported_target) {
    added.emplace_back("-D__TACIT__=1"); // tacit.h then refers to what the plugin defines
  }
  const bool is_forced =
      std::ranges::any_of(request.forced_includes, [](const std::string& header) {
        return header.ends_with("tacit_gtest.h");
      });
  const bool is_implied = !is_forced && command.may_have_gtest;
  if (is_forced || is_implied) {
    added.emplace_back("-D__TACIT_GTEST_FORCED__=1"); // perhaps on a file that has no tests
  }
  if (is_implied) {
    added.insert(added.end(), {"-include", "tacit_gtest.h"});
  }
  for (const fs::path& input : {plugin, command.config, command.spec}) {
    if (!input.empty()) {
      added.insert(added.end(), {"-Xclang", "-fdepfile-entry=" + input.string()});
    }
  }
  if (request.only_preprocesses) {
    added.insert(added.end(), {fmt::format("-D__TACIT_DIGEST__={}", digest_of(command, plugin)),
                               "-include", library / "cache_stamp.h"});
    return added;
  }
  added.push_back("-fplugin=" + plugin.string());
  // This filter lets every remark through, and makes Clang track the lines of calls without -g.
  if (std::ranges::none_of(command.arguments, [](const std::string& word) {
        return word.starts_with("-foptimization-record-passes=");
      })) {
    added.insert(added.end(), {"-Xclang", "-opt-record-passes", "-Xclang", ".*"});
  }
  for (const std::string& setting : command.settings) {
    added.push_back("-fplugin-arg-tacit-" + setting);
  }
  return added;
}

Words linker_arguments(const CompilerCommand& command, const fs::path& library) {
  const ClangRequest& request = command.request;
  if (request.link == Link::program && request.has_default_libc) {
    // Last, so that an allocator in one of the program's own archives is still linked in.
    Words words{"--whole-archive", library / "libtacit-runtime.a", "--no-whole-archive",
                "--export-dynamic-symbol=__tacit_*"};
    if (command.is_for_fuzzing) {
      words.insert(words.begin(), library / "libtacit-fuzz-main.a"); // if nothing else has a main
    }
    return words;
  }
  Words words;
  if (request.link == Link::library && !command.spec.empty() && request.other_machine.empty()) {
    words = {library / "libtacit-runtime.so", "-rpath=" + (library / "").parent_path().string()};
  }
  if (request.link == Link::library && request.has_default_libc && !request.is_static) {
    // A library that uses nothing else of libc's must still be initialised after it.
    words.insert(words.end(), {"--push-state", "--no-as-needed", "-lc", "--pop-state"});
  }
  return words;
}

/// They stand before the program's own inputs, where the C library's call of main would, so that
/// the linker still takes main from an archive.
Words first_linker_arguments(const CompilerCommand& command, const fs::path& library) {
  const ClangRequest& request = command.request;
  if (!command.is_for_fuzzing || request.link != Link::program || !request.has_default_libc) {
    return {};
  }
  return {"--wrap=main", "--wrap=LLVMFuzzerMutate", "--whole-archive", library / "libtacit-fuzz.a",
          "--no-whole-archive"};
}

void append_for_linker(Words& arguments, const Words& words) {
  for (const std::string& word : words) {
    arguments.insert(arguments.end(), {"-Xlinker", word});
  }
}

} // namespace

CompilerCommand parse_compiler_command(const Words& arguments, const fs::path& directory) {
  CompilerCommand command;
  Words own_flags;
  Words clang_words;
  for (const std::string& argument : arguments) {
    const Words words = expand_argument(argument, arguments, directory);
    std::ranges::partition_copy(words, std::back_inserter(own_flags),
                                std::back_inserter(clang_words), is_own_flag);
    if (can_pass_whole(argument, words, directory)) {
      command.arguments.push_back(argument);
    } else {
      std::ranges::remove_copy_if(words, std::back_inserter(command.arguments), is_own_flag);
    }
  }
  command.request = parse_request(clang_words);
  read_settings(own_flags, directory, command);
  if (command.is_for_fuzzing) {
    remember_command(clang_words, own_flags, directory, command);
  }
  return command;
}

Words instrumenting_arguments(const CompilerCommand& command, const fs::path& plugin) {
  Words added = command.request.source ? compiling_arguments(command, plugin) : Words();
  Words first;
  if (const fs::path runtime = plugin.parent_path() / command.request.other_machine;
      command.request.has_supported_target && fs::is_directory(runtime)) {
    append_for_linker(first, first_linker_arguments(command, runtime));
    append_for_linker(added, linker_arguments(command, runtime));
  }
  Words result = command.arguments;
  insert_quietly(result, std::ranges::find(result, "--"), added);
  insert_quietly(result, result.begin(), first);
  return result;
}

std::string link_record(const CompilerCommand& command, const std::string& compiler) {
  const ClangRequest& request = command.request;
  if (!command.is_for_fuzzing || request.link != Link::program || !request.has_supported_target) {
    return "";
  }
  trace::BuildCommand whole = command.whole;
  whole.words.insert(whole.words.begin(), compiler);
  const std::string bytes = encode_command(whole);
  std::string text = fmt::format(".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n"
                                 ".balign 4\n.weak {0}\n{0}: .4byte {1}\n",
                                 abi::link_symbol, bytes.size());
  for (const unsigned char byte : bytes) {
    text += fmt::format(".byte {}\n", byte);
  }
  return text;
}

std::string why_unrecordable(const ClangRequest& request, const fs::path& library) {
  if (request.link != Link::program || !request.has_supported_target) {
    return "";
  }
  if (!fs::is_directory(library / request.other_machine)) {
    return fmt::format("this tacit has no runtime for {}; run 'scripts/install-deps.sh cross', and "
                       "build tacit again",
                       request.other_machine);
  }
  return !request.has_default_libc && (request.is_static || !request.names_libc)
             ? "without the default libraries, tacit's runtime needs a dynamic link with -lc"
             : "";
}

} // namespace tacit::instrumenter
