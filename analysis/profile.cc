#include "analysis/profile.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/compression.h"
#include "base/files.h"
#include "spec/expr/printer.h"
#include "spec/logic/evaluator.h"

#include <algorithm>

namespace tacit::analysis {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr std::string_view magic = "\x89tacit-profile";
/// The first format has no counts of exits or of facts.
constexpr uint32_t format_version = 2;
constexpr size_t max_quantiles = 21;
/// The most memory that a byte of the file comes to take.
constexpr size_t byte_cost = 16;

std::vector<double> quantiles_of(std::vector<double> values) {
  std::ranges::sort(values);
  std::vector<double> quantiles(std::min(values.size(), max_quantiles));
  for (size_t i = 0; i < quantiles.size(); ++i) {
    quantiles[i] = values[i * (values.size() - 1) / std::max<size_t>(quantiles.size() - 1, 1)];
  }
  return quantiles;
}

Spread read_spread(ByteReader& in) {
  Spread spread{.runs = in.varint()};
  for (uint64_t count = in.varint(); count > 0; --count) {
    spread.least.push_back(in.fixed<double>());
    spread.greatest.push_back(in.fixed<double>());
  }
  for (uint64_t count = in.varint(); count > 0; --count) {
    const auto value = in.fixed<double>();
    spread.values[std::isnan(value) ? 0 : value] = in.varint();
  }
  if (spread.least.empty()) {
    throw Error("a variable has no values");
  }
  return spread;
}

} // namespace

std::vector<double> numbers_of(const Expr& term, const Block& block) {
  const Values values = evaluate(term, block);
  std::vector<double> numbers(values.size());
  for (size_t row = 0; row < numbers.size(); ++row) {
    numbers[row] = values.present[row] == 0      ? NAN
                   : term->type == Type::real    ? std::bit_cast<double>(values.values[row])
                   : term->type == Type::address ? static_cast<double>(values.values[row] != 0)
                   : values.wide.empty()         ? static_cast<double>(values.values[row])
                                                 : static_cast<double>(values.wide[row]);
  }
  return numbers;
}

std::vector<Measure> measures_of(const Point& point) {
  std::vector<Measure> measures;
  const auto term_at = [&](size_t column) {
    const Expr variable = variable_at(point, column);
    return variable->is_sequence ? make(Op::size, {variable}) : variable;
  };
  // The fields of types and the globals are measured at the functions that have them.
  for (size_t column = 0;
       column < point.variables.size() && !is_shared(point.kind) && !spans_calls(point.kind);
       ++column) {
    const Variable& variable = point.variables[column];
    const bool is_known = variable.original || ((variable.by_value || variable.read_only) &&
                                                point.kind != PointKind::entry);
    if (variable.hidden || is_known || variable.kind == Kind::opaque || variable.fixed_size >= 0) {
      continue;
    }
    const Expr term = term_at(column);
    measures.push_back({print(term) + (term->type == Type::address ? " != NULL" : ""), term});
    if (const std::optional<size_t> before = point.find(variable.path, true);
        before && *before != column && term->type != Type::address) {
      const Expr change = make(Op::subtract, {term, term_at(*before)});
      measures.push_back({print(change), change});
    }
  }
  return measures;
}

void Extent::add(double value) {
  if (std::isfinite(value)) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    if (values.size() <= max_values && std::ranges::find(values, value) == values.end()) {
      values.push_back(value);
    }
  }
}

Spread Spread::of(std::span<const Extent> extents) {
  Spread spread{.runs = extents.size()};
  for (const Extent& extent : extents) {
    spread.least.push_back(extent.least);
    spread.greatest.push_back(extent.greatest);
    std::ranges::for_each(extent.values, [&](double value) { ++spread.values[value]; });
  }
  if (spread.values.size() > Extent::max_values) {
    spread.values.clear();
  }
  spread.least = quantiles_of(spread.least);
  spread.greatest = quantiles_of(spread.greatest);
  return spread;
}

