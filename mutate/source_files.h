// The source that mutants edit, as it is now.
#pragma once

#include "mutate/mutant_coverage.h"

#include <map>

namespace tacit::mutate {

class SourceFiles {
public:
  /// Empty if the file has gone.
  const std::string& text_of(const std::string& path) { return file_at(path).text; }
  /// Whether the file still has the text that the mutant replaces, in its place.
  bool has_original(const Mutant& mutant);
  /// Whether one of its lines has the comment `tacit: no mutants`, or follows it.
  bool is_exempt(const Mutant& mutant);
  /// The mutant's lines before and after the edit. Without the source, just the replaced text.
  std::pair<std::string, std::string> before_and_after(const Mutant& mutant);
  /// Converts a column from bytes to UTF-16 code units, which is how JavaScript counts.
  uint64_t column_in_characters(const std::string& path, Position position);

private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };
  const File& file_at(const std::string& path);
  /// Empty if there is no such line.
  std::string_view line_at(const std::string& path, uint64_t number);

  std::map<std::string, File> files_;
};

} // namespace tacit::mutate
