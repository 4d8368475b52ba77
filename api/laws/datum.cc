#include "api/laws/datum.h"

#include "base/text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>

namespace tacit::api {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

Datum truth_of(bool is_true) {
  return Datum::of(is_true ? 1 : 0);
}

Datum apply_to_numbers(std::string_view sign, long double a, long double b) {
  switch (sign[0]) {
  case '+':
    return Datum::of(a + b);
  case '-':
    return Datum::of(a - b);
  case '*':
    return Datum::of(a * b);
  case '<':
    return truth_of(sign == "<" ? a < b : a <= b);
  case '>':
    return truth_of(sign == ">" ? a > b : a >= b);
  default:
    const Value flags{.kind = Kind::integer, .bytes = sizeof(int64_t), .is_signed = true};
    const std::optional<int64_t> left = bits_for(a, flags);
    const std::optional<int64_t> right = bits_for(b, flags);
    return left && right ? number_of(*left | *right, flags) : Datum{Datum::Kind::missing};
  }
}

} // namespace

uint64_t Datum::hash() const {
  const auto rounded = std::isnan(number) ? -1.5 : static_cast<double>(number) + 0.0;
  return base::hash_text(bytes, std::bit_cast<uint64_t>(rounded) + static_cast<uint64_t>(kind));
}

bool Datum::operator==(const Datum& other) const {
  return kind == other.kind && bytes == other.bytes &&
         (number == other.number || (std::isnan(number) && std::isnan(other.number)));
}

Datum number_of(int64_t bits, const Value& type) {
  return Datum::of(type.is_real     ? static_cast<long double>(std::bit_cast<double>(bits))
                   : type.is_signed ? static_cast<long double>(bits)
                                    : static_cast<long double>(static_cast<uint64_t>(bits)));
}

std::optional<int64_t> bits_for(long double number, const Value& type) {
  if (type.is_real) {
    return std::bit_cast<int64_t>(static_cast<double>(number));
  }
  const int width = type.kind == Kind::boolean ? 1 : 8 * static_cast<int>(type.bytes);
  const long double end = std::ldexp(1.0L, type.is_signed ? width - 1 : width);
  if (number != std::trunc(number) || number >= end || number < (type.is_signed ? -end : 0)) {
    return std::nullopt;
  }
  return number < 0 ? static_cast<int64_t>(number)
                    : static_cast<int64_t>(static_cast<uint64_t>(number));
}

Datum apply_operator(std::string_view sign, const Datum& left, const Datum& right) {
  const bool is_logical = sign == "&&" || sign == "||";
  if (is_logical && left.is_known() && left.is_true() == (sign == "||")) {
    return truth_of(left.is_true());
  }
  // Two ways that both fail neither agree nor differ.
  if (sign == "==" && left.kind == Datum::Kind::failed && right.kind == Datum::Kind::failed) {
    return {Datum::Kind::missing};
  }
  if (!left.is_known() || !right.is_known()) {
    return {std::min(left.kind, right.kind)};
  }
  if (is_logical) {
    return truth_of(right.is_true());
  }
  if (sign == "==" || sign == "!=") {
    return truth_of((left == right) == (sign == "=="));
  }
  if (left.kind == Datum::Kind::null || right.kind == Datum::Kind::null) {
    return {Datum::Kind::failed};
  }
  return left.kind == Datum::Kind::text ? Datum{Datum::Kind::text, 0, left.bytes + right.bytes}
                                        : apply_to_numbers(sign, left.number, right.number);
}

std::string describe(const Datum& datum, size_t start) {
  constexpr size_t longest = 50;
  switch (datum.kind) {
  case Datum::Kind::null:
    return "NULL";
  case Datum::Kind::number:
    return datum.number == std::trunc(datum.number) && std::abs(datum.number) < 0x1p64L
               ? fmt::format("{:.0f}", datum.number)
               : fmt::format("{}", static_cast<double>(datum.number));
  case Datum::Kind::text:
    start = datum.bytes.size() > longest ? std::min(start, datum.bytes.size()) : 0;
    return (start > 0 ? "..." : "") + base::quote(datum.bytes.substr(start, longest)) +
           (datum.bytes.size() > start + longest ? "..." : "");
  case Datum::Kind::object:
    return "an object";
  default:
    return "no value";
  }
}

} // namespace tacit::api
