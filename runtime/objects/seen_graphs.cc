#include "runtime/objects/seen_graphs.h"

#include "runtime/memory/scalars.h"

#include <algorithm>

namespace tacit::runtime {

namespace {

constexpr size_t max_graphs = size_t{1} << 16U;
/// A larger one is unlikely to come again.
constexpr size_t max_objects = 256;

/// Another library may be loaded at the same address.
uint64_t key_of(const abi::LinkedType& type) {
  return mixed(address_of(&type), uint64_t{type.column_count} << 32U | type.bit);
}

uint64_t bit_of(uint32_t field) {
  return uint64_t{1} << std::min(field, 63U);
}

bool is_number(const abi::FieldLayout& field) {
  using abi::FieldKind;
  return base::is_among(field.kind,
                        {FieldKind::unsigned_integer, FieldKind::signed_integer, FieldKind::real});
}

} // namespace

bool SeenGraphs::add_type(const abi::LinkedType& type) {
  const size_t known = types_.size();
  types_[key_of(type)];
  return types_.size() > known;
}

void SeenGraphs::note_column(const abi::LinkedType& type, abi::Column column) {
  const abi::LinkedType* owner =
      column.start == abi::Column::none ? &type : type.fields[column.start].target;
  if (column.field != abi::Column::none) {
    noted_fields_[key_of(*owner)] |= bit_of(column.field);
  }
}

bool SeenGraphs::add(const Graph& graph) {
  if (graph.size() > max_objects) {
    return true;
  }
  addresses_.clear();
  const auto number_of = [&](uint64_t address) {
    if (address == 0 || address == all_paint) {
      return address;
    }
    uint64_t& number = addresses_[address];
    return number != 0 ? number : number = addresses_.size();
  };
  uint64_t hash = 0;
  for (Graph::Number number = 0; number < graph.size(); ++number) {
    const Graph::Object& object = graph[number];
    hash = mixed(hash, key_of(*object.type) << 1U | (graph.is_sample(number) ? 1U : 0U));
    hash = mixed(hash, number_of(object.address));
    const uint64_t* noted = noted_fields_.find(key_of(*object.type));
    for (uint32_t field = 0; field < object.type->field_count; ++field) {
      const auto [value, target] = graph.slot(number, field);
      const bool is_noted = noted != nullptr && (*noted & bit_of(field)) != 0;
      if (is_number(object.type->fields[field].layout)) {
        hash = is_noted ? mixed(hash, value) : hash;
      } else {
        // The address of an object is numbered with that object.
        hash = mixed(hash, target + (is_noted && !is_object(target) ? number_of(value) << 32U : 0));
      }
    }
  }
  if (hashes_.size() == max_graphs) {
    hashes_.clear();
  }
  const size_t known = hashes_.size();
  hashes_[hash];
  return hashes_.size() > known;
}

void SeenGraphs::clear() {
  types_.clear();
  noted_fields_.clear();
  hashes_.clear();
}

void SeenGraphs::release() {
  types_.release();
  noted_fields_.release();
  addresses_.release();
  hashes_.release();
}

} // namespace tacit::runtime
