#include "trace/native/layout.h"

#include "base/compression.h"
#include "base/text.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

/// About what the points of a schema take. Each later probe repeats the entry's variables.
size_t bytes_of(const FunctionSchema& schema) {
  size_t bytes = 0;
  size_t from_entry = 0;
  for (const Probe& probe : schema.probes) {
    size_t own = sizeof(Point) + schema.signature.size() + schema.file.size() +
                 schema.constants.size() * sizeof(int64_t);
    for (const Variable& variable : probe.variables) {
      own += sizeof(Variable) + variable.path.bytes() + variable.length.bytes() +
             variable.parent.bytes();
      for (const Enumerator& each : variable.enumerators) {
        own += sizeof each + each.name.size();
      }
    }
    bytes += own + from_entry;
    from_entry = probe.kind == PointKind::entry ? own : from_entry;
  }
  return bytes;
}

/// Its place among the variables that are recorded.
std::optional<size_t> cell_of(const Point& point, const Path& path) {
  const std::optional<size_t> column = point.find(path);
  if (!column || point.variables[*column].is_omitted) {
    return std::nullopt;
  }
  return std::ranges::count(std::span(point.variables).first(*column), false,
                            &Variable::is_omitted);
}

struct KnownLayouts {
  std::mutex mutex;
  std::map<std::string, Layout, std::less<>> by_schema;

  /// The mutex must be held.
  const Layout& add(std::string schema, Layout&& layout) {
    const auto [entry, is_new] = by_schema.try_emplace(std::move(schema), std::move(layout));
    if (is_new) {
      entry->second.schema = entry->first;
    }
    return entry->second;
  }
};

/// They last as long as the process, and taking them apart at its end would only take time.
KnownLayouts& known_layouts() {
  static auto* const known = new KnownLayouts;
  return *known;
}

Layout describe(const FunctionSchema& schema, const Slots& slots) {
  Layout layout{.points = make_points(schema), .slot_count = slots.count};
  for (size_t probe = 0; probe < schema.probes.size(); ++probe) {
    std::vector<Field>& fields = layout.fields.emplace_back();
    for (const Variable& variable : schema.probes[probe].variables) {
      if (!variable.is_omitted) {
        fields.push_back(
            {slots.of_variables[probe][fields.size()], variable.width, variable.is_sequence()});
      }
    }
  }
  const auto add_object = [&](uint64_t type, const ObjectUse& use) {
    layout.objects.push_back(
        {type, cell_of(*layout.points[0], use.address),
         use.origin == Origin::result ? cell_of(*layout.points[1], use.address) : std::nullopt,
         use});
  };
  for (const ObjectUse& use : objects_of(schema)) {
    add_object(encapsulation_of(schema, use), use);
  }
  for (const ObjectUse& use : schema.handles) {
    if (schema.probes[0].kind == PointKind::entry &&
        layout.objects.size() < abi::CallShape::max_objects) {
      add_object(hash_text(use.type, /*seed=*/1), use);
    }
  }
  return layout;
}

} // namespace

// Most runs of a program share their schemas, and parsing one costs more than a short run.
const Layout& layout_of(std::string_view schema, Expansion& expansion) {
  KnownLayouts& known = known_layouts();
  std::unique_lock lock(known.mutex);
  if (const auto found = known.by_schema.find(schema); found != known.by_schema.end()) {
    return found->second;
  }
  lock.unlock();
  const std::string json = decompress(schema, description_limit.most);
  const FunctionSchema decoded = decode_schema(json);
  expansion.hold(json.size() + bytes_of(decoded));
  Layout layout = describe(decoded, slots_of(decoded));
  lock.lock();
  return known.add(std::string(schema), std::move(layout));
}

const Layout& add_plain_layout(const FunctionSchema& schema, Twins twins) {
  Layout layout = describe(schema, slots_of(schema));
  layout.is_plain = true;
  layout.twins = std::move(twins);
  for (const std::vector<Field>& fields : layout.fields) {
    std::vector<uint16_t>& sequences = layout.sequences.emplace_back();
    for (size_t cell = 0; cell < fields.size(); ++cell) {
      if (fields[cell].is_sequence) {
        sequences.push_back(static_cast<uint16_t>(cell));
      }
    }
  }
  KnownLayouts& known = known_layouts();
  const std::scoped_lock lock(known.mutex);
  return known.add(std::to_string(known.by_schema.size()), std::move(layout));
}

size_t measure_plain_part(const Layout& layout, size_t probe, const int64_t* part, RawRows& rows) {
  const std::vector<Field>& fields = layout.fields[probe];
  const size_t words = abi::words_in_part(fields.size());
  uint64_t gaps = 0;
  for (const int64_t presences : std::span(part, words).subspan(fields.size())) {
    gaps |= static_cast<uint64_t>(presences) ^ abi::all_present;
  }
  rows.has_gaps |= gaps != 0;
  bool is_valid = (gaps & ~(abi::all_present * static_cast<uint8_t>(Presence::too_long))) == 0;
  const auto* presence = reinterpret_cast<const Presence*>(part + fields.size());
  size_t bytes = 0;
  for (const uint16_t cell : layout.sequences[probe]) {
    const auto size = static_cast<uint64_t>(part[cell]);
    const bool is_present = presence[cell] == Presence::present;
    is_valid &= size <= abi::address_mask && !(is_present && fields[cell].width == 0);
    bytes += is_present ? size * fields[cell].width : 0;
  }
  if (!is_valid) {
    throw Error("a row is not valid");
  }
  return bytes;
}

void write_values(ByteWriter& out, const Layout& layout, std::span<const int64_t> part,
                  std::string_view elements) {
  const std::vector<Field>& fields = layout.fields[0];
  const auto* presence = reinterpret_cast<const Presence*>(part.data() + fields.size());
  std::vector<uint64_t> slots(layout.slot_count);
  ByteReader rest(elements);
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto value = static_cast<uint64_t>(part[i]);
    if (fields[i].is_sequence) {
      out.fixed(presence[i]);
      if (presence[i] != Presence::missing) {
        out.varint(value);
      }
      out.bytes += rest.bytes(presence[i] == Presence::present ? value * fields[i].width : 0);
    } else if (presence[i] == Presence::missing) {
      out.fixed(abi::missing_scalar);
    } else {
      const uint64_t step = value - std::exchange(slots[fields[i].slot], value);
      out.fixed<uint8_t>(abi::greatest_small_step + sizeof step);
      out.fixed(step << 1U ^ -(step >> 63U));
    }
  }
}

} // namespace tacit::trace