std::pair<double, double> Spread::surprise_at(const Extent& extent) const {
  const auto all = static_cast<double>(runs);
  const auto nats = [&](double like_it) { return -std::log((like_it + 1) / (all + 1)); };
  std::pair<double, double> oddest{0, extent.least};
  for (const double value : values.empty() ? std::vector<double>() : extent.values) {
    const auto found = values.find(value);
    oddest = std::max(
        oddest, {nats(found == values.end() ? 0 : static_cast<double>(found->second)), value});
  }
  const double step = all / static_cast<double>(least.size());
  const auto as_low =
      static_cast<double>(std::ranges::upper_bound(least, extent.least) - least.begin());
  const auto as_high =
      static_cast<double>(greatest.end() - std::ranges::lower_bound(greatest, extent.greatest));
  // Beyond the whole range, how far beyond counts too.
  const double width = greatest.back() - least.front() + 1;
  const auto beyond = [&](double distance) {
    return std::min(std::log1p(std::max(distance, 0.0) / width), 3.0);
  };
  return std::max(
      {oddest,
       {nats(as_low * step) + beyond(least.front() - extent.least), extent.least},
       {nats(as_high * step) + beyond(extent.greatest - greatest.back()), extent.greatest}});
}

void Profile::add(const Place& place, Spreads spreads) {
  places.emplace(place.owner, std::pair(place, std::move(spreads)));
}

const std::pair<Place, Spreads>* Profile::find(const Point& point) const {
  for (auto [each, last] = places.equal_range(point.owner); each != last; ++each) {
    if (const Place& place = each->second.first; place.kind == point.kind &&
                                                 place.label == point.label &&
                                                 path_ends_with(point.file, place.file)) {
      return &each->second;
    }
  }
  return nullptr;
}

std::filesystem::path profile_path(const std::string& spec_path) {
  return spec_path + ".profile";
}

std::string print_profile(const Profile& profile) {
  ByteWriter out;
  profile.exits.write(out);
  profile.facts.write(out);
  for (const auto& [owner, entry] : profile.places) {
    out.fixed(entry.first.kind);
    for (const std::string& text : {owner, entry.first.file, entry.first.label}) {
      out.sized(text);
    }
    out.varint(entry.second.size());
    for (const auto& [name, spread] : entry.second) {
      out.sized(name);
      out.varint(spread.runs);
      out.varint(spread.least.size());
      for (size_t i = 0; i < spread.least.size(); ++i) {
        out.fixed(spread.least[i]);
        out.fixed(spread.greatest[i]);
      }
      out.varint(spread.values.size());
      for (const auto& [value, runs] : spread.values) {
        out.fixed(value);
        out.varint(runs);
      }
    }
  }
  ByteWriter file{std::string(magic)};
  file.fixed(format_version);
  return file.bytes + compress(out.bytes);
}

Profile read_profile(const std::filesystem::path& path) {
  const std::string file = read_file(path, summary_file_limit);
  Profile profile;
  try {
    ByteReader head(file);
    const bool has_magic = file.starts_with(magic) && !head.bytes(magic.size()).empty();
    const uint32_t version = has_magic ? head.fixed<uint32_t>() : 0;
    if (version == 0 || version > format_version) {
      throw Error("this is not a profile of format {}", format_version);
    }
    Expansion expansion;
    expansion.read(file.size());
    const std::string bytes = decompress(head.rest(), expansion, byte_cost);
    ByteReader in(bytes);
    if (version > 1) {
      profile.exits.read(in);
      profile.facts.read(in);
    }
    while (!in.rest().empty()) {
      const Place place{in.fixed<PointKind>(), std::string(in.sized()), std::string(in.sized()),
                        std::string(in.sized())};
      if (!is_known(place.kind)) {
        throw Error("a place is not valid");
      }
      Spreads spreads;
      for (uint64_t count = in.varint(); count > 0; --count) {
        const std::string name(in.sized());
        spreads[name] = read_spread(in);
      }
      profile.add(place, std::move(spreads));
    }
  } catch (const Error& error) {
    throw Error("{}: {}; infer the spec again to replace it", path.string(), error.what());
  }
  return profile;
}

} // namespace tacit::analysis
