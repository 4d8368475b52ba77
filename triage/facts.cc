#include "triage/facts.h"

#include "base/text.h"

#include <algorithm>
#include <bit>

namespace tacit::triage {

using namespace analysis;
using namespace base;
using namespace trace;

namespace {

/// Of a level that was clamped to ±2.
std::string roughly(Level level) {
  return level == 2 ? "above 1" : level == -2 ? "below -1" : in_words(level);
}

Level rough(Level level) {
  return level == no_value ? level : std::clamp(level, -2, 2);
}

class FactLister {
public:
  FactLister(const Point& point, const Block& block, const TakeFact& take)
      : point_(point), block_(block), take_(take), readings_(readings_of(point)),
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
    const Level level = own.level(block_, row_);
    tell(Asked::level, own.hash, level, [&] { return own.has(level, in_words(level)); });
    if (const Level change = own.change(block_, row_); change != no_value) {
      tell(Asked::change, own.hash, change, [&] { return own.changes(change, in_words(change)); });
    }
    if (const Column& column = block_.columns[own.column];
        own.variable().shape == Shape::text && column.presence[row_] == Presence::present) {
      const std::span<const int64_t> text = column.sequence(row_);
      for (size_t i = 0; i <= text.size(); ++i) {
        const std::array pair{i == 0 ? '\0' : class_of(text[i - 1]),
                              i == text.size() ? '\0' : class_of(text[i])};
        tell(Asked::text, own.hash, std::bit_cast<uint16_t>(pair),
             [&] { return own.has_pair(pair[0], pair[1]); });
      }
    }
  }

  void list_pair(const Reading& own, const Reading& other) {
    const uint64_t subject = mix_hash(own.hash, other.hash);
    if (const Level gap = rough(own.minus(other.column, block_, row_));
        gap != no_value && !own.is(Kind::real) && !other.is(Kind::real) &&
        own.is_counted() == other.is_counted()) {
      tell(Asked::difference, subject, gap, [&] {
        return own.is_counted()
                   ? fmt::format("{} minus {} is {}", own.name(), other.name(), roughly(gap))
                   : fmt::format("{} {} {}", own.name(), gap == 0 ? "==" : "!=", other.name());
      });
    }
    if (other.is_given) {
      const Level change = rough(own.change(block_, row_));
      const Level result = change != no_value ? change : rough(own.level(block_, row_));
      const Level given = rough(other.level(block_, row_));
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
