#include "triage/facts.h"

#include "base/text.h"
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"

#include <algorithm>
#include <bit>

namespace tacit::triage {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_terms = 40;

/// Of a number. Small ones have a level each, and larger ones share it with those of as many bits.
using Level = int;
constexpr Level greatest_exact = 4;
constexpr Level no_value = 1000;

Level level_of(int64_t value) {
  const uint64_t size = value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  const auto level =
      static_cast<Level>(size <= greatest_exact ? size : greatest_exact + std::bit_width(size));
  return value < 0 ? -level : level;
}

std::string in_words(Level level) {
  if (level == no_value || std::abs(level) <= greatest_exact) {
    return level == no_value ? "missing" : std::to_string(level);
  }
  const uint64_t least = uint64_t{1} << static_cast<unsigned>(std::abs(level) - greatest_exact - 1);
  return fmt::format("from {0}{1} to {0}{2}", level < 0 ? "-" : "",
                     std::max<uint64_t>(least, greatest_exact + 1), 2 * least - 1);
}

/// Of a level that was clamped to ±2.
std::string roughly(Level level) {
  return level == 2 ? "above 1" : level == -2 ? "below -1" : in_words(level);
}

Level rough(Level level) {
  return level == no_value ? level : std::clamp(level, -2, 2);
}

char class_of(int64_t c) {
  return c >= '1' && c <= '9'   ? '1'
         : c >= 'a' && c <= 'z' ? 'a'
         : c >= 'A' && c <= 'Z' ? 'A'
         : c < 0 || c > '~'     ? '?'
                                : static_cast<char>(c);
}

/// A variable, or a sequence's size.
struct Reading {
  const Variable* variable;
  const Column* column;
  const Column* before; ///< its value on entry, if it may have changed
  std::string name;
  uint64_t hash;
  bool is_given; ///< an input, at a later point

  [[nodiscard]] bool is(Kind kind) const {
    return !variable->is_sequence() && variable->kind == kind;
  }
  [[nodiscard]] bool is_counted() const { return !is(Kind::pointer) && !is(Kind::real); }

  [[nodiscard]] Level level(size_t row) const {
    const int64_t value = column->values[row];
    const auto real = std::bit_cast<double>(value);
    return !column->has_size(row) ? no_value
           : is(Kind::pointer)    ? static_cast<Level>(value != 0)
           : is(Kind::real)       ? static_cast<Level>(real > 0) - static_cast<Level>(real < 0)
                                  : level_of(value);
  }

  /// Of a pointer or a real number, only whether they differ.
  [[nodiscard]] Level minus(const Column& other, size_t row) const {
    const auto difference = static_cast<int64_t>(static_cast<uint64_t>(column->values[row]) -
                                                 static_cast<uint64_t>(other.values[row]));
    return !column->has_size(row) || !other.has_size(row) ? no_value
           : is_counted()                                 ? level_of(difference)
                                                          : static_cast<Level>(difference != 0);
  }

  [[nodiscard]] std::string has(Level level, const std::string& words) const {
    return level == no_value || is_counted() ? fmt::format("{} is {}", name, words)
           : is(Kind::pointer) ? fmt::format("{} {} NULL", name, level == 0 ? "==" : "!=")
                               : fmt::format("{} {} 0", name,
                                             level == 0  ? "=="
                                             : level < 0 ? "<"
                                                         : ">");
  }

  [[nodiscard]] std::string changes(Level level, const std::string& words) const {
    return level == 0     ? name + " stays"
           : is_counted() ? fmt::format("the change of {} is {}", name, words)
                          : name + " changes";
  }
};

std::vector<Reading> readings_of(const Point& point, const Block& block) {
  std::vector<Reading> readings;
  for (size_t i = 0; i < point.variables.size() && readings.size() < max_terms; ++i) {
    if (const Variable& variable = point.variables[i]; !variable.hidden && !variable.is_spare) {
      const std::string name = print(variable_at(point, i));
      const std::optional<size_t> before = point.find(variable.path, /*original=*/true);
      readings.push_back(
          {&variable, &block.columns[i], before && *before != i ? &block.columns[*before] : nullptr,
           variable.is_sequence() ? "the size of " + name : name, hash_text(name),
           point.kind != PointKind::entry && (variable.original || variable.by_value)});
    }
  }
  return readings;
}

class FactLister {
public:
  FactLister(const Point& point, const Block& block, const TakeFact& take)
      : point_(point), block_(block), take_(take), readings_(readings_of(point, block)),
        hash_(hash_text(point.owner + point.label, static_cast<uint64_t>(point.kind))) {}

