#include "mutate/source_files.h"

#include "base/text.h"

namespace tacit::mutate {

using namespace base;

namespace {

enum class Exemption : uint8_t { none, own_line, next_line };

/// A comment that begins its line applies to the next line.
Exemption exemption_in(std::string_view line) {
  const size_t at = line.find("tacit: no mutants");
  const std::string_view before = at == std::string_view::npos ? "" : trim(line.substr(0, at));
  if (!before.ends_with("//") && !before.ends_with("/*")) {
    return Exemption::none;
  }
  const size_t end = before.ends_with("/*") ? line.find("*/", at) : std::string_view::npos;
  const std::string_view after = end == std::string_view::npos ? "" : trim(line.substr(end + 2));
  const bool is_alone =
      before.find_first_not_of("/*") == std::string_view::npos && (after.empty() || after == "\\");
  return is_alone ? Exemption::next_line : Exemption::own_line;
}

} // namespace

const SourceFiles::File& SourceFiles::file_at(const std::string& path) {
  const auto [found, is_new] = files_.try_emplace(path);
  File& file = found->second;
  if (std::error_code ignored; is_new && std::filesystem::is_regular_file(path, ignored)) {
    file.text = read_file(path);
    file.lines = split(file.text, '\n');
  }
  return file;
}

std::string_view SourceFiles::line_at(const std::string& path, uint64_t number) {
  const File& file = file_at(path);
  return number >= 1 && number <= file.lines.size() ? file.lines[number - 1] : "";
}

bool SourceFiles::has_original(const Mutant& mutant) {
  const std::string_view line = line_at(mutant.file, mutant.start.line);
  if (mutant.original.empty() || mutant.start.column < 1 || mutant.start.column > line.size()) {
    return false;
  }
  const std::string_view text = text_of(mutant.file);
  return text.substr(static_cast<size_t>(line.data() - text.data()) + mutant.start.column - 1)
      .starts_with(mutant.original);
}

bool SourceFiles::is_exempt(const Mutant& mutant) {
  for (uint64_t line = mutant.start.line; line <= mutant.end().line; ++line) {
    if (exemption_in(line_at(mutant.file, line)) == Exemption::own_line) {
      return true;
    }
  }
  return exemption_in(line_at(mutant.file, mutant.start.line - 1)) == Exemption::next_line;
}

std::pair<std::string, std::string> SourceFiles::before_and_after(const Mutant& mutant) {
  if (!has_original(mutant)) {
    return {mutant.original, mutant.replacement};
  }
  const Position end = mutant.end();
  const std::string head(
      line_at(mutant.file, mutant.start.line).substr(0, mutant.start.column - 1));
  const std::string tail(line_at(mutant.file, end.line).substr(end.column - 1));
  return {head + mutant.original + tail, head + mutant.replacement + tail};
}

uint64_t SourceFiles::column_in_characters(const std::string& path, Position position) {
  constexpr unsigned first_continuation = 0x80;
  constexpr unsigned first_start = 0xC0;
  constexpr unsigned first_start_of_four = 0xF0; // a surrogate pair
  uint64_t column = position.column;
  for (const char c : line_at(path, position.line).substr(0, position.column - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    column -= byte >= first_continuation && byte < first_start ? 1 : 0;
    column += byte >= first_start_of_four ? 1 : 0;
  }
  return column;
}

} // namespace tacit::mutate
