#include "runtime/observe/walker.h"

#include "runtime/memory/scalars.h"
#include "runtime/observe/log.h"

#include <bit>
#include <cstdio>
#include <utility>

#include <stdio_ext.h>

namespace tacit::runtime {
namespace {

using abi::Facet;
using abi::Member;
using abi::mix;
using abi::ObservedType;
using abi::Shape;
using abi::ValueKind;

constexpr uint64_t bytes_per_step = 64;
constexpr uint64_t steps_to_ask = 8;
/// The work that observers may do for each step of a walk. It is ample, since a walk that runs out
/// is discarded.
constexpr uint64_t work_per_step = 256;
constexpr uint8_t no_coverage = Facet::coverage_mask;
constexpr uint32_t max_nesting = 64;
constexpr size_t max_itemized_bytes = size_t{1} << 20U;
constexpr ObservedType character{
    .bytes = 1, .shape = Shape::integer, .is_byte = true, .is_text = true};

uint64_t with_member(uint64_t key, abi::Name member) {
  return (key & abi::root_mask) | member;
}

bool is_scalar(const ObservedType& type) {
  return type.shape == Shape::integer || type.shape == Shape::real;
}

/// Where an element of only zeros first is, or `bytes`.
size_t before_null(const uint8_t* data, size_t bytes, size_t width) {
  if (width == 1) {
    return bytes_before(0, data, bytes);
  }
  size_t at = 0;
  while (at + width <= bytes && std::any_of(data + at, data + at + width, std::identity())) {
    at += width;
  }
  return at;
}

/// Zeros and paint add nothing to the digest, and so neither does unused capacity.
uint64_t digest_of_piece(const uint8_t* data, size_t bytes, uint64_t offset) {
  uint64_t sum = 0;
  for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    if (at + sizeof word <= bytes) {
      word = load<uint64_t>(data + at);
    } else {
      copy_bytes(reinterpret_cast<uint8_t*>(&word), data + at, bytes - at);
    }
    sum += word == 0 ? 0 : mix(offset + at, word);
  }
  return sum;
}

} // namespace

void Walker::begin(const WalkSettings& settings) {
  settings_ = settings;
  steps_left_ = settings.steps;
  is_cut_short_ = false;
  has_left_out_observers_ = false;
  subjects_.count = 0;
  nesting_ = 0;
  answer_count_ = 0;
  facets_.shrink_to(0);
  handles_.shrink_to(0);
  facet_numbers_.clear();
  positions_.clear();
  memory_.begin(address_of(__builtin_frame_address(0)) - page_bytes);
  observer_caller_.begin(settings.steps * work_per_step);
}

void Walker::add_root(const abi::ObservedModule& module, std::span<const Member> members,
                      std::span<const uintptr_t> places, size_t index, uint8_t root) {
  const Member& member = members[index];
  const bool has_length = member.length != Member::no_length && !is_ignored(member.name);
  walk_from(
      {&module, &module.types[member.type], places[index], member.place, root,
       has_length ? count_in(module, members[member.length], places[member.length]) : no_count,
       root != abi::result_root});
}

void Walker::add_value(const abi::ObservedModule& module, uint32_t type, uintptr_t address,
                       uint64_t key) {
  walk_from({&module, &module.types[type], address, key, key});
}

void Walker::walk_from(const Value& root) {
  visit(root);
  for (size_t i = 0; i < queue_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows
    if (const Value next = queue_[i]; take_steps(1)) {
      visit(next);
    }
  }
  queue_.shrink_to(0);
}

void Walker::add_number(uint64_t key, uint64_t position, ValueKind kind, uint64_t value) {
  add_to_facet(key, position, value);
  if (settings_.itemizes) [[unlikely]] {
    log_event(abi::EventKind::value, settings_.thread,
              {key, static_cast<uint32_t>(kind), position, value});
  }
}

void Walker::add_text(uint64_t key, uint64_t position, const char* text) {
  add_bytes({nullptr, &character, address_of(text), position, key},
            memory_.extent(address_of(text)).bytes, /*ends_at_null=*/true, /*drops_slack=*/false);
}

void Walker::add_text(uint64_t key, uint64_t position, std::span<const char> text) {
  add_bytes({nullptr, &character, address_of(text.data()), position, key}, text.size(),
            /*ends_at_null=*/false, /*drops_slack=*/false);
}

