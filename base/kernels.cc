#include "base/kernels.h"

#include "base/text.h"

#include <bit>

// Highway includes this file once for each instruction set, and picks one when the program runs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tacit::base::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag>
hn::Mask<Tag> load_present(Tag tag, const uint8_t* present) {
  const auto words =
      hn::PromoteTo(hn::Rebind<int32_t, Tag>(), hn::LoadU(hn::Rebind<uint8_t, Tag>(), present));
  return hn::Gt(hn::PromoteTo(tag, words), hn::Zero(tag));
}

template <typename Tag>
void widen(hn::Vec<Tag>& least, hn::Vec<Tag>& greatest, hn::Mask<Tag> present,
           hn::Vec<Tag> values) {
  least = hn::IfThenElse(present, hn::Min(least, values), least);
  greatest = hn::IfThenElse(present, hn::Max(greatest, values), greatest);
}

template <typename Tag>
Extremes reduce(Tag tag, hn::Vec<Tag> least, hn::Vec<Tag> greatest) {
  return {hn::GetLane(hn::MinOfLanes(tag, least)), hn::GetLane(hn::MaxOfLanes(tag, greatest))};
}

// Each scan takes whole vectors from row `at`, and is then run with one lane for the rest.
template <typename Tag>
void scan_extremes_from(Tag tag, size_t& at, std::span<const int64_t> values,
                        const uint8_t* present, Extremes& result) {
  auto least = hn::Set(tag, result.least);
  auto greatest = hn::Set(tag, result.greatest);
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    widen<Tag>(least, greatest, load_present(tag, present + at), hn::LoadU(tag, &values[at]));
  }
  result = reduce(tag, least, greatest);
}

Extremes scan_extremes(std::span<const int64_t> values, const uint8_t* present) {
  Extremes result;
  size_t at = 0;
  scan_extremes_from(hn::ScalableTag<int64_t>(), at, values, present, result);
  scan_extremes_from(hn::CappedTag<int64_t, 1>(), at, values, present, result);
  return result;
}

template <typename Tag>
void scan_pair_from(Tag tag, size_t& at, std::span<const int64_t> a, const uint8_t* a_present,
                    const int64_t* b, const uint8_t* b_present, PairScan& result) {
  auto least_difference = hn::Set(tag, result.difference.least);
  auto greatest_difference = hn::Set(tag, result.difference.greatest);
  auto least_sum = hn::Set(tag, result.sum.least);
  auto greatest_sum = hn::Set(tag, result.sum.greatest);
  auto equal = hn::FirstN(tag, 0);
  for (; at + hn::Lanes(tag) <= a.size(); at += hn::Lanes(tag)) {
    const auto present =
        hn::And(load_present(tag, a_present + at), load_present(tag, b_present + at));
    const auto x = hn::LoadU(tag, &a[at]);
    const auto y = hn::LoadU(tag, b + at);
    widen<Tag>(least_difference, greatest_difference, present, hn::Sub(x, y));
    widen<Tag>(least_sum, greatest_sum, present, hn::Add(x, y));
    equal = hn::Or(equal, hn::And(present, hn::Eq(x, y)));
  }
  result = {reduce(tag, least_difference, greatest_difference),
            reduce(tag, least_sum, greatest_sum), result.any_equal || !hn::AllFalse(tag, equal)};
}

PairScan scan_pair(std::span<const int64_t> a, const uint8_t* a_present, const int64_t* b,
                   const uint8_t* b_present) {
  PairScan result;
  size_t at = 0;
  scan_pair_from(hn::ScalableTag<int64_t>(), at, a, a_present, b, b_present, result);
  scan_pair_from(hn::CappedTag<int64_t, 1>(), at, a, a_present, b, b_present, result);
  return result;
}

// The compiler does best with the remaining loops, once it knows the instruction set.

Magnitude add_scaled(std::span<int64_t> totals, const int64_t* HWY_RESTRICT values,
                     int64_t factor) {
  int64_t sizes = 0;
  int64_t signs = 0;
  for (size_t i = 0; i < totals.size(); ++i) {
    totals[i] =
        static_cast<int64_t>(static_cast<uint64_t>(totals[i]) +
                             static_cast<uint64_t>(values[i]) * static_cast<uint64_t>(factor));
    sizes |= values[i] ^ values[i] >> 63;
    signs |= values[i];
  }
  return {static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(sizes))) + 1, signs < 0};
}

void choose_by_sign(std::span<const int64_t> totals, std::array<uint8_t, 3> answers,
                    uint8_t* HWY_RESTRICT chosen) {
  const auto [negative, zero, positive] = answers;
  for (size_t i = 0; i < totals.size(); ++i) {
    chosen[i] = totals[i] < 0 ? negative : totals[i] == 0 ? zero : positive;
  }
}

void gather_rows(const int64_t* HWY_RESTRICT words, size_t stride, std::span<const uint32_t> rows,
                 int64_t* HWY_RESTRICT to) {
  for (size_t i = 0; i < rows.size(); ++i) {
    to[i] = words[rows[i] * stride];
  }
}

void mix_values(std::span<uint64_t> hashes, const int64_t* HWY_RESTRICT values,
                const uint8_t* HWY_RESTRICT tags) {
  for (size_t i = 0; i < hashes.size(); ++i) {
    hashes[i] = mix_hash(hashes[i] + tags[i], static_cast<uint64_t>(values[i]));
  }
}
uint64_t count_common(std::span<const uint64_t> a, const uint64_t* b) {
  uint64_t count = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    count += static_cast<uint64_t>(__builtin_popcountll(a[i] & b[i]));
  }
  return count;
}

} // namespace tacit::base::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tacit::base {

HWY_EXPORT(scan_extremes);
HWY_EXPORT(scan_pair);
HWY_EXPORT(count_common);
HWY_EXPORT(add_scaled);
HWY_EXPORT(choose_by_sign);
HWY_EXPORT(mix_values);
HWY_EXPORT(gather_rows);

void gather_rows(const int64_t* words, size_t stride, std::span<const uint32_t> rows, int64_t* to) {
  HWY_DYNAMIC_DISPATCH(gather_rows)(words, stride, rows, to);
}

void use_scalar_kernels() {
  hwy::DisableTargets(~HWY_STATIC_TARGET);
}

Magnitude add_scaled(std::span<int64_t> totals, const int64_t* values, int64_t factor) {
  return HWY_DYNAMIC_DISPATCH(add_scaled)(totals, values, factor);
}

void choose_by_sign(std::span<const int64_t> totals, std::array<uint8_t, 3> answers,
                    uint8_t* chosen) {
  HWY_DYNAMIC_DISPATCH(choose_by_sign)(totals, answers, chosen);
}

void mix_values(std::span<uint64_t> hashes, const int64_t* values, const uint8_t* tags) {
  HWY_DYNAMIC_DISPATCH(mix_values)(hashes, values, tags);
}

Extremes scan_extremes(std::span<const int64_t> values, const uint8_t* present) {
  return HWY_DYNAMIC_DISPATCH(scan_extremes)(values, present);
}

PairScan scan_pair(std::span<const int64_t> a, const uint8_t* a_present, const int64_t* b,
                   const uint8_t* b_present) {
  return HWY_DYNAMIC_DISPATCH(scan_pair)(a, a_present, b, b_present);
}

uint64_t count_common(std::span<const uint64_t> a, const uint64_t* b) {
  return HWY_DYNAMIC_DISPATCH(count_common)(a, b);
}

} // namespace tacit::base
#endif
