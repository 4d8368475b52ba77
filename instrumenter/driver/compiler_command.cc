#include "instrumenter/driver/compiler_command.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/driver/settings.h"

#include <algorithm>

namespace tacit::instrumenter {

using namespace base;

namespace {

namespace fs = std::filesystem;

constexpr std::string_view takes_value =
    "-o -x -I -D -U -L -l -F -B -T -u -e -z -MF -MT -MQ -MJ -include -include-pch -imacros "
    "-isystem "
    "-iquote -idirafter -isysroot -iprefix -iwithprefix -iwithprefixbefore -ivfsoverlay -target "
    "-arch -mllvm -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer --param --sysroot "
    "--config "
    "--serialize-diagnostics -resource-dir -rpath -working-directory";
constexpr std::string_view links_no_program =
    "-c -S -E -M -MM -fsyntax-only --precompile --analyze -emit-ast -shared --shared -r -nostdlib "
    "-nodefaultlibs -nolibc -m32 -m16 -mx32";
constexpr std::string_view source_extensions =
    ".c .i .cc .cp .cpp .cxx .c++ .C .CPP .ii .cppm .ixx";
constexpr std::string_view header_extensions = ".h .hh .hpp .hxx .h++ .H";

std::vector<std::string> split_response_file(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (open_quote == 0 ? c == '"' || c == '\'' : c == open_quote) {
      open_quote = open_quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

/// Appends the words that an argument stands for. Clang reports the files that cannot be read.
void expand(const std::string& argument, const fs::path& directory, int depth,
            std::vector<std::string>& words) {
  constexpr int max_depth = 16;
  std::error_code ignored;
  if (!argument.starts_with('@') || depth > max_depth ||
      !fs::is_regular_file(directory / argument.substr(1), ignored)) {
    words.push_back(argument);
    return;
  }
  for (const std::string& word : split_response_file(read_file(directory / argument.substr(1)))) {
    expand(word, directory, depth + 1, words);
  }
}

bool is_own_flag(const std::string& word) {
  return word.starts_with(flag_prefix);
}

/// Returns the first source file.
fs::path classify(const std::vector<std::string>& words, CompilerCommand& command) {
  fs::path first_source;
  std::string language = "none";
  bool has_linker_input = false;
  bool stops_early = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "-include" && i + 1 < words.size() && words[i + 1].ends_with("tacit_gtest.h")) {
      command.forces_gtest_header = true;
    }
    if (word.starts_with("-x")) {
      language = word == "-x" && i + 1 < words.size() ? words[i + 1] : word.substr(2);
    }
    if (word.starts_with('-') && word != "-") {
      stops_early = stops_early || is_one_of(word, links_no_program);
      command.only_preprocesses = command.only_preprocesses || word == "-E";
      command.links_library = command.links_library || is_one_of(word, "-shared --shared");
      command.links_libc =
          command.links_libc && !is_one_of(word, "-nostdlib -nodefaultlibs -nolibc -static");
      i += is_one_of(word, takes_value) ? 1 : 0;
      continue;
    }
    const std::string extension = fs::path(word).extension();
    const bool named = language != "none";
    const bool header =
        named ? language.ends_with("header") : is_one_of(extension, header_extensions);
    has_linker_input = has_linker_input || !header;
    if (!command.compiles &&
        (header || word == "-" ||
         (named ? language.starts_with('c') : is_one_of(extension, source_extensions)))) {
      command.compiles = true;
      first_source = word;
    }
  }
  command.links_program = has_linker_input && !stops_early;
  return first_source;
}

/// A spec's path is relative to `folder`.
void add_settings(const std::vector<std::string>& settings, const fs::path& folder,
                  CompilerCommand& command) {
  constexpr std::string_view enforce = "enforce=";
  for (const std::string& setting : settings) {
    if (setting.starts_with(enforce)) {
      command.spec = (folder / setting.substr(enforce.size())).lexically_normal();
    }
    command.settings.push_back(
        setting.starts_with(enforce) ? std::string(enforce) + command.spec.string() : setting);
  }
}

/// Changes whenever the plugin, the settings or the spec do.
uint64_t digest_of(const CompilerCommand& command, const fs::path& plugin) {
  constexpr uint64_t largest_line_number = 0x7FFF'FF00;
  return 1 + hash_text(join(command.settings, "\n") +
                           (command.spec.empty() ? "" : read_file(command.spec)),
                       hash_text(read_file(plugin))) %
                 largest_line_number;
}

std::vector<std::string> compiling_arguments(const CompilerCommand& command,
                                             const fs::path& library) {
  const fs::path plugin = library / "tacit-plugin.so";
  std::vector<std::string> added{"-D__TACIT__=1", "-idirafter", library / "include", "-Xclang",
                                 "-fdepfile-entry=" + plugin.string()};
  if (command.forces_gtest_header) {
    added.emplace_back("-D__TACIT_GTEST_FORCED__=1");
  }
  for (const fs::path& input : {command.config, command.spec}) {
    if (!input.empty()) {
      added.insert(added.end(), {"-Xclang", "-fdepfile-entry=" + input.string()});
    }
  }
  if (command.only_preprocesses) {
    added.insert(added.end(), {fmt::format("-D__TACIT_DIGEST__={}", digest_of(command, plugin)),
                               "-include", library / "cache_stamp.h"});
    return added;
  }
  added.push_back("-fplugin=" + plugin.string());
  for (const std::string& setting : command.settings) {
    added.push_back("-fplugin-arg-tacit-" + setting);
  }
  return added;
}

} // namespace

std::vector<std::string> without_other_compiler(const std::vector<std::string>& arguments) {
  const auto flag = std::ranges::find(arguments, "--tacit-instead-of");
  if (arguments.end() - flag < 2) {
    return arguments;
  }
  std::error_code ignored;
  const std::string compiler = fs::weakly_canonical(flag[1], ignored).filename();
  const bool is_clang = compiler.starts_with("clang") || compiler.starts_with("tacit-c");
  std::vector<std::string> words;
  std::remove_copy_if(
      flag + 2, arguments.end(), std::back_inserter(words), [&](const std::string& word) {
        return word.starts_with("-flto") || word.ends_with("fat-lto-objects") ||
               (!is_clang && (word.starts_with("-fprofile-") ||
                              is_one_of(word, "--coverage -coverage -ftest-coverage")));
      });
  words.insert(std::ranges::find(words, "--"), arguments.begin(), flag);
  return words;
}

CompilerCommand parse_compiler_command(const std::vector<std::string>& arguments,
                                       const fs::path& directory) {
  CompilerCommand command;
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    const auto before = static_cast<ptrdiff_t>(words.size());
    expand(argument, directory, 0, words);
    // A response file stays one unless it has flags that Clang must not see.
    if (std::none_of(words.begin() + before, words.end(), is_own_flag)) {
      command.arguments.push_back(argument);
    } else {
      std::remove_copy_if(words.begin() + before, words.end(),
                          std::back_inserter(command.arguments), is_own_flag);
    }
  }
  const fs::path source = classify(words, command);
  command.config = find_config(source, directory).value_or("");
  constexpr std::string_view config_flag = "--tacit-config=";
  std::vector<std::string> flags;
  for (const std::string& word : words) {
    if (word.starts_with(config_flag)) {
      command.config = directory / word.substr(config_flag.size());
    } else if (is_own_flag(word)) {
      flags.push_back(word.substr(flag_prefix.size()));
      try {
        Settings().apply(flags.back());
      } catch (const Error& error) {
        throw Error("{}: {}", word, error.what());
      }
    }
  }
  if ((command.compiles || command.links_library) && !command.config.empty()) {
    add_settings(read_config(command.config), command.config.parent_path(), command);
  }
  add_settings(flags, directory, command);
  return command;
}

