#include "trace/csv/dig.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/model/schema.h"

#include <algorithm>
#include <set>

namespace tacit::trace {

using namespace base;

namespace {

std::vector<std::string_view> cells_of(std::string_view line) {
  line = trim(line);
  if (line.empty() || line.starts_with('#')) {
    return {};
  }
  std::vector<std::string_view> cells = split(line.substr(0, line.find_last_not_of(';') + 1), ';');
  std::ranges::transform(cells, cells.begin(), trim);
  return cells;
}

constexpr std::string_view array_type = "array";

/// `I` of `I x`.
std::string_view type_of(std::string_view declaration) {
  return declaration.substr(0, declaration.find(' '));
}

bool is_header(const std::vector<std::string_view>& cells) {
  return cells.size() > 1 && std::all_of(cells.begin() + 1, cells.end(), [](std::string_view each) {
           return (is_one_of(type_of(each), "I D F") || type_of(each) == array_type) &&
                  each != type_of(each);
         });
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

} // namespace

bool is_dig_trace(std::string_view text) {
  std::set<std::string_view> locations;
  while (!text.empty()) {
    const std::vector<std::string_view> cells = cells_of(take_line(text));
    if (is_header(cells)) {
      locations.insert(cells[0]);
    } else if (!cells.empty()) {
      return locations.contains(cells[0]);
    }
  }
  return false;
}

std::map<std::string, Csv> split_dig_trace(std::string_view text, const std::string& path) {
  std::map<std::string, Csv> tables;
  for (size_t line = 1; !text.empty(); ++line) {
    const std::vector<std::string_view> cells = cells_of(take_line(text));
    if (cells.empty()) {
      continue;
    }
    variables_limit.require(cells.size() - 1, fmt::format("{}:{}", path, line));
    Csv& table = tables[std::string(cells[0])];
    const bool declares = is_header(cells);
    CsvRow row{.line = line};
    for (size_t i = 1; i < cells.size(); ++i) {
      row.cells.emplace_back(trim(cells[i].substr(declares ? type_of(cells[i]).size() : 0)));
      if (declares && type_of(cells[i]) == array_type) {
        table.arrays.insert(i - 1);
      }
    }
    if (declares && (table.header.cells.empty() || table.header.cells == row.cells)) {
      table.header = std::move(row);
    } else if (table.header.cells.empty()) {
      throw Error("{}:{}: the location {} has no header above this row", path, line,
                  quote(cells[0]));
    } else if (declares || row.cells.size() != table.header.cells.size()) {
      throw Error("{}:{}: this row does not fit the {} of the header on line {}", path, line,
                  count_of(table.header.cells.size(), "variable"), table.header.line);
    } else {
      table.rows.push_back(std::move(row));
    }
  }
  return tables;
}

} // namespace tacit::trace
