// The value of a term of a law, in one case.
#pragma once

#include "api/model/sequence.h"

namespace tacit::api {

struct Datum {
  enum class Kind : uint8_t {
    pending, ///< its call has not been made yet
    missing, ///< its call could not be made, or its result cannot be seen
    failed,  ///< a call in it threw, or gave null where an object or a text is needed
    null,
    number,
    text,
    object,
  };

  Kind kind = Kind::pending;
  /// It holds each 64-bit integer exactly. Of an object, the first call that gave it.
  long double number = 0;
  std::string bytes;

  static Datum of(long double number) { return {Kind::number, number}; }

  [[nodiscard]] bool is_known() const { return kind >= Kind::null; }
  [[nodiscard]] bool is_true() const {
    return kind == Kind::number ? number != 0 : kind > Kind::number;
  }
  [[nodiscard]] uint64_t hash() const;
  /// A NaN equals a NaN.
  bool operator==(const Datum& other) const;
};

/// `bits` is as an Argument has it.
Datum number_of(int64_t bits, const Value& type);
/// Nothing if the type cannot hold it.
std::optional<int64_t> bits_for(long double number, const Value& type);

/// One of the binary operators of a law.
Datum apply_operator(std::string_view sign, const Datum& left, const Datum& right);

/// For people. A long text is shown from `start` on.
std::string describe(const Datum& datum, size_t start = 0);

} // namespace tacit::api
