#include "analysis/readings.h"

#include "base/text.h"
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"

#include <algorithm>
#include <bit>

namespace tacit::analysis {

using namespace trace;

namespace {

constexpr size_t max_readings = 40;

Level level_of(int64_t value) {
  const uint64_t size = value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  const auto level =
      static_cast<Level>(size <= greatest_exact ? size : greatest_exact + std::bit_width(size));
  return value < 0 ? -level : level;
}

} // namespace

std::string in_words(Level level) {
  if (level == no_value || std::abs(level) <= greatest_exact) {
    return level == no_value ? "missing" : std::to_string(level);
  }
  const uint64_t least = uint64_t{1} << static_cast<unsigned>(std::abs(level) - greatest_exact - 1);
  return fmt::format("from {0}{1} to {0}{2}", level < 0 ? "-" : "",
                     std::max<uint64_t>(least, greatest_exact + 1), 2 * least - 1);
}

char class_of(int64_t character) {
  return character >= '1' && character <= '9'   ? '1'
         : character >= 'a' && character <= 'z' ? 'a'
         : character >= 'A' && character <= 'Z' ? 'A'
         : character < 0 || character > '~'     ? '?'
                                                : static_cast<char>(character);
}

Level Reading::level(const Block& block, size_t row) const {
  const Column& own = block.columns[column];
  const int64_t value = own.values[row];
  const auto real = std::bit_cast<double>(value);
  return !own.has_size(row)  ? no_value
         : is(Kind::pointer) ? static_cast<Level>(value != 0)
         : is(Kind::real)    ? static_cast<Level>(real > 0) - static_cast<Level>(real < 0)
                             : level_of(value);
}

Level Reading::minus(size_t other, const Block& block, size_t row) const {
  const Column& own = block.columns[column];
  const Column& less = block.columns[other];
  const auto difference = static_cast<int64_t>(static_cast<uint64_t>(own.values[row]) -
                                               static_cast<uint64_t>(less.values[row]));
  return !own.has_size(row) || !less.has_size(row) ? no_value
         : is_counted()                            ? level_of(difference)
                                                   : static_cast<Level>(difference != 0);
}

std::string Reading::name() const {
  return (variable().is_sequence() ? "the size of " : "") +
         print(spec::variable_at(*point, column));
}

std::string Reading::has(Level level, const std::string& words) const {
  if (level == no_value || is_counted()) {
    return fmt::format("{} is {}", name(), words);
  }
  if (is(Kind::pointer)) {
    return name() + (level == 0 ? " == NULL" : " != NULL");
  }
  return name() + (level == 0 ? " == 0" : level < 0 ? " < 0" : " > 0");
}

std::string Reading::changes(Level level, const std::string& words) const {
  return level == 0     ? name() + " stays"
         : is_counted() ? fmt::format("the change of {} is {}", name(), words)
                        : name() + " changes";
}

std::string Reading::has_pair(char first, char second) const {
  std::string shown{first, second};
  std::erase(shown, '\0');
  const std::string_view verb = shown.empty()    ? "is"
                                : first == '\0'  ? "begins"
                                : second == '\0' ? "ends"
                                                 : "has a part";
  return fmt::format("{} {} like {}", variable().path.text(), verb, base::quote(shown));
}

std::vector<Reading> readings_of(const Point& point) {
  std::vector<Reading> readings;
  for (size_t i = 0; i < point.variables.size() && readings.size() < max_readings; ++i) {
    if (const Variable& variable = point.variables[i]; !variable.hidden && !variable.is_spare) {
      const bool may_change =
          point.kind != PointKind::entry && !variable.original && !variable.by_value;
      readings.push_back({&point, i,
                          may_change ? point.find(variable.path, /*original=*/true) : std::nullopt,
                          base::hash_text(variable.path.text(), variable.original ? 1 : 0),
                          point.kind != PointKind::entry && !may_change});
    }
  }
  return readings;
}

} // namespace tacit::analysis
