#include "api/search/edit.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tacit::api {
namespace {

using trace::ApiDefinition;

constexpr size_t max_edited_functions = 64;

/// One copy of a function in the driver.
struct Copy {
  const ApiDefinition* definition;
  uint32_t first_block;
  bool has_new_code;
  std::vector<uint32_t> new_blocks;
};

std::vector<Copy> edited_copies(Definitions before, Definitions after, const Runner& old,
                                const Runner& now) {
  std::set<std::pair<std::string_view, uint64_t>> old_codes;
  for (const ApiDefinition& each : before) {
    old_codes.emplace(each.name, each.code);
  }
  std::unordered_map<uint64_t, const ApiDefinition*> by_first_block;
  for (const ApiDefinition& each : after) {
    by_first_block.emplace(each.first_block, &each);
  }
  const std::unordered_set<uint64_t> old_blocks(old.block_hashes().begin(),
                                                old.block_hashes().end());
  std::vector<Copy> copies;
  for (uint32_t block = 0; const uint64_t hash : now.block_hashes()) {
    if (const auto found = by_first_block.find(hash); found != by_first_block.end()) {
      const ApiDefinition& each = *found->second;
      copies.push_back({&each, block, !old_codes.contains({each.name, each.code})});
    }
    if (!copies.empty() && !old_blocks.contains(hash) && (hash & abi::result_bit) == 0) {
      copies.back().new_blocks.push_back(block);
    }
    ++block;
  }
  std::erase_if(copies,
                [](const Copy& each) { return !each.has_new_code && each.new_blocks.empty(); });
  return copies;
}

} // namespace

Edit find_edit(Definitions before, Definitions after, const Runner& old, const Runner& now) {
  std::vector<Copy> copies = edited_copies(before, after, old, now);
  std::ranges::stable_partition(copies, &Copy::has_new_code);
  Edit edit;
  for (const Copy& copy : copies) {
    const ApiDefinition& definition = *copy.definition;
    // A lambda is a part of its function.
    const std::string name = definition.name.substr(0, definition.name.find("::["));
    const auto bit = static_cast<uint32_t>(
        std::ranges::find(edit.functions, name, &EditedFunction::name) - edit.functions.begin());
    if (bit == max_edited_functions) {
      continue;
    }
    if (bit == edit.functions.size()) {
      edit.functions.push_back({name, definition.file, definition.line, copy.has_new_code});
    }
    edit.functions[bit].ids.insert(definition.id);
    edit.watches.push_back({copy.first_block, bit});
    for (const uint32_t block : copy.new_blocks) {
      edit.new_blocks[block] = bit;
    }
  }
  std::ranges::sort(edit.watches, {}, &abi::Watch::block);
  return edit;
}

} // namespace tacit::api
