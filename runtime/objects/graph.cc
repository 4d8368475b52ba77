#include "runtime/objects/graph.h"

#include "runtime/memory/scalars.h"

#include <bit>
#include <utility>

namespace tacit::runtime {
namespace {

using abi::FieldKind;
using abi::FieldLayout;
using abi::LinkedField;

/// An object next to one that was touched is a sample, and a sample reads its neighbours.
constexpr uint8_t full_margin = 2;
constexpr uint64_t most_near_elements = 8;

std::span<const LinkedField> fields_of(const abi::LinkedType& type) {
  return {type.fields, type.field_count};
}

uint64_t read_bits(const FieldLayout& field, const uint8_t* at) {
  const abi::Step step{
      .op = abi::Op::bits,
      .flags = static_cast<uint8_t>(field.kind == FieldKind::signed_integer ? abi::is_signed : 0),
      .stride = field.first_bit,
      .count = field.bits};
  return read_bit_field(step, at).value_or(all_paint);
}

uint64_t read_value(const FieldLayout& field, const uint8_t* at) {
  if (field.bits != 0) {
    return read_bits(field, at);
  }
  const uint64_t value = load_unsigned(at, field.width);
  if (is_paint(value, field.width)) {
    return all_paint;
  }
  if (field.kind == FieldKind::real && field.width == sizeof(float)) {
    return std::bit_cast<uint64_t>(double{load<float>(at)});
  }
  const unsigned spare = 64 - 8U * field.width;
  return field.kind == FieldKind::signed_integer
             ? static_cast<uint64_t>(static_cast<int64_t>(value << spare) >> spare)
             : value;
}

/// Such a link shows that the memory holds something else, or an object that was poisoned.
bool is_wild(uint64_t link) {
  return link != 0 && link != all_paint && (link < page_bytes || link > abi::address_mask);
}

class PathWriter {
public:
  explicit PathWriter(std::span<char> out) : out_(out) { out_[0] = '\0'; }

  void add(const char* text) {
    for (; *text != '\0' && size_ + 1 < out_.size(); ++text) {
      out_[size_++] = *text;
    }
    out_[size_] = '\0';
  }

  void add(const char* opening, uint32_t number, const char* closing) {
    std::array<char, sizeof "4294967295"> digits{};
    size_t first = digits.size() - 1;
    for (bool more = true; more; more = (number /= 10) != 0) {
      digits[--first] = static_cast<char>('0' + number % 10);
    }
    add(opening);
    add(&digits[first]);
    add(closing);
  }

