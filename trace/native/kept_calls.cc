#include "trace/native/kept_calls.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

constexpr size_t max_bytes = 64 * mebibyte;

size_t bytes_of(const KeptCall& kept) {
  return sizeof kept + kept.words.size() * sizeof(int64_t) + kept.elements.size();
}

} // namespace

void KeptCalls::add(KeptCall kept) {
  if (bytes_ > max_bytes) {
    make_room();
  }
  kept.call.is_kept = true;
  kept.age = added_++;
  const abi::Call id = kept.call.id;
  if (const auto [entry, is_new] = calls_.try_emplace(id, std::move(kept)); is_new) {
    bytes_ += bytes_of(entry->second);
  }
}

void KeptCalls::add_all(KeptCalls&& others) {
  for (auto& [id, kept] : others.calls_) {
    add(std::move(kept));
  }
}

KeptCall* KeptCalls::find(abi::Call id) {
  const auto found = calls_.find(id);
  return found == calls_.end() ? nullptr : &found->second;
}

void KeptCalls::end(abi::Call id) {
  KeptCall* kept = find(id);
  if (kept == nullptr) {
    return;
  }
  // A loop's sample from a thread that the call ran on earlier may not have been read yet.
  if (kept->is_shared || kept->call.layout->points.size() > abi::first_inner_probe) {
    kept->has_ended = true;
  } else {
    bytes_ -= bytes_of(*kept);
    calls_.erase(id);
  }
}

void KeptCalls::make_room() {
  std::vector<const KeptCall*> by_worth;
  by_worth.reserve(calls_.size());
  for (const auto& [id, kept] : calls_) {
    by_worth.push_back(&kept);
  }
  std::ranges::sort(by_worth, {},
                    [](const KeptCall* each) { return std::pair(!each->has_ended, each->age); });
  for (auto least = by_worth.begin(); bytes_ > max_bytes / 2; ++least) {
    const abi::Call id = (*least)->call.id;
    bytes_ -= bytes_of(**least);
    calls_.erase(id);
  }
}

std::string carry(const KeptCall& kept) {
  std::array<uint8_t, max_varint_bytes> head{};
  ByteWriter out{{head.data(), abi::put_notice(head.data(), abi::Notice::carried)}};
  out.varint(kept.call.id);
  out.varint(kept.call.event.objects);
  out.sized(kept.call.layout->schema);
  write_values(out, *kept.call.layout, kept.words, kept.elements);
  return std::move(out.bytes);
}

KeptCall read_carried(ByteReader& in, Expansion& expansion) {
  const abi::Call id = in.varint();
  const auto due = static_cast<uint16_t>(in.varint());
  const Layout& layout = layout_of(in.sized(), expansion);
  KeptCall kept{.call = {.layout = &layout,
                         .id = id,
                         .event = {.call = id & abi::call_mask, .objects = due},
                         .has_gaps = true},
                .words = std::vector<int64_t>(words_in_part(layout.fields[0].size())),
                .is_shared = true};
  RawRows row;
  std::vector<uint64_t> slots(layout.slot_count);
  read_values(in, layout.fields[0], slots.data(), kept.words.data(), row);
  kept.elements.assign(row.elements.data(), row.elements.data() + row.elements.size());
  return kept;
}

} // namespace tacit::trace
