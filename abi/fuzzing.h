// What a program that was built with --tacit-fuzz and the search agree on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tacit::abi {

inline constexpr const char* counters_symbol = "__tacit_add_counters";
/// Makes tacit-cc build as with --tacit-fuzz.
inline constexpr const char* fuzz_variable = "TACIT_FUZZ";

/// An object file's basic blocks. A block's hash is the same in every build where neither its code
/// nor that of the blocks before it has changed.
struct Counters {
  Counters* next;
  uint8_t* counts;
  const uint64_t* hashes;
  uint64_t blocks;
  const char* words; ///< constants that the code compares with, each after a byte for its size
  uint64_t word_bytes;
};

/// If it is set, the leader of the process group runs an input for each byte that comes on the
/// socket, and answers with a Served.
inline constexpr const char* server_variable = "TACIT_FUZZ_SERVE";
inline constexpr int input_descriptor = 197;
inline constexpr int socket_descriptor = 198;
inline constexpr int exchange_descriptor = 199;

enum class Served : uint8_t {
  ready,
  spent, ///< the process cannot take another input
};

inline constexpr size_t max_blocks = size_t{1} << 21U;

/// Shared memory.
struct Exchange {
  struct Hit {
    uint32_t block : 24;
    uint32_t count : 8;
  };
  // Of the program, before its first answer.
  uint32_t blocks;
  uint32_t word_bytes;
  std::array<uint64_t, max_blocks> hashes;
  std::array<char, size_t{1} << 20U> words;
  // Of the last input.
  int32_t status;
  uint32_t hit_count;
  std::array<Hit, max_blocks> hits;
};

} // namespace tacit::abi
