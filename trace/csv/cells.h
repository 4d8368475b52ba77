// Splits a CSV or TSV file, as a spreadsheet saves it, into a header and rows of cells.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tacit::trace {

struct CsvRow {
  size_t line = 0;
  std::vector<std::string> cells; ///< without quotes or surrounding blanks
  /// The cells that quotes or blanks mark as text, as they were written, by their column.
  std::map<size_t, std::string> verbatim;
};

struct Csv {
  char separator = ',';
  CsvRow header;
  std::vector<CsvRow> rows; ///< each as wide as the header, and none empty
  std::set<size_t> arrays;  ///< the columns whose cells are declared to be like `[1, 2]`
};

/// `path` is for messages.
Csv split_csv(std::string_view text, const std::string& path);

} // namespace tacit::trace
