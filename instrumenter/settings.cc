#include "instrumenter/settings.h"

#include "trace/error.h"
#include "trace/files.h"
#include "trace/text.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fnmatch.h>

namespace tacit {
namespace {

namespace fs = std::filesystem;

constexpr unsigned deepest = 8;
constexpr unsigned most_elements = 16384;

constexpr std::array<std::pair<std::string_view, Settings::Patterns Settings::*>, 6> pattern_lists{{
    {"include-file", &Settings::include_files},
    {"exclude-file", &Settings::exclude_files},
    {"include-function", &Settings::include_functions},
    {"exclude-function", &Settings::exclude_functions},
    {"system-header", &Settings::system_headers},
    {"loops", &Settings::loops},
}};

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

void Settings::apply(std::string_view setting) {
  const size_t equals = setting.find('=');
  const std::string_view name = setting.substr(0, equals);
  const std::string_view value = setting == "loops"                 ? "*"
                                 : equals == std::string_view::npos ? ""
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
  } else if (name == "on-violation") {
    goes_on = parse_choice(name, value, "continue", "abort");
  } else if (name == "enforce-sequences") {
    checks_sequences = parse_choice(name, value, "yes", "no");
  } else if (list == pattern_lists.end()) {
    throw Error("unknown setting {}; the settings are include-file, exclude-file, "
                "include-function, exclude-function, system-header, loops, depth, max-elements, "
                "enforce, enforce-sequences and on-violation",
                quote(name));
  } else if (value.empty()) {
    throw Error("{} takes a pattern, as in {}=PATTERN", name, name);
  } else {
    (this->*list->second).emplace_back(value);
  }
}

bool Settings::selects_file(const std::string& path) const {
  return (include_files.empty() || matches_path(include_files, path) ||
          matches_path(system_headers, path)) &&
         !matches_path(exclude_files, path);
}

bool Settings::selects_function(const std::string& name) const {
  return (include_functions.empty() || matches_name(include_functions, name)) &&
         !matches_name(exclude_functions, name);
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
  const std::string text = read_text_file(path);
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
      Settings().apply(setting);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), number, error.what());
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

} // namespace tacit
