// Writes the values of one probe to a stream's ring, in either form.
#pragma once

#include "runtime/record/sampler.h"
#include "runtime/record/stream.h"

#include <algorithm>

namespace tacit::runtime {

inline constexpr size_t max_head_bytes = 4 * max_step_bytes;
inline constexpr size_t max_steps = (abi::max_record_bytes - max_head_bytes) / max_step_bytes;

/// Room for a record, with the time in it if threads need that. Null if it cannot be recorded.
[[gnu::always_inline]] inline uint8_t* begin_record(Stream& stream, const Stream::Sent& sent,
                                                    std::span<const abi::Step> steps) {
  if (steps.size() > max_steps) [[unlikely]] {
    stream.send_notice(abi::Notice::lost, abi::Lost::too_large, sent.number + 1);
    return nullptr;
  }
  uint8_t* out = stream.ring().reserve();
  return out != nullptr && concurrent.load(std::memory_order_relaxed) ? stream.keep_time(out) : out;
}

/// Returns the end of the row.
template <typename Form>
[[gnu::always_inline]] inline uint8_t*
write_row(Stream& stream, const Stream::Sent& sent, std::span<const abi::Step> steps,
          const void* frame, uint8_t* row, size_t words, Form form) {
  // Room is kept for this many steps, or for more where a probe has more. Elements get the rest.
  constexpr size_t usual_steps = 4096;
  const size_t element_bytes = (max_steps - std::max(steps.size(), usual_steps)) * max_step_bytes;
  const SampleContext context{stream.memory(), {sent.function->max_elements, row + element_bytes}};
  stream.memory().begin(address_of(__builtin_frame_address(0)));
  return write_sample(steps, frame, row + words * sizeof(uint64_t), context, form);
}

[[gnu::always_inline]] inline uint8_t* write_differences(Stream& stream, const Stream::Sent& sent,
                                                         std::span<const abi::Step> steps,
                                                         const void* frame, uint8_t* row) {
  return write_row(stream, sent, steps, frame, row, 0, Differences{stream.slots_of(sent)});
}

[[gnu::always_inline]] inline uint8_t* write_plain_row(Stream& stream, const Stream::Sent& sent,
                                                       std::span<const abi::Step> steps,
                                                       const void* frame, uint8_t* row,
                                                       size_t words) {
  return write_row(stream, sent, steps, frame, row, words, PlainRow{row});
}

} // namespace tacit::runtime
