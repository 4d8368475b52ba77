// A function as the runtime knows it: see abi::Function.
#pragma once

#include "abi/probes.h"
#include "trace/model/schema.h"

#include <functional>

namespace tacit::trace {

struct Description {
  FunctionSchema schema;
  /// For each probe. Those that give a value are for its variables, in order.
  std::vector<std::vector<abi::Step>> steps;
  uint32_t max_elements = 0;
  bool is_pure = false; ///< see abi::Function
};

/// It also gives the steps their slots.
std::string encode_description(Description description);
/// With the slots that the steps have, and other bytes in place of the schema.
std::string encode_description(const Description& description, size_t slot_count,
                               std::string_view schema);
/// Throws an Error unless `encode_description` wrote the bytes.
Description decode_description(std::string_view bytes);
uint64_t hash_of_description(std::string_view bytes);

/// Says what to record of a function: it may mark variables as omitted, or erase them.
using Choose = std::function<void(FunctionSchema&)>;
/// The steps that lead to some values. `is_wanted` has a flag for each step that gives one.
std::vector<abi::Step> steps_for(const std::vector<abi::Step>& all, std::vector<bool> is_wanted);
/// Leaves only the steps that lead to what is chosen.
void narrow(Description& description, const Choose& choose);

/// Chooses the footprint, and forgets that there was more.
void drop_spares(FunctionSchema& schema);

} // namespace tacit::trace
