#include "instrumenter/driver/settings.h"

#include "base/among.h"
#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "instrumenter/driver/pattern_forms.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fnmatch.h>
#include <functional>

namespace tacit::instrumenter {

using namespace base;

namespace {

constexpr Limit config_file_limit{mebibyte, "bytes of settings"};

namespace fs = std::filesystem;

constexpr unsigned deepest = 8;
constexpr unsigned most_elements = 16384;

constexpr std::array<std::pair<std::string_view, Settings::Patterns Settings::*>, 9> pattern_lists{{
    {"include-file", &Settings::include_files},
    {"exclude-file", &Settings::exclude_files},
    {"include-function", &Settings::include_functions},
    {"exclude-function", &Settings::exclude_functions},
    {"exclude-variable", &Settings::exclude_variables},
    {"system-header", &Settings::system_headers},
    {"loops", &Settings::loops},
    {"run-function", &Settings::run_functions},
    {"test-file", &Settings::test_files},
}};

constexpr auto setting_help = std::to_array<SettingHelp>({
    {"include-file", "GLOB", "Instrument only these files or folders"},
    {"exclude-file", "GLOB", "Leave out these files or folders"},
    {"include-function", "GLOB", "Instrument only these functions"},
    {"exclude-function", "GLOB", "Leave out these functions"},
    {"exclude-variable", "GLOB",
     "Never record these variables or fields; 'GLOB in FUNCTION' only there"},
    {"system-header", "GLOB", "Instrument these system headers all the same"},
    {"loops", "GLOB", "Record at the loop heads of these functions; with no value, of all"},
    {"run-function", "GLOB", "Make each call of these functions a run of its own"},
    {"tests-in", "FOLDER", "Leave out what is named as a test in there, and make each test a run"},
    {"test-file", "GLOB", "These files or folders are tests too"},
    {"depth", "N", "Follow this many pointers (default: 2)"},
    {"max-elements", "N", "Record the elements of sequences up to this long (default: 256)"},
    {"fuzz", "yes|no", "Build for tacit fuzz; with no value, yes"},
    {"mutants", "yes|no", "Build for tacit mutate; with no value, yes"},
    {"enforce", "SPEC", "Compile this spec's checks in, in place of probes"},
    {"enforce-sequences", "yes|no", "Whether to compile in the checks on sequences (default: yes)"},
    {"on-violation", "abort|continue",
     "What a compiled-in check does when it fails (default: abort)"},
});

/// A field is the same behind a pointer, a reference or neither.
std::string with_dots(std::string path) {
  for (size_t at = 0; (at = path.find("->", at)) != std::string::npos;) {
    path.replace(at, 2, ".");
  }
  return path;
}

/// Whether the pattern matches some steps of a path: `key` or `user.key`, of `(*db.user.key)[]`.
bool matches_steps(const std::string& pattern, const trace::Path& path) {
  using Move = trace::Path::Move;
  if (!path.ends().empty()) {
    return std::ranges::any_of(path.ends(), std::bind_front(matches_steps, pattern));
  }
  // Each name, with the sign that leads to it.
  std::vector<std::pair<std::string, std::string>> parts;
  const auto add_name = [&](std::string sign, std::string_view name) {
    for (const std::string_view scope : split(name, ':')) {
      if (!scope.empty()) {
        parts.emplace_back(std::exchange(sign, "::"), scope.substr(0, scope.find("()")));
      }
    }
  };
  add_name("", path.root());
  for (const auto& [move, name] : path.steps()) {
    if (is_among(move, {Move::field, Move::arrow})) {
      add_name(".", name);
    } else if (move == Move::chain) {
      parts.emplace_back("", "[." + name + "]");
    } else if (is_among(move, {Move::elements, Move::subscript})) {
      parts.emplace_back("", "[]");
    }
  }
  // An element also reveals its index.
  for (const auto& [move, name] : path.steps()) {
    if (move == Move::subscript &&
        matches_steps(pattern, trace::Path::parse(name.substr(0, name.find(' '))))) {
      return true;
    }
  }
  for (size_t begin = 0; begin < parts.size(); ++begin) {
    std::string text;
    for (size_t end = begin; end < parts.size(); ++end) {
      text += (end == begin ? "" : parts[end].first) + parts[end].second;
      if (matches_name({pattern}, text) || (text == "[." + pattern + "]")) {
        return true;
      }
    }
  }
  return false;
}

unsigned parse_count(std::string_view name, std::string_view text, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value > most) {
    throw Error("{} takes a number from 0 to {}, not {}", name, most, quote(text));
  }
  return value;
}

bool parse_choice(std::string_view name, std::string_view text, std::string_view yes,
                  std::string_view no) {
  if (text != yes && text != no) {
    throw Error("{} takes {} or {}, not {}", name, yes, no, quote(text));
  }
  return text == yes;
}

std::optional<fs::path> search_upward(fs::path folder) {
  std::error_code ignored;
  for (;; folder = folder.parent_path()) {
    if (fs::is_regular_file(folder / "tacit.conf", ignored)) {
      return folder / "tacit.conf";
    }
    if (folder == folder.parent_path()) {
      return std::nullopt;
    }
  }
}

} // namespace

