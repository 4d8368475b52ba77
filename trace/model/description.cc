#include "trace/model/description.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/compression.h"
#include "base/text.h"

#include <algorithm>
#include <bitset>
#include <ranges>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

/// Never 0, which marks a free place in abi::Choices.
uint64_t hash_of(std::string_view bytes) {
  return std::max<uint64_t>(hash_text(bytes), 1);
}

} // namespace

std::vector<abi::Step> steps_for(const std::vector<abi::Step>& all, std::vector<bool> is_wanted) {
  std::vector<abi::Step> kept;
  std::bitset<abi::register_count> is_read;
  for (size_t i = all.size(); i-- > 0;) {
    const abi::Step& step = all[i];
    bool is_needed = false;
    if (abi::gives_value(step.op)) {
      is_needed = is_wanted.back();
      is_wanted.pop_back();
    } else {
      is_needed = is_read[step.target];
      is_read.reset(step.target);
    }
    if (is_needed) {
      is_read.set(step.base).set(step.other_base);
      kept.push_back(step);
    }
  }
  std::ranges::reverse(kept);
  return kept;
}

std::string encode_description(Description description) {
  const Slots slots = slots_of(description.schema);
  for (size_t probe = 0; probe < description.steps.size(); ++probe) {
    auto slot = slots.of_variables[probe].begin();
    for (abi::Step& step : description.steps[probe]) {
      step.slot = abi::gives_value(step.op) ? *slot++ : 0;
    }
  }
  return encode_description(description, slots.count, compress(encode_schema(description.schema)));
}

std::string encode_description(const Description& description, size_t slot_count,
                               std::string_view schema) {
  ByteWriter starts;
  ByteWriter steps;
  uint32_t count = 0;
  for (const std::vector<abi::Step>& probe : description.steps) {
    starts.fixed(count);
    std::ranges::for_each(probe, [&](const abi::Step& step) { steps.fixed(step); });
    count += static_cast<uint32_t>(probe.size());
  }
  starts.fixed(count);
  ByteWriter out;
  out.fixed(abi::Function{static_cast<uint32_t>(description.steps.size()), count,
                          static_cast<uint32_t>(schema.size()), description.max_elements,
                          static_cast<uint32_t>(slot_count), description.is_pure ? 1U : 0U});
  out.bytes.append(starts.bytes).append(steps.bytes).append(schema);
  out.fixed(hash_of(out.bytes));
  return std::move(out.bytes);
}

uint64_t hash_of_description(std::string_view bytes) {
  return hash_of(bytes.substr(0, bytes.size() - sizeof(uint64_t)));
}

Description decode_description(std::string_view bytes) {
  ByteReader in(bytes);
  const auto head = in.fixed<abi::Function>();
  if (ByteReader(bytes.substr(bytes.size() - sizeof(uint64_t))).fixed<uint64_t>() !=
      hash_of_description(bytes)) {
    throw Error("the program overwrote the description of a function");
  }
  Description description{.max_elements = head.max_elements, .is_pure = head.is_pure != 0};
  for (uint32_t probe = 0, start = in.fixed<uint32_t>(); probe < head.probe_count; ++probe) {
    const auto end = in.fixed<uint32_t>();
    description.steps.emplace_back(end - std::exchange(start, end));
  }
  for (abi::Step& step : description.steps | std::views::join) {
    step = in.fixed<abi::Step>();
  }
  description.schema =
      decode_schema(decompress(in.bytes(head.schema_bytes), description_limit.most));
  return description;
}

void narrow(Description& description, const Choose& choose) {
  const std::vector<Probe> before = description.schema.probes;
  choose(description.schema);
  for (size_t probe = 0; probe < before.size(); ++probe) {
    const std::vector<Variable>& chosen = description.schema.probes[probe].variables;
    std::vector<bool> is_wanted;
    auto next = chosen.begin();
    for (const Variable& variable : before[probe].variables) {
      const bool stays = next != chosen.end() && next->path == variable.path &&
                         next->is_spare == variable.is_spare;
      is_wanted.push_back(stays && !next->is_omitted);
      next += stays ? 1 : 0;
    }
    description.steps[probe] = steps_for(description.steps[probe], std::move(is_wanted));
  }
}

void drop_spares(FunctionSchema& schema) {
  for (Probe& probe : schema.probes) {
    std::erase_if(probe.variables, std::mem_fn(&Variable::is_spare));
  }
}

} // namespace tacit::trace