std::span<const Facet> Walker::finish() {
  observer_caller_.end();
  const uint64_t limit = is_cut_short_ ? std::bit_width(settings_.steps) : 0;
  const uint64_t coverage =
      observer_caller_.is_spent() ? no_coverage : 2 * limit + (settings_.asks ? 1 : 0);
  for (Facet& facet : facets_) {
    facet.digest = (facet.digest & ~Facet::coverage_mask) | (facet.member() == 0 ? 0 : coverage);
  }
  return {facets_.begin(), facets_.size()};
}

void Walker::release() {
  facets_.release();
  facet_numbers_.release();
  positions_.release();
  queue_.release();
  handles_.release();
  unseen_unions_.release();
  observer_caller_.release();
}

bool Walker::take_steps(uint64_t steps) {
  is_cut_short_ = is_cut_short_ || steps > steps_left_;
  steps_left_ -= std::min(steps, steps_left_);
  return !is_cut_short_;
}

template <typename T>
std::optional<T> Walker::read(uintptr_t address, size_t bytes) {
  const bool is_answer = address - address_of(&answers_) < sizeof answers_;
  const uint8_t* data = is_answer ? at_address(address) : memory_.peek(address, bytes);
  if (data == nullptr) {
    return std::nullopt;
  }
  T value{};
  if (bytes == sizeof value) {
    return load<T>(data);
  }
  copy_bytes(reinterpret_cast<uint8_t*>(&value), data, std::min(bytes, sizeof value));
  return value;
}

std::optional<uint64_t> Walker::read_word(uintptr_t address) {
  return read(address);
}

std::optional<uint64_t> Walker::read_integer(const Value& value, const Member* bit_field) {
  const unsigned shift = bit_field == nullptr ? 0 : bit_field->place % 8;
  const unsigned bits =
      bit_field == nullptr ? 8 * std::min<unsigned>(value.type->bytes, 8) : bit_field->bit_size;
  const std::optional<uint64_t> word = read(value.address, (shift + bits + 7) / 8);
  if (!word) {
    return std::nullopt;
  }
  const uint64_t highest = *word >> shift << (64 - bits);
  return value.type->is_signed ? static_cast<uint64_t>(static_cast<int64_t>(highest) >> (64 - bits))
                               : highest >> (64 - bits);
}

uint64_t Walker::count_in(const abi::ObservedModule& module, const Member& length,
                          uintptr_t place) {
  Value value{&module, &module.types[length.type], place};
  if (value.type->shape == Shape::pointer) {
    value = {&module, &value.element(), read(place).value_or(0)};
  }
  const uint64_t count = read_integer(value, nullptr).value_or(no_count);
  // A negative length says that a text ends with a null, and paint that it is not set yet.
  return count > UINT32_MAX / 2 ? no_count : count;
}

void Walker::add(const Value& value, ValueKind kind, uint64_t number) {
  add_number(value.key, value.position, kind, number);
}

void Walker::add_to_facet(uint64_t key, uint64_t position, uint64_t digest) {
  uint32_t& number = facet_numbers_[key];
  if (number == 0) {
    facets_.push({key, 0});
    number = static_cast<uint32_t>(facets_.size());
  }
  facets_[number - 1].digest += mix(position, digest);
}

