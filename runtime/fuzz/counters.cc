#include "runtime/fuzz/counters.h"

#include <cstring>

namespace tacit::runtime {

const abi::Counters* describe_blocks(abi::Exchange& exchange) {
  exchange.blocks = exchange.word_bytes = 0;
  for (const abi::Counters* each = all_counters; each != nullptr; each = each->next) {
    for (size_t i = 0; i < each->blocks && exchange.blocks < abi::max_blocks; ++i) {
      exchange.hashes[exchange.blocks++] = each->hashes[i];
    }
    if (exchange.word_bytes + each->word_bytes <= exchange.words.size()) {
      std::memcpy(&exchange.words[exchange.word_bytes], each->words, each->word_bytes);
      exchange.word_bytes += each->word_bytes;
    }
    std::memset(each->counts, 0, each->blocks);
  }
  return all_counters;
}

void report_hits(const abi::Counters* counted, abi::Exchange& exchange) {
  uint32_t used = 0;
  uint32_t first = 0;
  for (const abi::Counters* each = counted;
       each != nullptr && first + each->blocks <= abi::max_blocks; each = each->next) {
    // The counts are padded to whole words.
    for (uint32_t at = 0; at < each->blocks; at += sizeof(uint64_t)) {
      uint64_t word = 0;
      __builtin_memcpy(&word, each->counts + at, sizeof word);
      if (word != 0) {
        __builtin_memset(each->counts + at, 0, sizeof word);
      }
      for (uint32_t block = first + at; word != 0; word >>= 8U, ++block) {
        exchange.hits[used] = {block, static_cast<uint8_t>(word)};
        used += static_cast<uint8_t>(word) != 0 ? 1 : 0;
      }
    }
    first += each->blocks;
  }
  exchange.hit_count = used;
}

} // namespace tacit::runtime

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void __tacit_add_counters(tacit::abi::Counters* added) {
  added->next = tacit::runtime::all_counters;
  tacit::runtime::all_counters = added;
}
