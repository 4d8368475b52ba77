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
  uint8_t* out = stream.reserve();
  return out != nullptr && concurrent.load(std::memory_order_relaxed) ? stream.keep_time(out) : out;
}

/// Returns the end of what it wrote at `out`.
template <typename Form>
[[gnu::always_inline]] inline uint8_t* write_row(Stream& stream, const Stream::Sent& sent,
                                                 std::span<const abi::Step> steps,
                                                 const void* frame, uint8_t* out, Form& form) {
  // Room is kept for this many steps, or for more where a probe has more. Elements get the rest.
  constexpr size_t usual_steps = abi::CallShape::max_variables;
  const size_t element_bytes = (max_steps - std::max(steps.size(), usual_steps)) * max_step_bytes;
  const SampleContext context{stream.memory(), {sent.function->max_elements, out + element_bytes}};
  stream.memory().begin(address_of(__builtin_frame_address(0)));
  return write_sample(steps, frame, out, context, form);
}

[[gnu::always_inline]] inline uint8_t* write_differences(Stream& stream, const Stream::Sent& sent,
                                                         std::span<const abi::Step> steps,
                                                         const void* frame, uint8_t* row) {
  Differences form{stream.slots_of(sent)};
  return write_row(stream, sent, steps, frame, row, form);
}

[[gnu::noinline]] inline uint8_t* write_plain_row(Stream& stream, const Stream::Sent& sent,
                                                  std::span<const abi::Step> steps,
                                                  const void* frame, uint8_t* row) {
  const auto variables =
      static_cast<size_t>(std::ranges::count_if(steps, abi::gives_value, &abi::Step::op));
  PlainRow form(row, variables);
  return write_row(stream, sent, steps, frame,
                   row + abi::words_in_part(variables) * sizeof(uint64_t), form);
}

/// In the form that the function's rows have.
[[gnu::always_inline]] inline uint8_t* write_values(Stream& stream, const Stream::Sent& sent,
                                                    std::span<const abi::Step> steps,
                                                    const void* frame, uint8_t* row) {
  return sent.shape != nullptr ? write_plain_row(stream, sent, steps, frame, row)
                               : write_differences(stream, sent, steps, frame, row);
}

} // namespace tacit::runtime