/// `value` is the first element. With `drops_slack`, paint at the end counts as zeros.
void Walker::add_bytes(const Value& value, uint64_t bytes, bool ends_at_null, bool drops_slack) {
  const uint64_t allowed = (is_cut_short_ ? 0 : steps_left_ + 1) * bytes_per_step;
  const Extent extent = memory_.extent(value.address);
  const uint64_t wanted = std::min<uint64_t>(bytes, extent.bytes);
  uint64_t size = 0;
  uint64_t digest = 0;
  for (bool goes_on = true; goes_on && size < std::min(wanted, allowed);) {
    // Pieces end with a page, since a text may end just before one that cannot be read.
    std::array<uint8_t, page_bytes> piece;
    size_t filled = 0;
    const size_t room = std::min<uint64_t>(piece.size(), std::min(wanted, allowed) - size);
    while (goes_on && filled < room) {
      const uintptr_t at = value.address + size + filled;
      const size_t asked = std::min(room - filled, page_bytes - at % page_bytes);
      const uint8_t* data = memory_.peek(at, asked, extent);
      const size_t got = data == nullptr ? 0
                         : ends_at_null  ? before_null(data, asked, value.type->bytes)
                                         : asked;
      copy_bytes(piece.data() + filled, data, got);
      filled += got;
      goes_on = got == asked;
    }
    size_t used = filled;
    while (drops_slack && used > 0 && (piece[used - 1] == abi::paint || piece[used - 1] == 0)) {
      --used;
    }
    digest += digest_of_piece(piece.data(), used, size);
    if (settings_.itemizes && (used > 0 || size == 0) && size < max_itemized_bytes) [[unlikely]] {
      const auto kind = value.type->is_byte ? ValueKind::text : ValueKind::bytes;
      const bool is_real = value.type->shape == Shape::real;
      log_event(abi::EventKind::value, settings_.thread,
                {value.key, static_cast<uint32_t>(kind), value.position, size,
                 value.type->bytes << 2U | (is_real ? 2U : 0U) | (value.type->is_signed ? 1U : 0U)},
                std::as_bytes(std::span(piece).first(used)));
    }
    size += filled;
  }
  take_steps(size < wanted && size == allowed ? UINT64_MAX : size / bytes_per_step);
  add_to_facet(value.key, value.position, digest + (drops_slack ? 0 : size));
}

void Walker::visit(const Value& value, const Member* bit_field) {
  if (nesting_ >= max_nesting) { // a container of objects that hold such containers
    queue_.push(value);
    return;
  }
  ++nesting_;
  switch (value.type->shape) {
  case Shape::unknown:
  case Shape::file:
    break;
  case Shape::integer:
  case Shape::real:
  case Shape::enumeration:
    visit_scalar(value, bit_field);
    break;
  case Shape::pointer:
    visit_pointer(value);
    break;
  case Shape::array:
    visit_array(value);
    break;
  case Shape::record:
    visit_record(value);
    break;
  case Shape::raw:
    visit_union(value);
    break;
  default:
    visit_container(value);
  }
  --nesting_;
}

void Walker::visit_array(const Value& value) {
  const Value first = value.part(value.element(), value.address, 0);
  uint64_t count = value.type->count;
  if (count == 0) { // it takes the rest of its block
    const Extent extent = memory_.extent(value.address);
    count = extent.exact
                ? std::min<uint64_t>(extent.bytes / std::max(first.type->bytes, 1U), value.count)
                : 0;
  }
  if (first.type->is_byte || (value.type->count == 0 && is_scalar(*first.type))) {
    add_bytes(first, count * first.type->bytes, /*ends_at_null=*/false, /*drops_slack=*/true);
  } else {
    visit_elements(first, count);
  }
}

/// Counts an array of records or pointers that has no length beside it, up to the last element that
/// is set. A record may just be the head of a larger one, so the block must have room for several.
uint64_t Walker::count_elements(const Value& first, const Extent& extent) {
  constexpr uint64_t several = 4;
  const uint32_t bytes = first.type->bytes;
  const bool is_array = first.type->shape == Shape::pointer || extent.bytes >= several * bytes ||
                        find_block(first.address).region == Region::array;
  if (extent.bytes % bytes != 0 || !is_array) {
    return no_count;
  }
  const uint64_t looked_at = std::min(extent.bytes / bytes, steps_left_ + 1) * bytes;
  const uint8_t* data = memory_.peek(first.address, looked_at, extent);
  uint64_t used = data == nullptr ? 0 : looked_at;
  while (used > 0 && (data[used - 1] == 0 || data[used - 1] == abi::paint)) {
    --used;
  }
  take_steps(looked_at / bytes_per_step);
  return used <= bytes ? no_count : (used + bytes - 1) / bytes;
}

void Walker::visit_scalar(const Value& value, const Member* bit_field) {
  const ObservedType& type = *value.type;
  if (type.shape == Shape::real) {
    const double real = type.bytes == sizeof(float) ? read<float>(value.address).value_or(0)
                        : type.bytes == sizeof(double)
                            ? read<double>(value.address).value_or(0)
                            : read<long double>(value.address).value_or(0);
    add(value, ValueKind::real, std::bit_cast<uint64_t>(real == real ? real : __builtin_nan("")));
    return;
  }
  const uint64_t number = read_integer(value, bit_field).value_or(0);
  const auto enumerators = members_of(*value.module, type);
  if (const auto found = std::ranges::find(enumerators, number, &Member::place);
      found != enumerators.end()) {
    add(value, ValueKind::name, found->name);
    return;
  }
  add(value, type.is_signed ? ValueKind::integer : ValueKind::natural, number);
  if (type.bytes > sizeof number) {
    add(value.part(type, 0, 1), ValueKind::natural,
        read(value.address + sizeof number).value_or(0));
  }
}

