#include "compare/report/secrets.h"

#include "base/text.h"
#include "trace/model/redaction.h"

#include <fstream>

namespace tacit::compare {

using namespace base;

namespace {

constexpr size_t max_bytes_of_a_file = size_t{1} << 16U;
constexpr size_t max_bytes_in_all = size_t{4} << 20U;

/// The smallest files come first, since a key is small.
trace::Redactor redactor_for(const std::set<std::filesystem::path>& files) {
  std::multimap<uintmax_t, std::filesystem::path> by_size;
  for (std::error_code ignored; const std::filesystem::path& file : files) {
    by_size.emplace(std::filesystem::file_size(file, ignored), file);
  }
  trace::Redactor redactor;
  for (size_t total = 0; const auto& [size, file] : by_size) {
    std::string text(std::min(max_bytes_of_a_file, max_bytes_in_all - total), '\0');
    text.resize(std::ifstream(file).read(text.data(), std::ssize(text)).gcount());
    total += text.size();
    if (!text.empty()) {
      redactor.add(trace::Excerpt{file, std::move(text)});
    }
  }
  return redactor;
}

class SecretHider {
public:
  explicit SecretHider(const Report& report)
      : redactor_(redactor_for(report.outside_files)), hides_output_(report.excludes_variables) {}

  void hide(Example& example) const {
    for (Change& change : example.changes) {
      const bool is_output =
          change.name.find("output") != std::string::npos || change.name.starts_with("file ");
      for (std::string* value : {&change.now, &change.was}) {
        *value = hides_output_ && is_output ? "<text that may hold an excluded variable>"
                                            : hidden(*value);
      }
    }
    for (auto& [name, value] : example.inputs) {
      value = hidden(value);
    }
  }

  /// A command's words, or the lines of a log, are hidden one by one.
  void hide_parts(std::string& text, char separator) const {
    std::vector<std::string> parts;
    for (const std::string_view part : split(text, separator)) {
      parts.push_back(redactor_.redact(std::string(part), part));
    }
    text = join(parts, std::string{separator});
  }

private:
  [[nodiscard]] std::string hidden(const std::string& value) const {
    const size_t begin = value.find('"') + 1;
    return begin == 0 ? value
                      : redactor_.redact(
                            value, std::string_view(value).substr(begin, value.rfind('"') - begin));
  }

  trace::Redactor redactor_;
  bool hides_output_;
};

} // namespace

std::function<bool(std::string_view)> secret_finder(const std::set<std::filesystem::path>& files) {
  return [redactor = redactor_for(files)](std::string_view text) {
    return !redactor.redact("", text).empty();
  };
}

void hide_secrets(Report& report) {
  const SecretHider hider(report);
  Comparison& found = report.comparison;
  const auto hide_titles = [&](std::vector<std::string>& titles) {
    std::ranges::for_each(titles, [&](std::string& title) { hider.hide_parts(title, ' '); });
  };
  for (Finding& finding : found.findings) {
    hider.hide(finding.cause);
    if (finding.effect) {
      hider.hide(*finding.effect);
    }
    hide_titles(finding.runs);
    hider.hide_parts(finding.ending, ' ');
  }
  hide_titles(found.new_runs);
  hide_titles(found.removed_runs);
  hide_titles(report.notes);
  hider.hide_parts(report.command_failure, ' ');
  if (const size_t log = report.error.find("\n  "); log != std::string::npos) {
    std::string lines = report.error.substr(log);
    hider.hide_parts(lines, '\n');
    report.error = report.error.substr(0, log) + lines;
  }
}

} // namespace tacit::compare
