// A line can only ask whether two pointers are equal. So most objects give a sample that says what
// an earlier one did, and only the first of those in a run is sent.
#include "runtime/record/objects.h"

#include "runtime/objects/work.h"
#include "runtime/record/lanes.h"
#include "runtime/record/sampler.h"

namespace tacit::runtime {
namespace {

using abi::ObjectSample;

struct Recording {
  abi::Call call;
  Stream* stream;
};

/// Numbers the addresses of one sample in the order that they come.
class Renumbering {
public:
  uint64_t operator()(uint64_t address) {
    if (address == 0 || address == all_paint) {
      return address;
    }
    size_t index = 0;
    while (index < count_ && addresses_[index] != address) {
      ++index;
    }
    addresses_[index] = address;
    count_ = std::max(count_, index + 1);
    return index + 1;
  }

private:
  std::array<uint64_t, ObjectSample::max_columns> addresses_;
  size_t count_ = 0;
};

std::span<const abi::Step> steps_in(const Stream::Sent* sent) {
  return sent == nullptr ? std::span<const abi::Step>() : abi::steps_of(sent->function, 0);
}

bool is_recorded(void* context, const abi::LinkedType& type) {
  Stream& stream = *static_cast<Recording*>(context)->stream;
  return !steps_in(stream.introduce(type.description, *type.number)).empty();
}

bool is_column_recorded(void* context, const abi::LinkedType& type, uint32_t column) {
  Stream& stream = *static_cast<Recording*>(context)->stream;
  const std::span<const abi::Step> steps =
      steps_in(stream.introduce(type.description, *type.number));
  return std::ranges::find(steps, column * sizeof(uint64_t), &abi::Step::offset) != steps.end();
}

/// Fills in the values that the steps read. Returns a hash of what they say.
uint64_t fill_values(ObjectSample& sample, std::span<const abi::Step> steps, const Visit& visit) {
  constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;
  Renumbering renumbered;
  uint64_t hash = address_of(&visit.type());
  for (const abi::Step& step : steps) {
    if (const size_t column = step.offset / sizeof(uint64_t); column < sample.values.size()) {
      const uint64_t value = sample.values[column] = visit.value(column);
      hash = (hash ^ hash >> 32U ^ (step.op == abi::Op::pointer ? renumbered(value) : value)) * odd;
    }
  }
  return hash;
}

void record_object(void* context, const Visit& visit, Set& seen) {
  auto [call, stream] = *static_cast<Recording*>(context);
  const Stream::Sent* sent = stream->introduce(visit.type().description, *visit.type().number);
  const std::span<const abi::Step> steps = steps_in(sent);
  ObjectSample sample;
  const size_t known = seen.size();
  seen[fill_values(sample, steps, visit)];
  if (steps.empty() || seen.size() == known) {
    return;
  }
  sample.blame = static_cast<uint64_t>(visit.blame);
  if (steps.back().offset == offsetof(ObjectSample, path)) {
    visit.graph->write_path(visit.object, sample.path);
  }
  stream->return_to(call);
  if (uint8_t* out = stream->reserve()) {
    const SampleContext room{stream->memory(),
                             {ObjectSample::max_path_bytes, out + abi::max_record_bytes / 2}};
    out = base::put_varint(abi::put_notice(out, abi::Notice::object), sent->number);
    stream->memory().begin(address_of(__builtin_frame_address(0)));
    Differences form{stream->slots_of(*sent)};
    stream->ring().commit(write_sample(steps, &sample, out, room, form));
  }
}

void record_objects(const abi::Work& work, const void* frame, abi::Call call) {
  Mark mark;
  const Lease lease(mark);
  Recording recording{call, lease.stream()};
  const Visitor visitor{current_run.load(std::memory_order_relaxed), &recording, is_recorded,
                        is_column_recorded, record_object};
  end_work(work, frame, recording.stream == nullptr ? nullptr : &visitor);
}

} // namespace

TACIT_PROBE void announce_work(const abi::Work* work, const void* frame) {
  const uintptr_t stack = address_of(__builtin_frame_address(0));
  if (work == nullptr) [[unlikely]] {
    resume_work(frame, stack);
  } else if (!is_under_way(*work, frame, stack)) {
    begin_work(*work, frame, stack);
  }
}

TACIT_PROBE void record_work(const abi::Work* work, const void* frame, abi::Call call) {
  if (static_cast<int64_t>(call) > 0) {
    record_objects(*work, frame, call);
  } else {
    end_work(*work, frame, nullptr);
  }
}

} // namespace tacit::runtime