bool Walker::starts_block(uintptr_t address, const Extent& extent) {
  const Extent before = memory_.extent(address - 1);
  return extent.exact && !(before.exact && before.bytes == extent.bytes + 1);
}

/// Going by its first words.
bool Walker::holds_address(uintptr_t address, const Extent& extent) {
  constexpr size_t most_bytes = 256;
  for (size_t at = 0; at + sizeof address <= std::min(extent.bytes, most_bytes);
       at += sizeof address) {
    if (const uint64_t word = read(address + at).value_or(0);
        word > UINT32_MAX && memory_.peek(word, size_t{1}) != nullptr) {
      return true;
    }
  }
  return false;
}

/// If it points to an array of records or pointers.
uint64_t Walker::length_behind(const Value& pointer, const Value& first, const Extent& extent) {
  const ObservedType& element = *first.type;
  const bool is_data = element.shape != Shape::record || !is_handle(element);
  if (element.bytes == 0 || !is_data || pointer.type->count == 1 || extent.bytes == element.bytes ||
      !starts_block(first.address, extent)) {
    return no_count;
  }
  if (pointer.count != no_count) {
    return pointer.count <= extent.bytes / element.bytes ? pointer.count : no_count;
  }
  // A field may be a link to the first of some nodes that share a block.
  return (pointer.key & ~abi::root_mask) <= Facet::pointee ? count_elements(first, extent)
                                                           : no_count;
}

void Walker::visit_pointer(const Value& value) {
  const uintptr_t address = read(value.address).value_or(0);
  const Extent extent = memory_.extent(address);
  const ObservedType& element = value.element();
  const abi::Name member = (value.key & ~abi::root_mask) == 0 ? Facet::pointee : value.key;
  Value target = value.part(element, address, 0);
  target.key = with_member(value.key, member & ~abi::root_mask);
  if (address == 0 || address == all_paint) {
    add(value, ValueKind::pointer, address);
  } else if (element.shape == Shape::unknown || is_scalar(element) || extent.bytes == 0) {
    add(value, ValueKind::pointer, 1);
    visit_scalars_behind(value, target, extent);
  } else if (element.shape == Shape::file) {
    // What is written to it belongs to the call that wrote it.
    if (auto* file = at_address<FILE>(address); value.is_callers && extent.bytes >= sizeof(FILE) &&
                                                file->_fileno >= 0 && __fpending(file) > 0) {
      (void)fflush(file);
    }
    handles_.push(address);
    add(value, ValueKind::pointer, 1);
  } else if (const uint64_t count = length_behind(value, target, extent); count != no_count) {
    uint64_t& position = positions_[mix(address, ~element.name)];
    add(value, ValueKind::pointer, 1);
    if (std::exchange(position, target.position) == 0) {
      visit_elements(target, count);
    }
  } else {
    // The length beside a `char** text` is that of the text.
    target.count = element.shape == Shape::pointer && value.is_callers ? value.count : no_count;
    link(value, target, address);
  }
}

