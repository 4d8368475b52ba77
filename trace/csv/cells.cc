#include "trace/csv/cells.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "trace/model/schema.h"

#include <boost/spirit/home/x3.hpp>

#include <algorithm>
#include <optional>

namespace tacit::trace {

using namespace base;

namespace {

constexpr Limit table_cells_limit{50'000'000, "cells in a table"};

struct Split {
  std::vector<CsvRow> rows;
  size_t unclosed_quote = 0; ///< its line
};

/// One cell as it was written. Text may follow the closing quote, as in `"5" inch`.
struct WrittenCell {
  std::optional<std::string> quoted;
  std::string_view unquoted;
  size_t line_breaks = 0; ///< between the quotes
  bool ends_row = false;
};

/// Takes a cell and its separator from the front of `text`. Nothing if a quote is never closed.
std::optional<WrittenCell> take_cell(std::string_view& text, char separator) {
  namespace x3 = boost::spirit::x3;
  const auto opening = x3::omit[*(x3::char_(" \t\r") - separator)] >> '"';
  const auto inside = *(("\"\"" >> x3::attr('"')) | ~x3::char_('"'));
  WrittenCell cell;
  const char* at = text.begin();
  if (x3::parse(at, text.end(), opening)) {
    if (!x3::parse(at, text.end(), inside >> '"', cell.quoted.emplace())) {
      return std::nullopt;
    }
    cell.line_breaks = std::ranges::count(*cell.quoted, '\n');
  }
  const char* const begin = at;
  x3::parse(at, text.end(), *(x3::char_ - separator - '\n'));
  cell.unquoted = {begin, at};
  cell.ends_row = at == text.end() || *at == '\n';
  text = at == text.end() ? std::string_view() : std::string_view(at + 1, text.end());
  return cell;
}

std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (cell = trim(cell); cell.starts_with(no_break_space) || cell.ends_with(no_break_space);) {
    cell = trim(cell.substr(cell.starts_with(no_break_space) ? 2 : 0, cell.size() - 2));
  }
  return cell;
}

Split split_rows(std::string_view text, char separator, bool keeps_blanks = false) {
  Split result;
  CsvRow row{.line = 1};
  for (size_t line = 1; !text.empty() || !row.cells.empty();) {
    const std::optional<WrittenCell> written = take_cell(text, separator);
    if (!written) {
      result.unclosed_quote = line;
      break;
    }
    line += written->line_breaks;
    const std::string cell = written->quoted.value_or("").append(written->unquoted);
    if (written->quoted && trim(written->unquoted).empty()) {
      row.verbatim[row.cells.size()] = *written->quoted;
    } else if (keeps_blanks && trim_cell(cell) != cell) {
      row.verbatim[row.cells.size()] = cell;
    }
    row.cells.emplace_back(trim_cell(cell));
    if (written->ends_row) {
      if (std::ranges::any_of(row.cells, [](const std::string& each) { return !each.empty(); })) {
        result.rows.push_back(std::move(row));
      }
      row = {.line = ++line};
    }
  }
  return result;
}

size_t filled(const CsvRow& row) {
  return row.cells.size() - static_cast<size_t>(std::ranges::count(row.cells, ""));
}

bool looks_like_number(const std::string& cell) {
  return cell.find_first_of("0123456789") != std::string::npos &&
         cell.find_first_not_of("0123456789+-.,eE") == std::string::npos;
}

size_t usual_width(const std::vector<CsvRow>& rows) {
  std::map<size_t, size_t> counts;
  for (const CsvRow& row : rows) {
    ++counts[row.cells.size()];
  }
  return std::ranges::max_element(
             counts, {}, [](const auto& each) { return std::pair(each.second, each.first); })
      ->first;
}

/// The first row that names most columns. Rows above it are titles.
size_t find_header(const std::vector<CsvRow>& rows) {
  constexpr size_t max_titles = 12;
  const size_t usual = usual_width(rows);
  size_t widest = 0;
  for (size_t i = 0; i < std::min(rows.size(), 2 * max_titles); ++i) {
    widest = std::max(widest, std::min(filled(rows[i]), usual));
  }
  for (size_t i = 0; i < std::min(rows.size(), max_titles); ++i) {
    const bool is_title = widest == 1 && i + 2 < rows.size() &&
                          !looks_like_number(rows[i + 1].cells[0]) &&
                          looks_like_number(rows[i + 2].cells[0]);
    // "# of items" may name a column, but not if other names follow.
    const bool is_comment = rows[i].cells[0].starts_with("# ") && i + 1 < rows.size() &&
                            (rows[i].cells.size() != usual ||
                             std::ranges::none_of(rows[i + 1].cells, looks_like_number));
    if (2 * filled(rows[i]) > widest && rows[i].cells.size() >= widest && !is_title &&
        !is_comment) {
      return i;
    }
  }
  return 0;
}

/// Counts before anything is stored. Short rows count too, since they are filled up.
void require_within_limits(std::string_view text, char separator, const std::string& path) {
  size_t line = 1;
  size_t rows = 1;
  size_t cells = 0;
  size_t widest = 1;
  for (std::optional<WrittenCell> cell; !text.empty() && (cell = take_cell(text, separator));) {
    widest = std::max(widest, ++cells);
    if (widest > variables_limit.most || rows * widest > table_cells_limit.most) {
      const std::string place = fmt::format("{}:{}", path, line);
      variables_limit.require(widest, place);
      table_cells_limit.require(rows * widest, place);
    }
    line += cell->line_breaks;
    if (cell->ends_row) {
      const bool is_empty_line = cells == 1 && !cell->quoted && cell->unquoted.empty();
      rows += is_empty_line ? 0 : 1;
      cells = 0;
      ++line;
    }
  }
}

constexpr size_t sample_bytes = size_t{1} << 16U;

/// Whether it begins as RFC 4180 has it, with several cells in each row, and always as many.
bool is_standard(std::string_view text) {
  std::vector<CsvRow> rows = split_rows(text.substr(0, sample_bytes), ',').rows;
  if (text.size() > sample_bytes && rows.size() > 1) {
    rows.pop_back();
  }
  return !rows.empty() && std::ranges::all_of(rows, [&](const CsvRow& row) {
    return row.cells.size() > 1 && row.cells.size() == rows[0].cells.size();
  });
}

/// A separator that splits the header and most rows alike. Commas come last: they may be decimal.
char choose_separator(std::string_view text) {
  const auto has_comma = [](const std::string& cell) {
    return cell.find(',') != std::string::npos;
  };
  char fallback = ';';
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<CsvRow> rows = split_rows(text.substr(0, sample_bytes), separator).rows;
    if (rows.empty()) {
      continue;
    }
    const CsvRow& header = rows[find_header(rows)];
    const bool has_names = !std::ranges::all_of(header.cells, looks_like_number);
    if (usual_width(rows) > 1 && header.cells.size() > 1 && (has_names || &header == rows.data()) &&
        (separator == ',' || &header == rows.data() ||
         std::ranges::none_of(header.cells, has_comma))) {
      return separator;
    }
    fallback = rows[0].cells.size() > 1 ? separator : fallback;
  }
  return fallback;
}

} // namespace

