#include "trace/record/row_shapes.h"

#include "base/byte_writer.h"
#include "trace/native/layout.h"

namespace tacit::trace {

namespace {

/// Most functions are called less often than this in a run, and need no table of counts.
constexpr size_t least_calls_in_full = 64;

/// Gives the steps their slots.
abi::RowShape::Row shape_row(const Probe& probe, std::span<const Field> fields,
                             std::span<abi::Step> steps) {
  abi::RowShape::Row row{};
  auto step = steps.begin();
  auto field = fields.begin();
  for (const Variable& variable : probe.variables) {
    if (variable.is_omitted) {
      continue;
    }
    step = std::find_if(step, steps.end(), [](auto& each) { return abi::gives_value(each.op); });
    const bool has_addresses = variable.kind == Kind::pointer && variable.width != 0;
    if (variable.is_sequence()) {
      step->slot = has_addresses ? 1 : 0;
      row.has_address_lists |= has_addresses;
    } else {
      step->slot = field->slot;
      ++row.words;
      row.addresses += has_addresses ? 1 : 0;
    }
    ++step;
    ++field;
  }
  return row;
}

void add_objects(const Layout& layout, RunConsumer& reader, abi::RowShape& shape) {
  const auto slot_of = [&](size_t probe, std::optional<size_t> cell) {
    return cell && *cell < layout.fields[probe].size() ? layout.fields[probe][*cell].slot
                                                       : abi::RowShape::none;
  };
  for (const Layout::Object& object : layout.objects) {
    const abi::RowShape::Object& added = shape.objects.at(shape.object_count++) = {
        .type = object.type,
        .address = slot_of(abi::entry_probe, object.address),
        .result = slot_of(abi::exit_probe, object.result),
        .is_watched = !reader.watchers(*layout.points[0], object.use).empty()};
    shape.is_watched |= added.is_watched;
    shape.returns_watched |= added.is_watched && added.result != abi::RowShape::none;
  }
}

} // namespace

std::string encode_with_shape(Description description, RunConsumer& reader) {
  const Layout& layout = add_plain_layout(description.schema);
  std::vector<abi::RowShape::Row> rows;
  rows.reserve(description.steps.size());
  for (size_t probe = 0; probe < description.steps.size(); ++probe) {
    rows.push_back(shape_row(description.schema.probes[probe], layout.fields[probe],
                             description.steps[probe]));
  }
  const size_t calls = reader.calls_in_full(*layout.points[abi::exit_probe]);
  abi::RowShape shape{.calls_in_full = static_cast<uint32_t>(std::max(calls, least_calls_in_full)),
                      .entry = rows[abi::entry_probe],
                      .exit = rows[abi::exit_probe]};
  add_objects(layout, reader, shape);
  const Footprint& footprint = description.schema.footprint;
  shape.may_be_silent =
      footprint.is_accessor() && footprint.is_leaf && !shape.is_watched &&
      description.steps.size() == abi::first_inner_probe &&
      std::ranges::all_of(description.steps, &std::vector<abi::Step>::empty) &&
      std::ranges::none_of(layout.points, [&](const PointPtr& each) { return reader.wants(each); });
  base::ByteWriter out;
  out.fixed(shape);
  return out.bytes + encode_description(description, /*slot_count=*/0, layout.schema);
}

} // namespace tacit::trace