void Walker::visit_scalars_behind(const Value& pointer, const Value& target, const Extent& extent) {
  static constexpr ObservedType byte{.bytes = 1, .shape = Shape::integer, .is_byte = true};
  Value first = target;
  if (pointer.type->is_byte && pointer.count != no_count) { // it points to void
    first.type = &byte;
  }
  const ObservedType& element = *first.type;
  if (!is_scalar(element) || extent.bytes == 0) {
    handles_.push(first.address);
    if (pointer.type->is_byte && (pointer.key & ~abi::root_mask) == 0 &&
        starts_block(first.address, extent) && !holds_address(first.address, extent)) {
      first = {first.module, &byte, first.address, first.position,
               with_member(first.key, Facet::untyped)};
      add_bytes(first, extent.bytes, /*ends_at_null=*/false, /*drops_slack=*/true);
    }
    return;
  }
  if (pointer.type->count == 1) { // a reference
    visit(first);
    return;
  }
  const bool is_room = pointer.is_callers && !pointer.type->is_read_only;
  const bool is_array = extent.exact && (find_block(first.address).region == Region::array ||
                                         starts_block(first.address, extent));
  if (pointer.count != no_count && (element.is_byte || extent.exact || !is_room)) {
    add_bytes(first, pointer.count * element.bytes, /*ends_at_null=*/false, is_room);
  } else if (is_array && (is_room || !element.is_text) && extent.bytes > element.bytes) {
    add_bytes(first, extent.bytes, /*ends_at_null=*/false, /*drops_slack=*/true);
  } else if (element.is_text) {
    add_bytes(first, extent.bytes, /*ends_at_null=*/true, /*drops_slack=*/false);
  } else {
    visit(first);
  }
}

void Walker::visit_elements(const Value& first, uint64_t count) {
  if (first.type->shape == Shape::integer && count > 1) {
    add_bytes(first, count * first.type->bytes, /*ends_at_null=*/false, /*drops_slack=*/false);
    return;
  }
  for (uint64_t i = 0; i < count && take_steps(1); ++i) {
    visit(first.part(*first.type, first.address + i * first.type->bytes, i));
  }
}

/// `identity` tells the target from the other objects of its type.
void Walker::link(const Value& pointer, const Value& target, uint64_t identity) {
  uint64_t& position = positions_[mix(identity, target.type->name)];
  if (position == 0) {
    position = target.position;
    queue_.push(target);
  }
  // An object that is first met here is digested as 1, as is one that is not walked.
  const bool is_root = (pointer.key & ~abi::root_mask) == 0;
  add(pointer, ValueKind::pointer, is_root || position == target.position ? 1 : position);
}

void Walker::visit_record(const Value& value) {
  const ObservedType& record = *value.type;
  const bool hides_state = is_handle(record);
  if (hides_state) {
    // So small a handle is passed by value, and stands for the object that it points to.
    const bool is_reference = record.is_trivial && record.bytes == sizeof(void*);
    handles_.push(is_reference ? read(value.address).value_or(0) : value.address);
  }
  for (const Member& field : members_of(*value.module, record)) {
    visit_field(value, field, hides_state);
  }
  const std::span<const Observer> observers = observers_of(record);
  const bool has_forked_observers = !forked_observers_of(record).empty();
  if (!settings_.asks) {
    has_left_out_observers_ |= has_forked_observers || !observers.empty();
    return;
  }
  if (has_forked_observers) {
    note_subject(value);
  }
  if (!observers.empty() && take_steps(steps_to_ask)) {
    for (const Observer& observer : observers) {
      ask(value, observer);
    }
  }
}

void Walker::visit_field(const Value& record, const Member& field, bool is_of_handle) {
  const abi::ObservedModule& module = *record.module;
  const bool is_union = module.types[field.type].shape == Shape::raw;
  const Member* chosen = is_union ? member_in_use(record, field) : nullptr;
  const bool is_shown =
      chosen != nullptr && is_of_handle
          ? is_named(record.type->header) && is_named(chosen->name) && !is_ignored(field.name)
          : is_public(*record.type, field);
  if (!is_shown) {
    return;
  }
  Value part = record.part(module.types[field.type], record.address + field.place / 8, field.name);
  const bool is_systems = record.type->is_systems;
  if (field.name != 0 && !settings_.merges_fields &&
      (!is_systems || (part.key & ~abi::root_mask) == 0)) {
    part.key = with_member(record.key, is_systems ? Facet::pointee : field.name);
  }
  if (field.length != Member::no_length) {
    const Member& length = members_of(module, *record.type)[field.length];
    part.count = count_in(module, length, record.address + length.place / 8);
  }
  if (chosen != nullptr) {
    visit(part.part(module.types[chosen->type], part.address, chosen->name),
          chosen->bit_size == 0 ? nullptr : chosen);
  } else if (is_union && is_of_handle) { // its bytes depend too much on its layout
    note_unseen_union(part);
  } else {
    visit(part, field.bit_size == 0 ? nullptr : &field);
  }
}