bool is_test_framework(const std::string& path) {
  static const Settings::Patterns patterns{"unity/src/unity*",
                                           "unity/unity*.[ch]",
                                           "test*/unity*.[ch]",
                                           "unity_internals.h",
                                           "unity_fixture.[ch]",
                                           "cmocka.[ch]",
                                           "gtest/gtest*.h",
                                           "gtest/internal",
                                           "gmock/gmock*.h",
                                           "gmock/internal",
                                           "googletest/src/gtest*",
                                           "googlemock/src/gmock*",
                                           "gtest-all.cc",
                                           "gmock-gtest-all.cc",
                                           "catch.hpp",
                                           "catch_amalgamated.?pp",
                                           "catch2/catch_*",
                                           "catch2/*/catch_*",
                                           "doctest.h",
                                           "greatest.h",
                                           "munit.[ch]",
                                           "acutest.h",
                                           "utest.h",
                                           "tacit/include/tacit_*.h"};
  return matches_path(patterns, path);
}

void Settings::apply(std::string_view setting) {
  const size_t equals = setting.find('=');
  const std::string_view name = setting.substr(0, equals);
  const std::string_view value = setting == "loops" || setting == "loops=" ? "*"
                                 : equals == std::string_view::npos        ? ""
                                                                    : setting.substr(equals + 1);
  const auto* list = std::ranges::find(pattern_lists, name, [](auto& each) { return each.first; });
  if (name == "depth") {
    depth = parse_count(name, value, deepest);
  } else if (name == "max-elements") {
    max_elements = parse_count(name, value, most_elements);
  } else if (name == "enforce") {
    if (value.empty()) {
      throw Error("enforce takes a spec, as in enforce=invariants.tacit");
    }
    enforce = value;
  } else if (name == "tests-in") {
    if (value.empty()) { // the driver adds the settings that it stands for
      throw Error("tests-in takes the project's folder, as in tests-in=.");
    }
    project = value;
  } else if (name == "fuzz" || name == "mutants") {
    (name == "fuzz" ? counts_blocks : has_mutants) =
        value.empty() || parse_choice(name, value, "yes", "no");
  } else if (name == "count-undefined") {
    counts_undefined = true;
  } else if (name == "command") {
    command = value;
  } else if (name == "observe") {
    observes = true;
    has_probes = parse_choice(name, value, "with-probes", "alone");
  } else if (name == "on-violation") {
    continues_after_violation = parse_choice(name, value, "continue", "abort");
  } else if (name == "enforce-sequences") {
    checks_sequences = parse_choice(name, value, "yes", "no");
  } else if (list == pattern_lists.end()) {
    std::vector<std::string> names(setting_help.size());
    std::ranges::transform(setting_help, names.begin(), &SettingHelp::name);
    throw Error("unknown setting {}; the settings are {}", quote(name), join(names, ", "));
  } else if (value.empty()) {
    throw Error("{} takes a pattern, as in {}=PATTERN", name, name);
  } else {
    (this->*list->second).emplace_back(value);
  }
}

