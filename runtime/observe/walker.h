// Digests the object graph behind a call's values: public fields, the elements of containers, and
// what the observers say of each object.
//
// The walk is breadth first. Each value has a position, which is a hash of the path by which it was
// first met, and a link is digested as the position of its target. So a link to another node makes
// a difference, and an address does not. A facet is the sum of its values' hashes.
#pragma once

#include "abi/observation_log.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/tables.h"
#include "runtime/observe/observer_calls.h"

#include <optional>
#include <span>
#include <utility>

namespace tacit::runtime {

inline bool is_freed(uintptr_t address) {
  return shadow::leaves != nullptr && find_block(address).region == Region::freed;
}

struct WalkSettings {
  uint64_t steps = 0; ///< a power of two. A step is an object, an element, or a line of bytes.
  bool asks = false;
  bool itemizes = false; ///< whether to log each value too
  uint32_t thread = 0;
  bool merges_fields = false; ///< all that a root leads to is one facet
};

/// An object whose observers must be called in a forked copy: the first of its type under its root.
struct Subject {
  const abi::ObservedType* type;
  uintptr_t address;
  uint8_t root;
};

struct Subjects {
  std::array<Subject, 8> items;
  size_t count;
};

/// Each thread has its own. Its initial state is all zeros.
class Walker {
public:
  void begin(const WalkSettings& settings);
  /// `places` has the address of each of the function's members. Walks all that `index` leads to.
  void add_root(const abi::ObservedModule& module, std::span<const abi::Member> members,
                std::span<const uintptr_t> places, size_t index, uint8_t root);
  /// Walks all that a value of the module's type `type` leads to.
  void add_value(const abi::ObservedModule& module, uint32_t type, uintptr_t address, uint64_t key);
  /// Sets whether observers are called, and returns the previous setting.
  bool set_asking(bool asks) { return std::exchange(settings_.asks, asks); }
  void add_number(uint64_t key, uint64_t position, abi::ValueKind kind, uint64_t value);
  void add_text(uint64_t key, uint64_t position, const char* text);
  void add_text(uint64_t key, uint64_t position, std::span<const char> text);
  /// The facets stay valid until the next walk.
  std::span<const abi::Facet> finish();

  /// The identities of the objects with hidden state that the walk met.
  [[nodiscard]] const Vector<uint64_t>& handles() const { return handles_; }
  [[nodiscard]] const Subjects& subjects() const { return subjects_; }
  /// Whether it met an object whose observers it did not ask.
  [[nodiscard]] bool has_left_out_observers() const { return has_left_out_observers_; }
  [[nodiscard]] ObserverCaller& observer_caller() { return observer_caller_; }
  [[nodiscard]] Memory& memory() { return memory_; }
  void release();

private:
  static constexpr uint64_t no_count = UINT64_MAX;

  struct Value {
    const abi::ObservedModule* module;
    const abi::ObservedType* type;
    uintptr_t address;
    uint64_t position;
    uint64_t key;              ///< of its facet
    uint64_t count = no_count; ///< of the elements that it points to, if a sibling says
    bool is_callers = false;   ///< it is a parameter, so it points to a buffer of the caller's

    [[nodiscard]] const abi::ObservedType& element() const { return module->types[type->element]; }
    /// A part of it, in the same facet.
    [[nodiscard]] Value part(const abi::ObservedType& part_type, uintptr_t at,
                             uint64_t name) const {
      return {module, &part_type, at, abi::mix(position, name), key};
    }
  };

  // walker.cc
  void walk_from(const Value& root);
  bool take_steps(uint64_t steps);
  template <typename T = uint64_t>
  std::optional<T> read(uintptr_t address, size_t bytes = sizeof(T));
  std::optional<uint64_t> read_word(uintptr_t address);
  std::optional<uint64_t> read_integer(const Value& value, const abi::Member* bit_field);
  uint64_t count_in(const abi::ObservedModule& module, const abi::Member& length, uintptr_t place);
  void add(const Value& value, abi::ValueKind kind, uint64_t number);
  void add_to_facet(uint64_t key, uint64_t position, uint64_t digest);
  void add_bytes(const Value& value, uint64_t bytes, bool ends_at_null, bool drops_slack);
  void visit(const Value& value, const abi::Member* bit_field = nullptr);
  void visit_array(const Value& value);
  uint64_t count_elements(const Value& first, const Extent& extent);
  uint64_t length_behind(const Value& pointer, const Value& first, const Extent& extent);
  void visit_scalar(const Value& value, const abi::Member* bit_field);
  void visit_pointer(const Value& value);
  void visit_scalars_behind(const Value& pointer, const Value& target, const Extent& extent);
  void visit_elements(const Value& first, uint64_t count);
  void visit_record(const Value& value);
  const abi::Member* member_in_use(const Value& record, const abi::Member& field);
  void visit_field(const Value& record, const abi::Member& field, bool is_of_handle);
  void visit_union(const Value& value);
  void note_unseen_union(const Value& value);
  void note_subject(const Value& value);
  void link(const Value& pointer, const Value& target, uint64_t identity);
  void ask(const Value& value, const Observer& observer);
  bool starts_block(uintptr_t address, const Extent& extent);
  bool holds_address(uintptr_t address, const Extent& extent);

  // containers.cc
  void visit_container(const Value& value);
  void visit_sequence(const Value& value, uintptr_t first, uint64_t count);
  void visit_bits(const Value& value);
  void visit_nodes(const Value& value);
  void visit_tree(const Value& value);
  void visit_deque(const Value& value);
  void visit_stream(const Value& value);
  void visit_node(const Value& value, uintptr_t node, uint64_t index);

  WalkSettings settings_;
  uint64_t steps_left_;
  bool is_cut_short_;
  bool has_left_out_observers_;
  uint32_t nesting_;
  Vector<abi::Facet> facets_;
  Map<uint32_t> facet_numbers_; ///< from 1
  Map<uint64_t> positions_;     ///< of the objects that were met
  Vector<Value> queue_;
  Vector<uint64_t> handles_;
  Subjects subjects_;
  Set unseen_unions_; ///< that have been logged
  /// Objects that observers returned by value.
  size_t answer_count_;
  alignas(16) std::array<std::array<uint8_t, abi::max_result_bytes>, 1U << 16U> answers_;
  ObserverCaller observer_caller_;
  Memory memory_;
};

} // namespace tacit::runtime