/// Null unless the library's code uses just one member where the record's tags are as they are.
const Member* Walker::member_in_use(const Value& record, const Member& field) {
  const abi::ObservedModule& module = *record.module;
  const std::span<const Member> siblings = members_of(module, *record.type);
  const std::span<const Member> members = members_of(module, module.types[field.type]);
  const Member* chosen = nullptr;
  for (const abi::UnionCase& each : cases_of_union(field.name)) {
    const auto tag = std::ranges::find(siblings, each.tag, &Member::name);
    const auto member = std::ranges::find(members, each.member, &Member::name);
    if (tag == siblings.end() || member == members.end() ||
        read_integer({&module, &module.types[tag->type], record.address + tag->place / 8},
                     nullptr) != each.value) {
      continue;
    }
    if (chosen != nullptr && chosen != &*member) {
      return nullptr;
    }
    chosen = &*member;
  }
  return chosen;
}

/// Which member is in use is not known, so a word is a link only if it leads to an object.
void Walker::visit_union(const Value& value) {
  const std::span<const Member> members = members_of(*value.module, *value.type);
  for (uint32_t at = 0; at < value.type->bytes; at += sizeof(uint64_t)) {
    const size_t bytes = std::min<size_t>(sizeof(uint64_t), value.type->bytes - at);
    uint64_t word = read(value.address + at, bytes).value_or(0);
    const auto is_here = [&](const Member& each) {
      return each.place / 8 == at && value.module->types[each.type].shape == Shape::pointer;
    };
    if (memory_.peek(word, size_t{1}) == nullptr) {
      for (auto& each : std::as_writable_bytes(std::span(&word, 1))) {
        each = each == std::byte{abi::paint} ? std::byte{0} : each;
      }
      add(value.part(*value.type, 0, at), ValueKind::natural, word);
    } else if (std::ranges::count_if(members, is_here) == 1) {
      const auto pointer = std::ranges::find_if(members, is_here);
      visit(value.part(value.module->types[pointer->type], value.address + at, at));
    } else {
      note_unseen_union(value);
    }
  }
}

void Walker::note_unseen_union(const Value& value) {
  const abi::Name member = Facet{value.key}.member();
  const abi::Name field = member > Facet::identity ? member : 0;
  if (!unseen_unions_.contains(field)) {
    unseen_unions_[field] = {};
    log_unseen(abi::Unseen::union_member, field);
  }
}

void Walker::note_subject(const Value& value) {
  const uint8_t root = Facet{value.key}.root();
  const auto is_alike = [&](const Subject& each) {
    return each.root == root && each.type->name == value.type->name;
  };
  if (subjects_.count < subjects_.items.size() &&
      std::ranges::none_of(std::span(subjects_.items).first(subjects_.count), is_alike)) {
    subjects_.items[subjects_.count++] = {value.type, value.address, root};
  }
}

void Walker::ask(const Value& value, const Observer& observer) {
  const abi::ObservedFunction& function = *observer.function;
  const ObservedType& type =
      observer.module->types[members_of(*observer.module, function).back().type];
  for (uint64_t index = 0; answer_count_ < answers_.size() || take_steps(UINT64_MAX); ++index) {
    auto& room = answers_[answer_count_];
    room = {};
    const Value answer{observer.module, &type, address_of(room.data()),
                       mix(value.position, function.name + index),
                       settings_.merges_fields ? value.key : with_member(value.key, function.name)};
    if (!observer_caller_.ask(function.name, observer.module->stubs[function.stub - 1],
                              value.address, index, room.data())) {
      add(answer, ValueKind::name, 0);
      return;
    }
    const auto word = load<uint64_t>(room.data());
    if (type.shape == Shape::record && !type.is_systems) {
      const size_t queued = queue_.size();
      link(answer, answer, digest_of_piece(room.data(), type.bytes, 0));
      answer_count_ += queue_.size() - queued;
    } else {
      visit(answer);
    }
    // A sequence of links ends with a null. For other results, the last valid index is not known.
    constexpr uint64_t asked_indices = 16;
    const bool is_link = record_in(*observer.module,
                                   members_of(*observer.module, function).back().type) != nullptr &&
                         type.shape == Shape::pointer;
    if (function.parameter_count == 1 ||
        (is_link ? word == 0 || !take_steps(1) : index + 1 == asked_indices)) {
      return;
    }
  }
}

} // namespace tacit::runtime