bool Settings::selects_file(const std::string& path) const {
  const bool is_asked_for = matches_path(include_files, path) || matches_path(system_headers, path);
  return (is_asked_for || include_files.empty()) && !matches_path(exclude_files, path) &&
         (is_asked_for || !is_test_framework(path)) &&
         (matches_path(include_files, path) || !matches_path(test_files, path));
}

bool Settings::observes_file(const std::string& path) const {
  return selects_file(path) || (matches_path(test_files, path) && !is_test_framework(path));
}

bool Settings::excludes_field(const std::string& name) const {
  return std::ranges::any_of(exclude_variables, [&](std::string_view pattern) {
    const std::string path = with_dots(std::string(split_variable_pattern(pattern).path));
    return matches_name({path.substr(path.rfind('.') + 1)}, name);
  });
}

bool Settings::selects_function(const std::string& name) const {
  return (include_functions.empty() || matches_name(include_functions, name)) &&
         !matches_name(exclude_functions, name);
}

bool Settings::selects_variable(const trace::Path& path, const std::string& function) const {
  return std::ranges::none_of(exclude_variables, [&](std::string_view pattern) {
    const VariablePattern parts = split_variable_pattern(pattern);
    const std::string place(parts.function);
    // Namespaces and a template's arguments may be left out.
    return matches_name({place, "*::" + place, place + "<*>", "*::" + place + "<*>"}, function) &&
           matches_steps(with_dots(std::string(parts.path)), path);
  });
}

bool Settings::excludes_by_scope(const std::string& member) const {
  return std::ranges::any_of(exclude_variables, [&](std::string_view pattern) {
    const std::string_view path = split_variable_pattern(pattern).path;
    return path == member || path.ends_with("::" + member);
  });
}

void check_setting(std::string_view setting, const fs::path& folder) {
  Settings alone;
  alone.apply(setting);
  std::ranges::for_each(alone.exclude_variables, check_variable_pattern);
  for (const auto& patterns :
       {alone.include_functions, alone.exclude_functions, alone.loops, alone.run_functions}) {
    std::ranges::for_each(patterns, check_function_pattern);
  }
  for (const auto& patterns :
       {alone.include_files, alone.exclude_files, alone.system_headers, alone.test_files}) {
    for (const std::string& pattern : patterns) {
      check_file_pattern(pattern, folder);
    }
  }
}

std::span<const SettingHelp> all_settings() {
  return setting_help;
}

bool matches_path(const Settings::Patterns& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](std::string pattern) {
    if (pattern.starts_with("./")) {
      pattern.erase(0, 2);
    }
    if (pattern.ends_with('/')) {
      pattern.pop_back();
    }
    const std::string whole = pattern.starts_with('/') ? pattern : "*/" + pattern;
    return fnmatch(whole.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
  });
}

bool matches_name(const Settings::Patterns& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

std::optional<fs::path> find_config(const fs::path& source, const fs::path& directory) {
  if (const char* chosen = std::getenv("TACIT_CONFIG")) {
    return *chosen == '\0' ? std::nullopt : std::optional(directory / chosen);
  }
  const auto near_source = search_upward((directory / source).lexically_normal().parent_path());
  return near_source ? near_source : search_upward(directory);
}

std::vector<std::string> read_config(const fs::path& path) {
  const std::string text = read_text_file(path, config_file_limit);
  std::vector<std::string> settings;
  size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) {
      continue;
    }
    const size_t equals = line.find('=');
    std::string setting(trim(line.substr(0, equals)));
    if (equals != std::string_view::npos) {
      std::string_view value = trim(line.substr(equals + 1));
      if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
        value = value.substr(1, value.size() - 2);
      }
      setting.append("=").append(value);
    }
    try {
      check_setting(setting, path.parent_path());
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), number, error.what());
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

} // namespace tacit::instrumenter