  void list(size_t row) {
    row_ = row;
    for (const Reading& own : readings_) {
      if (own.is_given) {
        continue;
      }
      list_alone(own);
      for (const Reading& other : readings_) {
        if (other.is_given || &other > &own) {
          list_pair(own, other);
        }
      }
    }
  }

private:
  enum class Asked : uint8_t { level, change, text, difference, together };

  /// What depends on the way that the function took is asked for each return statement.
  template <typename Describe>
  void tell(Asked asked, uint64_t subject, uint64_t answer, const Describe& describe) {
    const size_t site = block_.events[row_].site;
    const bool is_by_site = is_among(asked, {Asked::change, Asked::difference}) &&
                            site < point_.sites.size() && point_.sites.size() > 1;
    const uint64_t question = mix_hash(mix_hash(hash_ + static_cast<uint64_t>(asked), subject),
                                       is_by_site ? site + 1 : 0);
    const auto with_site = [&] {
      return describe() + (is_by_site ? " after " + point_.sites[site].text : "");
    };
    take_({question, mix_hash(question, answer)}, row_, std::cref(with_site));
  }

  void list_alone(const Reading& own) {
    const Level level = own.level(row_);
    tell(Asked::level, own.hash, level, [&] { return own.has(level, in_words(level)); });
    if (const Level change = own.before == nullptr ? no_value : own.minus(*own.before, row_);
        change != no_value) {
      tell(Asked::change, own.hash, change, [&] { return own.changes(change, in_words(change)); });
    }
    if (own.variable->shape == Shape::text && own.column->presence[row_] == Presence::present) {
      const std::span<const int64_t> text = own.column->sequence(row_);
      for (size_t i = 0; i <= text.size(); ++i) {
        const std::array pair{i == 0 ? '\0' : class_of(text[i - 1]),
                              i == text.size() ? '\0' : class_of(text[i])};
        tell(Asked::text, own.hash, std::bit_cast<uint16_t>(pair), [&] {
          std::string shown(pair.begin(), pair.end());
          std::erase(shown, '\0');
          return fmt::format("{} {} like {}", own.variable->path.text(),
                             text.empty()       ? "is"
                             : i == 0           ? "begins"
                             : i == text.size() ? "ends"
                                                : "has a part",
                             quote(shown));
        });
      }
    }
  }

  void list_pair(const Reading& own, const Reading& other) {
    const uint64_t subject = mix_hash(own.hash, other.hash);
    if (const Level gap = rough(own.minus(*other.column, row_));
        gap != no_value && !own.is(Kind::real) && !other.is(Kind::real) &&
        own.is_counted() == other.is_counted()) {
      tell(Asked::difference, subject, gap, [&] {
        return own.is_counted()
                   ? fmt::format("{} minus {} is {}", own.name, other.name, roughly(gap))
                   : fmt::format("{} {} {}", own.name, gap == 0 ? "==" : "!=", other.name);
      });
    }
    if (other.is_given) {
      const Level change = own.before == nullptr ? no_value : rough(own.minus(*own.before, row_));
      const Level result = change != no_value ? change : rough(own.level(row_));
      const Level given = rough(other.level(row_));
      tell(Asked::together, subject, mix_hash(mix_hash(result, given), change == no_value ? 1 : 2),
           [&] {
             return fmt::format("{} where {}",
                                change != no_value ? own.changes(result, roughly(result))
                                                   : own.has(result, roughly(result)),
                                other.has(given, roughly(given)));
           });
    }
  }

  const Point& point_;
  const Block& block_;
  const TakeFact& take_;
  std::vector<Reading> readings_;
  uint64_t hash_;
  size_t row_ = 0;
};

} // namespace

void list_facts(const Point& point, const Block& block, const TakeFact& take) {
  FactLister lister(point, block, take);
  for (size_t row = 0; row < block.rows(); ++row) {
    lister.list(row);
  }
}

} // namespace tacit::triage