std::vector<std::string> instrumenting_arguments(const CompilerCommand& command,
                                                 const fs::path& library) {
  std::vector<std::string> added;
  if (command.compiles) {
    added = compiling_arguments(command, library);
  }
  if (command.links_program) {
    // Last, so that an allocator in one of the program's own archives is still linked in.
    for (const std::string& word :
         std::vector<std::string>{"--whole-archive", library / "libtacit-runtime.a",
                                  "--no-whole-archive", "--export-dynamic-symbol=__tacit_*"}) {
      added.insert(added.end(), {"-Xlinker", word});
    }
  } else if (command.links_library && !command.spec.empty()) {
    added.insert(added.end(), {"-Xlinker", library / "libtacit-runtime.so", "-Xlinker",
                               "-rpath=" + library.string()});
  }
  if (command.links_library && command.links_libc) {
    // A library that uses nothing else of libc's must still be initialised after it.
    added.insert(added.end(), {"-Wl,--push-state,--no-as-needed", "-lc", "-Wl,--pop-state"});
  }
  std::vector<std::string> result = command.arguments;
  if (!added.empty()) {
    added.insert(added.begin(), "--start-no-unused-arguments");
    added.emplace_back("--end-no-unused-arguments");
    result.insert(std::ranges::find(result, "--"), added.begin(), added.end());
  }
  return result;
}

} // namespace tacit::instrumenter
