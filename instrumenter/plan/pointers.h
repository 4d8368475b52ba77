// Decides what a pointer points to: nothing worth reading, one object, or a sequence and its bound.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "trace/model/schema.h"

#include <clang/AST/Type.h>

#include <optional>
#include <span>

namespace tacit::instrumenter {

/// An object that a probe can reach: it is at `offset` from the address in register `base`.
struct ProbedObject {
  trace::Path path;
  std::string own_name; ///< the last name in its path
  clang::QualType type;
  AbstractValue term;
  trace::Origin origin = trace::Origin::parameter;
  uint8_t base = 0;
  uint32_t offset = 0;
  unsigned depth = 0; ///< how many more pointers may be followed
  bool by_value = false;
  bool read_only = false;
  bool is_field = false;
  bool is_private = false;    ///< see trace::Variable
  bool may_be_unused = false; ///< it is within a member of a union, which may not be the active one
  trace::Path parent;
  /// What its fields' paths begin with, if not its path and a dot.
  std::optional<trace::Path> prefix;
  uint32_t declared_size = 0; ///< of a parameter that is written as an array
  uint8_t first_bit = 0;      ///< of a bit-field
  uint8_t bit_count = 0;
};

struct Pointee {
  enum class Form : uint8_t { unread, single, string, extent, fixed, counted, ranged };
  Form form = Form::unread;
  const ProbedObject* bound = nullptr; ///< the length or the end
};

struct PointerEvidence {
  const BodyFacts& facts;
  Comparability& comparability;
};

/// A field is judged by declarations alone, so that a type is recorded alike in every function.
Pointee pointee_of(const ProbedObject& pointer, std::span<const ProbedObject> siblings,
                   PointerEvidence evidence);

} // namespace tacit::instrumenter