  void add(const char* separator, const Graph::PathSegment& segment) {
    constexpr uint32_t most_spelled = 3;
    add(separator);
    add(segment.field->name);
    if (segment.repeats > most_spelled) {
      add("{", segment.repeats, "}");
    }
    for (uint32_t i = 1; i < segment.repeats && segment.repeats <= most_spelled; ++i) {
      add("->");
      add(segment.field->name);
    }
    if (segment.field->layout.stride != 0) {
      add("[", segment.index, "]");
    }
  }

private:
  std::span<char> out_;
  size_t size_ = 0;
};

} // namespace

void Graph::begin(const abi::TypeSet& busy, uint64_t writers) {
  objects_.shrink_to(0);
  slots_.shrink_to(0);
  queue_.shrink_to(0);
  numbers_.clear();
  busy_ = busy;
  writers_ = writers;
  is_complete_ = has_more_elements_ = false;
  memory_.begin(address_of(__builtin_frame_address(0)));
}

void Graph::release() {
  objects_.release();
  slots_.release();
  queue_.release();
  numbers_.release();
}

void Graph::add_anchor(const abi::Anchor& anchor, const uint8_t* frame) {
  uintptr_t address = address_of(frame + anchor.offset);
  for (unsigned i = 0; i < anchor.indirections; ++i) {
    const uint8_t* pointer = i == 0 ? at_address(address) : memory_.peek(address, sizeof address);
    address = pointer == nullptr ? 0 : load<uintptr_t>(pointer);
  }
  widen_margin(find_or_read(address, *anchor.type, {.anchor = &anchor}), full_margin);
}

Graph::Number Graph::find_or_read(uintptr_t address, const abi::LinkedType& type,
                                  const PathSegment& segment) {
  if (address == 0) {
    return nowhere;
  }
  if (busy_.has(type.bit)) {
    return unseen;
  }
  constexpr uint64_t odd = 0xD6E8'FEB8'6659'FD93;
  Number& known = numbers_[address + odd * address_of(&type)];
  if (known != 0) {
    return known == invalid ? invalid : known - 1;
  }
  const auto first_slot = static_cast<uint32_t>(slots_.size());
  if (is_disturbed() || !read_fields(address, type)) {
    slots_.shrink_to(first_slot);
    return known = invalid;
  }
  objects_.push({.address = address, .type = &type, .first_slot = first_slot, .segment = segment});
  known = size();
  return known - 1;
}

bool Graph::read_fields(uintptr_t address, const abi::LinkedType& type) {
  const uint8_t* object = memory_.peek(address, size_t{type.bytes});
  if (object == nullptr) {
    return false;
  }
  for (const LinkedField& field : fields_of(type)) {
    const FieldLayout& layout = field.layout;
    const bool is_in_place = base::is_among(layout.kind, {FieldKind::part, FieldKind::array});
    const uint64_t value = is_in_place          ? address + layout.offset
                           : layout.stride != 0 ? load<uint64_t>(object + layout.offset)
                                                : read_value(layout, object + layout.offset);
    if (layout.kind == FieldKind::link && is_wild(value)) {
      return false;
    }
    slots_.push({value, value == 0 ? nowhere : unseen});
  }
  return true;
}

Graph::PathSegment Graph::segment_from(Number from, const LinkedField& field) const {
  PathSegment segment = objects_[from].segment;
  if (segment.field == &field && field.layout.stride == 0) {
    ++segment.repeats;
    return segment;
  }
  return {.from = from, .field = &field, .anchor = segment.anchor};
}

Graph::Elements Graph::elements_of(Number number, uint32_t field) {
  const FieldLayout& layout = objects_[number].type->fields[field].layout;
  const uintptr_t first = slot(number, field).value;
  if (layout.kind == FieldKind::array) {
    return {first, layout.count};
  }
  const Extent extent = memory_.extent(first);
  uint64_t bytes = extent.exact ? extent.bytes : 0;
  if (layout.kind == FieldKind::range) {
    const uint8_t* end = memory_.peek(objects_[number].address + layout.count, sizeof first);
    bytes = end == nullptr ? 0 : load<uintptr_t>(end) - first;
  }
  return {first, bytes <= extent.bytes ? bytes / layout.stride : 0};
}

template <typename Reach>
uint64_t Graph::follow_links(Number number, uint64_t most_elements, Reach reach) {
  const std::span<const LinkedField> fields = fields_of(*objects_[number].type);
  uint64_t steps = 1;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const LinkedField& field = fields[i];
    if (field.target == nullptr) {
      continue;
    }
    PathSegment segment = segment_from(number, field);
    if (field.layout.stride == 0) {
      const Number target = find_or_read(slot(number, i).value, *field.target, segment);
      slots_[objects_[number].first_slot + i].target = target;
      reach(target);
      continue;
    }
    const auto [first, count] = elements_of(number, i);
    has_more_elements_ = has_more_elements_ || count > most_elements;
    for (; segment.index < std::min(count, most_elements) && !is_disturbed();
         ++segment.index, ++steps) {
      uintptr_t address = first + uint64_t{segment.index} * field.layout.stride;
      if (field.layout.width != 0) {
        const uint8_t* link = memory_.peek(address, sizeof address);
        address = link == nullptr ? 0 : load<uintptr_t>(link);
      }
      reach(find_or_read(address, *field.target, segment));
    }
  }
  objects_[number].has_links = true;
  return steps;
}

void Graph::widen_margin(Number number, uint8_t margin) {
  if (is_object(number) && objects_[number].margin < margin) {
    objects_[number].margin = margin;
    queue_.push(number);
  }
}

void Graph::walk_near(Touched touched) {
  const auto was_touched = [&](Number number) {
    const uint64_t* time =
        is_object(number) ? touched.times->find(objects_[number].address) : nullptr;
    return time != nullptr && *time >= touched.since;
  };
  for (size_t i = 0; i < queue_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows
    const uint8_t margin = objects_[queue_[i]].margin;
    follow_links(queue_[i], most_near_elements, [&](Number target) {
      widen_margin(target, was_touched(target) ? full_margin : margin - 1);
    });
  }
}

uint64_t Graph::walk_on(uint64_t steps) {
  // An object whose elements were cut short is gone through again.
  const bool goes_again = steps > 0 && std::exchange(has_more_elements_, false);
  for (Number number = 0; number < size(); ++number) {
    if (objects_[number].has_links && !goes_again) {
      continue;
    }
    if (steps == 0) {
      return 0;
    }
    steps -= std::min(steps, follow_links(number, steps, [](Number /*target*/) {}));
  }
  is_complete_ = !has_more_elements_;
  return steps;
}

void Graph::write_path(Number number, std::span<char> out) const {
  std::array<Number, 8> stops; // from the last
  size_t count = 0;
  for (; objects_[number].segment.from != nowhere && count < stops.size();
       number = objects_[number].segment.from) {
    stops[count++] = number;
  }
  const PathSegment& start = objects_[number].segment;
  PathWriter path(out);
  path.add(count == 0 ? start.anchor->name : start.anchor->prefix);
  const char* separator = start.from == nowhere ? "" : "...->";
  while (count > 0) {
    const PathSegment& segment = objects_[stops[--count]].segment;
    path.add(separator, segment);
    separator = segment.field->layout.width == 0 ? "." : "->";
  }
}

} // namespace tacit::runtime
