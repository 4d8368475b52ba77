#include "compare/verdict/baseline.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/compression.h"
#include "base/text.h"

#include <bit>

namespace tacit::compare {

using namespace base;

namespace {

uint64_t digest_of(const Test& test, const std::set<uint64_t>& noise) {
  uint64_t digest = 0;
  for_each_observation(test, [&](const ObservationKey& subject, uint64_t value) {
    const uint64_t id = subject.id();
    digest += noise.contains(id) ? 0 : mix_hash(id, value);
  });
  // To the nearest power of two, the cost of each call counts as well.
  for (const Call& call : test.calls) {
    if (is_much_more_work(0, call.work()) || is_much_deeper(0, call.depth())) {
      digest =
          mix_hash(mix_hash(digest, std::bit_width(call.work())), std::bit_width(call.depth()));
    }
  }
  return digest;
}

} // namespace

std::optional<std::vector<const Test*>> Baseline::match(const Observation& run) const {
  std::multimap<uint64_t, const Summary*> unmatched;
  for (const Summary& each : tests) {
    unmatched.emplace(each.key, &each);
  }
  std::vector<const Test*> added;
  for (const Test& test : run.tests) {
    const auto [begin, end] = unmatched.equal_range(test.key);
    const uint64_t whole = begin == end ? 0 : digest_of(test, {});
    const auto same = std::find_if(begin, end, [&](const auto& each) {
      const Summary& old = *each.second;
      return old.digest == (old.noise.empty() ? whole : digest_of(test, old.noise)) &&
             !is_much_more_work(old.work, test.total_work()) &&
             !is_much_deeper(old.depth, test.depth);
    });
    if (same != end) {
      unmatched.erase(same);
    } else if (!test.is_idle()) {
      added.push_back(&test);
    }
  }
  run.release_pages();
  return unmatched.empty() ? std::optional(added) : std::nullopt;
}

Baseline summarize(const Observation& base, const NoisyObservations& noise) {
  Baseline baseline{.build = base.build};
  base.add_costs(baseline.costs);
  for (const Test& test : base.tests) {
    const auto found = noise.find(&test);
    const std::set<uint64_t> own = found == noise.end() ? std::set<uint64_t>() : found->second;
    if (!test.is_idle()) {
      baseline.tests.push_back(
          {test.key, digest_of(test, own), test.total_work(), test.depth, own});
    }
  }
  base.release_pages();
  return baseline;
}

std::string encode_baseline(const Baseline& baseline) {
  ByteWriter out;
  out.each(baseline.tests, [&](const Baseline::Summary& test) {
    out.fixed(std::array{test.key, test.digest, test.work, test.depth});
    out.each(test.noise, [&](uint64_t id) { out.fixed(id); });
  });
  out.each(baseline.costs, [&](const auto& each) {
    out.fixed(each.first);
    out.fixed(each.second);
  });
  out.sized(trace::encode_entities(baseline.build.entities));
  out.each(baseline.build.files, [&](const auto& each) {
    out.sized(each.first);
    out.fixed(each.second);
  });
  out.fixed(baseline.environment);
  out.each(baseline.noise_names, [&](const std::string& name) { out.sized(name); });
  return compress(out.bytes);
}

Baseline decode_baseline(std::string_view bytes) {
  constexpr size_t max_bytes = size_t{1} << 30U;
  const std::string whole = decompress(bytes, max_bytes);
  ByteReader in(whole);
  Baseline baseline;
  in.each([&] {
    const auto [key, digest, work, depth] = in.fixed<std::array<uint64_t, 4>>();
    Baseline::Summary& test =
        baseline.tests.emplace_back(Baseline::Summary{key, digest, work, depth});
    in.each([&] { test.noise.insert(in.fixed<uint64_t>()); });
  });
  in.each([&] {
    Cost& cost = baseline.costs[in.fixed<abi::Name>()];
    cost = in.fixed<Cost>();
  });
  trace::decode_entities(in.sized(), baseline.build.entities);
  in.each([&] {
    uint64_t& digest = baseline.build.files[std::string(in.sized())];
    digest = in.fixed<uint64_t>();
  });
  baseline.environment = in.fixed<uint64_t>();
  in.each([&] { baseline.noise_names.emplace_back(in.sized()); });
  return baseline;
}

} // namespace tacit::compare
