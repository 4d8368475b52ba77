#include "trace/csv/reader.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "trace/csv/cells.h"
#include "trace/csv/dig.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace tacit::trace {

using namespace base;

namespace {

std::string lower(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool is_missing(const std::string& cell) {
  return cell.empty() || is_one_of(cell, "NA N/A n/a #N/A null NULL None -");
}

template <typename T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [end, error] =
      std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// The number in C's notation, if `point` is its decimal mark and the other mark groups thousands.
std::optional<std::string> plain_number(std::string cell, char point) {
  if (cell.starts_with("\u2212")) {
    cell.replace(0, 3, "-");
  }
  const char grouping = point == '.' ? ',' : '.';
  for (const std::string_view space : {" ", "\u00a0", "\u202f", "'"}) { // these only ever group
    for (size_t at = cell.find(space); at != std::string::npos; at = cell.find(space, at + 1)) {
      cell.replace(at, space.size(), 1, grouping);
    }
  }
  const size_t whole_end = std::min(cell.find_first_of(std::string{point, 'e', 'E'}), cell.size());
  const std::vector<std::string_view> groups =
      split(std::string_view(cell).substr(0, whole_end), grouping);
  const std::string_view lead = groups[0].substr(groups[0].starts_with('-') ? 1 : 0);
  const bool grouped_well = !lead.empty() && lead.size() <= 3 && lead[0] != '0' &&
                            std::all_of(groups.begin() + 1, groups.end(),
                                        [](std::string_view each) { return each.size() == 3; });
  if ((groups.size() > 1 && !grouped_well) || cell.find(grouping, whole_end) != std::string::npos) {
    return std::nullopt;
  }
  std::erase(cell, grouping);
  std::ranges::replace(cell, point, '.');
  return parse<double>(cell) ? std::optional(cell) : std::nullopt;
}

/// The table's decimal mark, from the cells that can only be read in one way.
char decimal_mark(const Csv& csv, const std::string& path) {
  std::map<char, std::pair<size_t, std::string>> certain;
  std::optional<std::pair<size_t, std::string>> doubtful;
  for (const CsvRow& row : csv.rows) {
    for (const std::string& cell : row.cells) {
      if (cell.find_first_of(".,") == std::string::npos) {
        continue;
      }
      const bool with_point = plain_number(cell, '.').has_value();
      if (with_point != plain_number(cell, ',').has_value()) {
        certain.try_emplace(with_point ? '.' : ',', row.line, cell);
      } else if (with_point && !doubtful &&
                 (csv.separator == ';' || cell.find(',') != std::string::npos)) {
        doubtful = {row.line, cell};
      }
    }
  }
  // Between commas, a cell such as "1,2" is a list if others have a decimal point.
  if (csv.separator == ',' && certain.contains('.')) {
    return '.';
  }
  if (certain.size() == 2) {
    throw Error("{}:{}: {} has a decimal comma, but {} on line {} has a decimal point", path,
                certain[','].first, quote(certain[','].second), quote(certain['.'].second),
                certain['.'].first);
  }
  if (certain.empty() && doubtful) {
    throw Error("{}:{}: the mark in {} may be decimal or may group thousands; save the table "
                "without grouping, "
                "with commas between cells",
                path, doubtful->first, quote(doubtful->second));
  }
  return certain.empty() ? '.' : certain.begin()->first;
}

class ColumnReader {
public:
  ColumnReader(const Csv& csv, size_t index, char point) : csv_(csv), index_(index) {
    for (const CsvRow& row : csv.rows) {
      const std::string& cell = row.cells[index];
      std::optional<std::string> number = is_missing(cell) ? "" : plain_number(cell, point);
      numbers_.push_back(number.value_or(""));
      if (!number) {
        texts_.push_back(&row);
      }
      is_code_ = is_code_ || (row.verbatim.contains(index) && row.verbatim.at(index) == cell &&
                              cell.size() > 1 && cell[0] == '0' &&
                              cell.find_first_not_of("0123456789") == std::string::npos);
    }
  }

  Column read(Variable& variable, const std::string& path) {
    if (is_code_) {
      return read_words(variable, /*may_be_boolean=*/false);
    }
    const auto count =
        std::ranges::count_if(numbers_, [](const std::string& each) { return !each.empty(); });
    if (!texts_.empty() && count > 2 * std::ssize(texts_)) {
      throw Error("{}:{}: the column {} holds numbers, but this row has {}", path, texts_[0]->line,
                  quote(variable.path.text()), quote(texts_[0]->cells[index_]));
    }
    if (!texts_.empty()) {
      return read_words(variable, count == 0);
    }
    if (std::optional<Column> column = read_numbers<int64_t>()) {
      return *column;
    }
    if (std::optional<Column> column = read_numbers<uint64_t>()) {
      variable.is_signed = false;
      return *column;
    }
    variable.kind = Kind::real;
    return read_numbers<double>().value_or(Column());
  }

private:
  template <typename T>
  [[nodiscard]] std::optional<Column> read_numbers() const {
    Column column;
    for (std::string_view number : numbers_) {
      // A spreadsheet may show a whole number as 12.00.
      if (const size_t point = number.find('.');
          point != std::string::npos &&
          number.find_first_not_of('0', point + 1) == std::string::npos) {
        number = point == 0 ? "0" : number.substr(0, point);
      }
      const std::optional<T> value = parse<T>(number);
      if (!value && !number.empty()) {
        return std::nullopt;
      }
      column.add_scalar(value ? std::optional(std::bit_cast<int64_t>(*value)) : std::nullopt);
    }
    return column;
  }

  Column read_words(Variable& variable, bool may_be_boolean) const {
    const bool is_boolean = may_be_boolean && std::ranges::all_of(texts_, [&](const CsvRow* row) {
                              return is_one_of(lower(row->cells[index_]), "true false");
                            });
    variable.kind = is_boolean ? Kind::boolean : Kind::character;
    variable.shape = is_boolean ? Shape::scalar : Shape::text;
    variable.bits = is_boolean ? 1 : 8;
    variable.is_signed = false;
    Column column;
    for (const CsvRow& row : csv_.rows) {
      const std::string& cell = row.cells[index_];
      if (is_boolean) {
        column.add_scalar(is_missing(cell) ? std::nullopt
                                           : std::optional<int64_t>(lower(cell) == "true"));
        continue;
      }
      const std::string& text = row.verbatim.contains(index_) ? row.verbatim.at(index_) : cell;
      column.begin_sequence(text.empty() ? Presence::missing : Presence::present, std::ssize(text));
      for (const char c : text) {
        column.elements.push_back(static_cast<unsigned char>(c));
      }
    }
    return column;
  }

  const Csv& csv_;
  size_t index_;
  std::vector<std::string> numbers_; ///< empty where the cell is not a number
  std::vector<const CsvRow*> texts_;
  bool is_code_ = false; ///< a cell is like "007", in quotes
};

/// Its elements are integers, unless any needs to be a real.
Column read_arrays(const Csv& csv, size_t index, Variable& variable, const std::string& path) {
  Column column;
  std::vector<int64_t> reals;
  for (const CsvRow& row : csv.rows) {
    const std::string_view cell = row.cells[index];
    const auto refusal = [&] {
      return Error("{}:{}: the array {} must be a flat list of numbers, such as [1, 2], and is {}",
                   path, row.line, quote(variable.path.text()), quote(cell));
    };
    if (!cell.starts_with('[') || !cell.ends_with(']')) {
      throw refusal();
    }
    const std::string_view list = trim(cell.substr(1, cell.size() - 2));
    const auto items = list.empty() ? std::vector<std::string_view>() : split(list, ',');
    column.begin_sequence(Presence::present, std::ssize(items));
    for (const std::string_view item : items) {
      const std::optional<int64_t> whole = parse<int64_t>(trim(item));
      const std::optional<double> real = parse<double>(trim(item));
      if (!real) {
        throw refusal();
      }
      variable.kind = whole ? variable.kind : Kind::real;
      column.elements.push_back(whole.value_or(0));
      reals.push_back(real_bits(*real));
    }
  }
  if (variable.kind == Kind::real) {
    column.elements = std::move(reals);
  }
  variable.shape = Shape::sequence;
  variable.path = variable.path.contents();
  return column;
}

/// As in `12 ms`, `$5`, `EUR 7` or `3.5 m2`. A letter just before it makes a name, as in `R2`.
bool is_quantity(std::string_view cell, char mark) {
  constexpr std::string_view digits = "0123456789";
  constexpr size_t max_before = 4;
  constexpr size_t max_after = 12;
  const size_t begin = cell.find_first_of(digits);
  if (begin > max_before ||
      (begin > 0 && std::isalpha(static_cast<unsigned char>(cell[begin - 1])) != 0)) {
    return false;
  }
  const size_t end = cell.find_last_of(digits, cell.find_first_not_of("0123456789.,' ", begin)) + 1;
  const std::string_view unit = cell.substr(end);
  return unit.size() <= max_after && unit.find_first_of(digits) >= unit.size() - 1 &&
         plain_number(std::string(cell.substr(begin, end - begin)), mark);
}

/// One for each column that is read as text only because its numbers have units.
std::vector<std::string> remarks_on_units(const Csv& csv, char mark, const std::string& path) {
  std::vector<std::string> remarks;
  for (size_t i = 0; i < csv.header.cells.size(); ++i) {
    const CsvRow* example = nullptr;
    size_t quantities = 0;
    size_t others = 0;
    for (const CsvRow& row : csv.rows) {
      const std::string& cell = row.cells[i];
      if (!is_missing(cell) && !plain_number(cell, mark)) {
        const bool has_unit = is_quantity(cell, mark);
        ++(has_unit ? quantities : others);
        example = example == nullptr && has_unit ? &row : example;
      }
    }
    if (quantities > 2 * others && lower(csv.header.cells[i]) != "run") {
      remarks.push_back(fmt::format("{}:{}: the column {} was read as text, since cells such as {} "
                                    "have a unit; put the unit in the header to have numbers",
                                    path, example->line, quote(csv.header.cells[i]),
                                    quote(example->cells[i])));
    }
  }
  return remarks;
}

/// Whether the last row holds the sums of the others, and lacks or labels what is no sum.
bool ends_in_totals(const Csv& csv, char mark) {
  constexpr size_t fewest_rows = 4;
  const auto number_in = [&](const std::string& cell) {
    return parse<double>(plain_number(cell, mark).value_or(""));
  };
  size_t sums = 0;
  size_t others = 0;
  for (size_t i = 0; i < csv.header.cells.size() && csv.rows.size() >= fewest_rows; ++i) {
    const std::optional<double> last = number_in(csv.rows.back().cells[i]);
    double sum = 0;
    size_t terms = 0;
    for (size_t row = 0; last && row + 1 < csv.rows.size(); ++row) {
      const double term = number_in(csv.rows[row].cells[i]).value_or(0);
      sum += term;
      terms += term != 0 ? 1 : 0;
    }
    const bool is_sum =
        last && terms > 2 && sum != 0 && std::abs(sum - *last) <= 1e-4 * std::abs(sum);
    sums += is_sum ? 1 : 0;
    others += last && !is_sum ? 1 : 0;
  }
  const bool is_labelled = std::ranges::any_of(csv.rows.back().cells, [](const std::string& cell) {
    return lower(cell).find("total") != std::string::npos || is_one_of(lower(cell), "sum sum:");
  });
  return sums > 0 && (is_labelled || (sums > 1 && others == 0));
}

/// `run_count` is of the file's runs so far.
void deliver_table(const Csv& csv, char mark, const std::string& owner,
                   const std::filesystem::path& path, const Run& file, size_t& run_count,
                   const MakeConsumer& make_consumer) {
  Point point{.kind = PointKind::table, .owner = owner, .file = path.string()};
  Block block;
  std::optional<size_t> run_column;
  for (size_t i = 0; i < csv.header.cells.size(); ++i) {
    const std::string& name = csv.header.cells[i];
    if (point.find(Path::parse(name))) {
      throw Error("{}:{}: two columns are called {}", path.string(), csv.header.line, quote(name));
    }
    if (lower(name) == "run") {
      run_column = i;
    } else if (!name.empty() || std::ranges::any_of(csv.rows, [&](const CsvRow& row) {
                 return !row.cells[i].empty();
               })) {
      Variable& variable = point.variables.emplace_back(
          Variable{.path = Path::parse(name.empty() ? fmt::format("column {}", i + 1) : name),
                   .origin = Origin::local});
      block.columns.push_back(csv.arrays.contains(i)
                                  ? read_arrays(csv, i, variable, path.string())
                                  : ColumnReader(csv, i, mark).read(variable, path.string()));
    }
  }
  std::vector<std::pair<std::string, std::vector<uint32_t>>> runs;
  std::map<std::string, size_t> numbers;
  for (uint32_t row = 0; row < csv.rows.size(); ++row) {
    block.events.push_back({.order = row, .call = csv.rows[row].line});
    const std::string name =
        run_column ? csv.rows[row].cells[*run_column] : std::to_string(csv.rows[row].line);
    const size_t number = numbers.try_emplace(name, runs.size()).first->second;
    runs.resize(numbers.size());
    runs[number].first = name;
    runs[number].second.push_back(row);
  }
  const PointPtr shared = share(std::move(point));
  for (const auto& [name, rows] : runs) {
    const std::unique_ptr<RunConsumer> consumer = make_consumer();
    consumer->add(shared, select_rows(block, rows));
    consumer->finish(
        {.name = file.name + ":" + name, .position = {file.position.first, run_count++}});
  }
}

} // namespace

std::vector<std::string> read_csv(const std::filesystem::path& path, const Run& file,
                                  const MakeConsumer& make_consumer) {
  const std::string text = read_text_file(path);
  size_t run_count = 0;
  if (is_dig_trace(text)) {
    for (const auto& [location, table] : split_dig_trace(text, path.string())) {
      deliver_table(table, '.', location, path, file, run_count, make_consumer);
    }
    return {};
  }
  Csv csv = split_csv(text, path.string());
  const char mark = decimal_mark(csv, path.string());
  std::vector<std::string> remarks = remarks_on_units(csv, mark, path.string());
  if (ends_in_totals(csv, mark)) {
    remarks.push_back(
        fmt::format("{}:{}: this row holds the totals of the others, and was left out",
                    path.string(), csv.rows.back().line));
    csv.rows.pop_back();
  }
  deliver_table(csv, mark, "rows", path, file, run_count, make_consumer);
  return remarks;
}

} // namespace tacit::trace
