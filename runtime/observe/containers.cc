// The walker's knowledge of libstdc++'s and libc++'s containers. It runs none of their code.
#include "runtime/observe/walker.h"

#include <string_view>

namespace tacit::runtime {
namespace {

using abi::Shape;
using abi::ValueKind;

constexpr size_t word_bytes = sizeof(uint64_t);
/// No container has so many elements, so the object is not constructed yet.
constexpr uint64_t too_many = uint64_t{1} << 32U;

} // namespace

void Walker::visit_container(const Value& value) {
  const abi::ObservedType& type = *value.type;
  const uintptr_t at = value.address + type.offset;
  const auto word = [&](uintptr_t address) { return read_word(address).value_or(0); };
  const auto byte = [&](uintptr_t address) -> uint8_t {
    const uint8_t* data = memory_.peek(address, size_t{1});
    return data == nullptr ? 0 : *data;
  };
  switch (type.shape) {
  case Shape::optional:
    add(value, ValueKind::size, byte(value.address + type.other));
    if (byte(value.address + type.other) == 1) {
      visit(value.part(value.element(), at, 0));
    }
    return;
  case Shape::variant:
    add(value, ValueKind::natural, byte(at));
    if (byte(at) < type.member_count) {
      const abi::Member& chosen = members_of(*value.module, type)[byte(at)];
      visit(value.part(value.module->types[chosen.type], value.address, 0));
    }
    return;
  case Shape::counted:
    return visit_sequence(value, word(at), word(value.address + type.other));
  case Shape::ranged:
    return visit_sequence(value, word(at),
                          (word(value.address + type.other) - word(at)) /
                              std::max(value.element().bytes, 1U));
  case Shape::short_string:
    return (byte(at) & 1U) != 0
               ? visit_sequence(value, word(at + 2 * word_bytes), word(at + word_bytes))
               : visit_sequence(value, at + value.element().bytes, byte(at) >> 1U);
  case Shape::old_string: // the size, the capacity and a count come before the text
    return visit_sequence(value, word(at), word(word(at) - 3 * word_bytes));
  case Shape::bits:
    return visit_bits(value);
  case Shape::list:
  case Shape::forward_list:
  case Shape::hash_table:
    return visit_nodes(value);
  case Shape::tree:
    return visit_tree(value);
  case Shape::deque:
    return visit_deque(value);
  case Shape::stream:
    return visit_stream(value);
  default:
    return visit({value.module, &value.element(), at, value.position, value.key});
  }
}

void Walker::visit_sequence(const Value& value, uintptr_t first, uint64_t count) {
  if (count >= too_many) {
    return;
  }
  Value elements = value.part(value.element(), first, 0);
  elements.key |= (elements.key & ~abi::root_mask) == 0 ? abi::Facet::pointee : 0;
  if (elements.type->is_byte) {
    add_bytes(elements, count, /*ends_at_null=*/false, /*drops_slack=*/false);
  } else {
    add(value, ValueKind::size, count);
    visit_elements(elements, count);
  }
}

void Walker::visit_bits(const Value& value) {
  constexpr uint64_t word_bits = 64;
  const uintptr_t other = value.address + value.type->other;
  const uintptr_t first = read_word(value.address + value.type->offset).value_or(0);
  const uint64_t end = read_word(other).value_or(0);
  const uint64_t count =
      value.type->is_libcxx
          ? end
          : (end - first) * 8 + static_cast<uint32_t>(read_word(other + word_bytes).value_or(0));
  add(value, ValueKind::size, count);
  for (uint64_t i = 0; count < too_many && i < count && take_steps(1); i += word_bits) {
    Value part = value.part(*value.type, 0, i);
    part.key |= (part.key & ~abi::root_mask) == 0 ? abi::Facet::pointee : 0;
    const uint64_t unused = word_bits - std::min(count - i, word_bits);
    add(part, ValueKind::natural, read_word(first + i / 8).value_or(0) << unused >> unused);
  }
}

/// An element of a container without an order is placed by its key, if that is a number or a text.
void Walker::visit_node(const Value& value, uintptr_t node, uint64_t index) {
  const uintptr_t address = node + value.type->count;
  if (value.type->shape == Shape::hash_table || value.type->is_unordered) {
    const abi::ObservedType* key = &value.element();
    if (key->shape == Shape::record && key->is_systems && key->member_count > 0) {
      key = &value.module
                 ->types[members_of(*value.module, *key).rbegin()[1 % key->member_count].type];
    }
    index = 0;
    if (key->shape == Shape::integer || key->shape == Shape::enumeration) {
      index = read_integer({value.module, key, address}, nullptr).value_or(0);
    } else if (key->shape == Shape::counted) {
      const uint64_t size = read_word(address + key->other).value_or(0);
      const uint8_t* text = memory_.peek(read_word(address + key->offset).value_or(0), size);
      index = text == nullptr ? 0 : abi::name_of(std::span(text, size));
    }
  }
  Value element = value.part(value.element(), address, index);
  element.key |= (element.key & ~abi::root_mask) == 0 ? abi::Facet::pointee : 0;
  visit(element);
}

void Walker::visit_nodes(const Value& value) {
  // A list is a ring through its own head, and libc++ has the link to the next node second.
  const bool is_ring = value.type->shape == Shape::list;
  const size_t next = is_ring && value.type->is_libcxx ? word_bytes : 0;
  const uintptr_t head = value.address + value.type->offset - next;
  uintptr_t node = read_word(head + next).value_or(0);
  add(value, ValueKind::size, node == 0 || node == head ? 0 : 1);
  for (uint64_t i = 0; node != 0 && node != head && take_steps(1); ++i) {
    visit_node(value, node, i);
    node = read_word(node + next).value_or(0);
  }
}

void Walker::visit_tree(const Value& value) {
  const size_t left = value.type->is_libcxx ? 0 : 2 * word_bytes;
  const uint64_t count = read_word(value.address + value.type->other).value_or(0);
  add(value, ValueKind::size, count);
  std::array<uintptr_t, 64> above; // a red-black tree is at most twice as deep as a balanced one
  size_t depth = 0;
  uintptr_t node = read_word(value.address + value.type->offset).value_or(0);
  for (uint64_t done = 0; count < too_many && done < count;) {
    if (node != 0 && depth < above.size()) {
      above[depth++] = node;
      node = read_word(node + left).value_or(0);
    } else if (node == 0 && depth > 0 && take_steps(1)) {
      visit_node(value, above[--depth], done++);
      node = read_word(above[depth] + left + word_bytes).value_or(0);
    } else {
      return;
    }
  }
}

void Walker::visit_deque(const Value& value) {
  const auto word = [&](uintptr_t address, size_t index) {
    return read_word(address + index * word_bytes).value_or(0);
  };
  const uintptr_t at = value.address + value.type->offset;
  const uintptr_t other = value.address + value.type->other;
  const uint64_t stride = std::max(value.element().bytes, 1U);
  // libc++ has the map of blocks, the index of the first element, and the size.
  uintptr_t map = word(at, 0);
  uint64_t first = word(other, 0);
  uint64_t count = word(other, 1);
  uint64_t per_block = stride < 256 ? 4096 / stride : 16;
  if (!value.type->is_libcxx) { // it has two iterators, each of these pointers
    enum Word : uint8_t { current, block_begin, block_end, map_entry };
    map = word(at, map_entry);
    first = (word(at, current) - word(at, block_begin)) / stride;
    per_block = (word(at, block_end) - word(at, block_begin)) / stride;
    count = (word(other, map_entry) - map) / word_bytes * per_block +
            (word(other, current) - word(other, block_begin)) / stride - first;
  }
  add(value, ValueKind::size, count);
  for (uint64_t i = 0; per_block != 0 && count < too_many && i < count && take_steps(1); ++i) {
    visit_node(value, word(map, (first + i) / per_block) + (first + i) % per_block * stride, i);
  }
}

/// Only a stream to a string is a value. What goes to a file is seen when it is written.
void Walker::visit_stream(const Value& value) {
  const auto word = [&](uintptr_t address, int index) {
    return read_word(address + index * word_bytes).value_or(0);
  };
  // The Itanium ABI has the offset of the first virtual base, and the type, before a class's table.
  const uintptr_t base = value.address + word(word(value.address, 0), -3);
  const uintptr_t buffer = word(base + value.type->offset, 0);
  const uintptr_t type_name = word(word(word(buffer, 0), -1), 1);
  constexpr std::string_view wanted = "basic_stringbuf";
  constexpr size_t name_bytes = 32;
  const uint8_t* name = memory_.peek(type_name, name_bytes);
  if (name != nullptr && !std::ranges::search(std::span(name, name_bytes), wanted).empty()) {
    // After its table, a buffer has three pointers for reading, and libc++'s has a locale too.
    const int written = value.type->is_libcxx ? 5 : 4;
    visit_sequence(value, word(buffer, written),
                   (word(buffer, written + 1) - word(buffer, written)) / value.element().bytes);
  }
}

} // namespace tacit::runtime