Csv split_csv(std::string_view text, const std::string& path) {
  if (const size_t at = text.find('\0'); at != std::string_view::npos) {
    throw Error("{}: byte {}: this is not a text file", path, at);
  }
  const bool names_separator = text.starts_with("sep=") && text.size() > 5 && text[5] == '\n';
  const bool is_rfc = !names_separator && !path.ends_with(".tsv") && is_standard(text);
  Csv csv{.separator = names_separator ? text[4] : is_rfc ? ',' : choose_separator(text)};
  // Blanks belong to a cell, unless the header shows that they only line the columns up.
  const std::string_view top = text.substr(0, text.find('\n'));
  const bool keeps_blanks = is_rfc && top == trim(top) &&
                            top.find(", ") == std::string_view::npos &&
                            top.find(" ,") == std::string_view::npos;
  require_within_limits(text, csv.separator, path);
  auto [rows, unclosed_quote] =
      split_rows(text.substr(names_separator ? 5 : 0), csv.separator, keeps_blanks);
  if (unclosed_quote != 0) {
    throw Error("{}:{}: a quote opens here and is never closed", path, unclosed_quote);
  }
  if (rows.empty()) {
    throw Error("{}:1: the table is empty", path);
  }
  const size_t header = find_header(rows);
  csv.header = rows[header];
  if (std::ranges::all_of(csv.header.cells, [](const std::string& cell) {
        return cell.empty() || looks_like_number(cell);
      })) {
    throw Error("{}:{}: expected a header that names the columns, but found numbers", path,
                csv.header.line);
  }
  const size_t width = csv.header.cells.size();
  for (size_t i = header + 1; i < rows.size(); ++i) {
    std::vector<std::string>& cells = rows[i].cells;
    if (width > 1 && cells.size() == 1 && cells[0].starts_with("# ")) {
      continue;
    }
    while (cells.size() > width && cells.back().empty()) {
      cells.pop_back();
    }
    if (cells.size() > width ||
        (cells.size() < width && i + 1 == rows.size() && !text.ends_with('\n'))) {
      throw Error("{}:{}: this row has {}, but the header on line {} has {}; {}", path,
                  rows[i].line, count_of(cells.size(), "cell"), csv.header.line, width,
                  cells.size() < width ? "is the file truncated?"
                                       : "a cell that holds the separator needs quotes");
    }
    cells.resize(width);
    if (cells != csv.header.cells) {
      csv.rows.push_back(std::move(rows[i]));
    }
  }
  if (csv.rows.empty()) {
    throw Error("{}:{}: the table has a header and no rows", path, csv.header.line);
  }
  return csv;
}

} // namespace tacit::trace
