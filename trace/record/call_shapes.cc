#include "trace/record/call_shapes.h"

#include "trace/native/layout.h"
#include "trace/record/call_keys.h"

#include <cassert>

namespace tacit::trace {

namespace {

/// Most functions are called less often than this in a run, and need no table of counts.
constexpr size_t least_calls_in_full = 64;

/// A shape, and the arrays that follow it.
class ShapeWriter {
public:
  abi::CallShape shape{};

  /// `array` is a member of the shape.
  template <typename T>
  void add(abi::RelativeArray<T>& array, std::span<const std::type_identity_t<T>> items) {
    arrays_.resize(__builtin_align_up(arrays_.size(), alignof(abi::CallShape)));
    const ptrdiff_t place = reinterpret_cast<char*>(&array) - reinterpret_cast<char*>(&shape);
    array = {static_cast<uint32_t>(sizeof shape + arrays_.size() - place),
             static_cast<uint32_t>(items.size())};
    arrays_.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  }

  [[nodiscard]] std::string bytes() const {
    return std::string(reinterpret_cast<const char*>(&shape), sizeof shape) + arrays_;
  }

private:
  std::string arrays_;
};

void add_objects(const Layout& layout, RunConsumer& reader, abi::CallShape& shape) {
  const auto word_of = [&](size_t probe, std::optional<size_t> cell) {
    return cell && *cell < layout.fields[probe].size() ? static_cast<uint16_t>(*cell)
                                                       : abi::CallShape::none;
  };
  for (const Layout::Object& object : layout.objects) {
    const abi::CallShape::Object& added = shape.objects.at(shape.object_count++) = {
        .type = object.type,
        .address = word_of(abi::entry_probe, object.address),
        .result = word_of(abi::exit_probe, object.result),
        .is_watched = !reader.watchers(*layout.points[0], object.use).empty()};
    shape.is_watched |= added.is_watched;
    shape.returns_watched |= added.is_watched && added.result != abi::CallShape::none;
  }
}

/// Only the rules of order ask which allocation a pointer is into, and only of objects.
void place_values(size_t probe, const abi::CallShape& shape, std::span<abi::Step> steps) {
  const auto word_of_object = probe == abi::entry_probe ? &abi::CallShape::Object::address
                                                        : &abi::CallShape::Object::result;
  const auto objects = std::span(shape.objects).first(shape.object_count);
  for (uint16_t word = 0; abi::Step & step : steps) {
    step.slot = abi::gives_value(step.op) ? word++ : 0;
    assert((step.op != abi::Op::pointer || (step.flags & abi::is_only_address) == 0) &&
           "only a sequence is trailing");
    if (step.op == abi::Op::pointer && (step.flags & abi::is_handed_out) == 0 &&
        std::ranges::count(objects, step.slot, word_of_object) == 0) {
      step.flags |= abi::is_only_address;
    }
  }
}

} // namespace

std::string encode_with_shape(Description description, RunConsumer& reader) {
  const Layout& layout = add_plain_layout(description.schema, twins_of(description));
  ShapeWriter out;
  abi::CallShape& shape = out.shape;
  const size_t on_entry = layout.fields[abi::entry_probe].size();
  const size_t on_exit = layout.fields[abi::exit_probe].size();
  shape.entry_variables = static_cast<uint16_t>(on_entry);
  shape.exit_variables = static_cast<uint16_t>(on_exit);
  shape.fixed_bytes = static_cast<uint32_t>(
      sizeof(abi::PlainCall) +
      sizeof(uint64_t) * (abi::words_in_part(on_entry) + abi::words_in_part(on_exit)));
  shape.calls_in_full =
      on_entry + on_exit > abi::CallShape::max_variables
          ? UINT32_MAX
          : static_cast<uint32_t>(std::max(reader.calls_in_full(*layout.points[abi::exit_probe]),
                                           least_calls_in_full));
  add_objects(layout, reader, shape);
  for (size_t probe = 0; probe < description.steps.size(); ++probe) {
    place_values(probe, shape, description.steps[probe]);
  }
  shape.is_bare =
      on_entry + on_exit == 0 && !shape.is_watched &&
      std::ranges::none_of(layout.points, [&](const PointPtr& each) { return reader.wants(each); });

  if (shape.calls_in_full != UINT32_MAX) {
    const KeyPlan key = plan_key(description, layout, reader);
    shape.needs_callers = key.needs_callers;
    std::vector<bool> is_read;
    std::ranges::transform(layout.twins, std::back_inserter(is_read), std::logical_not());
    out.add(shape.exit_steps, steps_for(description.steps[abi::exit_probe], is_read));
    out.add(shape.key.values, key.values);
    out.add(shape.key.addresses, key.addresses);
    out.add(shape.key.sums, key.sums);
    out.add(shape.key.addends, key.addends);
    out.add(shape.key.sequences, key.sequences);
    out.add(shape.entry_steps, description.steps[abi::entry_probe]);
  }
  out.add(shape.description, encode_description(description, /*slot_count=*/0, layout.schema));
  return out.bytes();
}

} // namespace tacit::trace
