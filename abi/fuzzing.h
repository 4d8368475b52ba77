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
/// nor that of the blocks before it has changed. A hash with `result_bit` is not of a block: its
/// count is a digest of what one function has returned.
struct Counters {
  Counters* next;
  uint8_t* counts;
  const uint64_t* hashes;
  uint64_t blocks;
  const char* words; ///< constants that the code compares with, each after a byte for its size
  uint64_t word_bytes;
};

inline constexpr uint64_t result_bit = 1;
/// A hash with both of these is of one operation. Its count is 1 if that was undefined, as a signed
/// overflow or an index out of bounds is.
inline constexpr uint64_t undefined_bits = 3;

/// Is set for a program that the search starts, which is the leader of its process group. A
/// libFuzzer target then takes one input from standard input, whatever its arguments are.
inline constexpr const char* role_variable = "TACIT_FUZZ_ROLE";
inline constexpr char single_role = '1';
/// It answers each Request that comes on the socket.
inline constexpr char server_role = 's';
inline constexpr int socket_descriptor = 198;
inline constexpr int exchange_descriptor = 199;

enum class Request : uint8_t {
  run,
  run_and_exit, ///< it ends as any process does, and gives no answer
  mutate,       ///< with LLVMFuzzerCustomMutator
  go_on,        ///< after Answer::wants_mutation
};

enum class Answer : uint8_t {
  ready,
  spent,          ///< the process cannot take another input
  wants_mutation, ///< the custom mutator has called LLVMFuzzerMutate
};

inline constexpr size_t max_blocks = size_t{1} << 21U;

/// Shared memory.
struct Exchange {
  struct Hit {
    uint32_t block : 24;
    uint32_t count : 8;
  };
  // Of the program, before its first answer.
  bool is_target; ///< it has LLVMFuzzerTestOneInput, perhaps under a main of its own
  bool has_mutator;
  bool takes_many_inputs;
  uint32_t blocks;
  uint32_t word_bytes;
  std::array<uint64_t, max_blocks> hashes;
  std::array<char, size_t{1} << 20U> words;
  // Of the last input.
  int32_t status;
  uint32_t hit_count;
  std::array<Hit, max_blocks> hits;
  // What is being mutated.
  struct Mutation {
    uint32_t size;
    uint32_t max_size;
    uint32_t seed;
    std::array<uint8_t, size_t{1} << 24U> bytes;
  } mutation;
};

} // namespace tacit::abi
