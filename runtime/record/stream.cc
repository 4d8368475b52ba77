#include "runtime/record/stream.h"

#include "runtime/record/blocked_signals.h"
#include "runtime/record/catalogues.h"
#include "runtime/record/choices.h"

#include <utility>

namespace tacit::runtime {
namespace {

std::atomic<uint32_t> functions_seen = 0;

} // namespace

void Stream::forget_functions() {
  generation_ += 1;
  functions_sent_ = 0;
  slots_used_ = 0;
  counts_.forget();
}

void Stream::open() {
  const BlockedSignals blocked;
  const RingOwner owner = ring_owner();
  ring_.close();
  run_ = owner.run;
  forget_functions();
  nesting_.forget();
  open_calls_.clear();
  fill_bytes(wanted_.data(), 0, sizeof wanted_);
  reciprocal_ = session->sampling > 1 ? UINT64_MAX / session->sampling + 1 : 0;
  const uint64_t number = session->last_stream.fetch_add(1) % abi::max_streams + 1;
  latest_call_ = number << abi::call_bits | (latest_call_ & abi::call_mask);
  latest_written_ = latest_call_;
  if (uint8_t* out = ring_.open(*session, owner) ? ring_.reserve() : nullptr) {
    out = abi::put_head(out, abi::Record::begin, static_cast<uint32_t>(abi::StreamVersion::second));
    ring_.commit(put_tick(describe_run(owner, base::put_varint(out, latest_call_))));
  }
}

void Stream::restart() {
  if (ring_.is_open()) {
    ring_.rewind();
    send_held();
    send_uses();
    counts_.send(ring_);
    open_calls_.lose_track();
    latest_written_ = latest_call_;
    forget_functions();
    nesting_.forget();
    send_notice(abi::Notice::restart, latest_call_);
  }
}

Stream::Sent* Stream::send_schema(const abi::Function* function, abi::FunctionNumber& number) {
  if (number.load() == 0 && functions_seen.load() < max_functions) {
    const uint32_t fresh = functions_seen.fetch_add(1) + 1;
    uint32_t unset = 0;
    number.compare_exchange_strong(unset, fresh < max_functions ? fresh : 0);
  }
  if (number.load() == 0) {
    send_notice(abi::Notice::lost, abi::Lost::too_many_functions, 0);
    return nullptr;
  }
  const Choice choice = choice_for(function, *session, ring_);
  function = choice.function;
  if (slots_used_ + function->slot_count > max_slots) {
    restart();
  }
  if (!ring_.send_description(0, abi::schema_of(function))) {
    return nullptr;
  }
  fill_bytes(&slots_[slots_used_], 0, function->slot_count * sizeof(uint64_t));
  Sent& sent = sent_[number.load()];
  sent = {.function = function,
          .shape = choice.shape,
          .generation = generation_,
          .number = functions_sent_++,
          .first_slot = slots_used_,
          .is_bare = choice.shape != nullptr && choice.shape->is_bare};
  slots_used_ += function->slot_count;
  send_catalogues(*session, ring_);
  return &sent;
}

// The reader would wait in vain for a call of another run, so it is not told of that.
void Stream::resume(abi::Call call) {
  const bool is_of_this_run =
      abi::stream_of(call) > last_stream_before_run.load(std::memory_order_relaxed);
  if (!is_of_this_run && !open_calls_.has(call)) {
    nesting_.return_to(call);
    return;
  }
  send_held();
  if (is_of_this_run && !nesting_.is_on_top(call)) {
    send_notice(abi::Notice::resume, latest_written_ - call);
  }
  nesting_.return_to(call);
  open_calls_.return_to(call);
}

void Stream::send_each_held() {
  for (uint32_t place = 0; place < held_bytes(); place += held_at(place).stride()) {
    const abi::PlainCall& call = held_at(place);
    if (uint8_t* out = ring_.reserve()) {
      out = concurrent.load(std::memory_order_relaxed) ? keep_time(out) : out;
      ring_.commit(put_sized(abi::put_notice(out, abi::Notice::held),
                             {reinterpret_cast<const uint8_t*>(&call), call.stride()}));
    }
    latest_written_ = call.id;
    nesting_.enter(call.id);
  }
  hold_up_to(0);
}

void Stream::send_uses() {
  if (uint8_t* out = use_count() == 0 ? nullptr : ring_.reserve()) {
    const auto* uses = reinterpret_cast<const uint8_t*>(ring_.backlog().uses.data());
    out =
        put_sized(abi::put_notice(out, abi::Notice::uses), {uses, use_count() * sizeof(abi::Use)});
    ring_.commit(out);
  }
  ring_.ring().use_count.store(0, std::memory_order_relaxed);
}

void Stream::want_entry(abi::Call call) {
  if (has_other_runs.load(std::memory_order_relaxed) &&
      std::exchange(wanted_[call % wanted_.size()], call) != call) {
    ring_.want(call);
  }
}

} // namespace tacit::runtime
