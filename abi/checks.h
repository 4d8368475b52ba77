// What the checks that are compiled into a program and the runtime agree on. The checks do their
// own loads and arithmetic, and call the runtime to follow a pointer or to read a sequence.
#pragma once

#include "abi/probes.h"
#include "abi/sequence_forms.h"
#include "abi/values.h"
#include "abi/widening.h"

namespace tacit::abi {

/// Where a sequence's elements are: in the program's own memory, or in a copy that lasts until the
/// mark that was taken before it is released.
struct Sequence {
  uint64_t size;         ///< 0 if it is too long and its size is unknown
  const uint8_t* values; ///< one can always be read
  uint32_t stride;
  Presence presence;
  bool is_printable; ///< if it is false, it may be all the same
};

/// How to read one sequence.
struct SequenceRead {
  Step step;
  uint32_t max_elements;
  uint32_t is_kept; ///< it is needed after the program has gone on
};

/// How the elements of a sequence are stored.
struct ElementType {
  Encoding encoding;
  uint8_t width;
};

/// A form to test, and the elements of its operands.
struct alignas(uint64_t) FormTest {
  Form form;
  std::array<ElementType, 2> types;
  std::array<Number, 2> numbers;
  uint8_t unused;
};

/// How much of the thread's copies and objects were in use.
using Mark = uint64_t;
inline constexpr const char* mark_symbol = "__tacit_in_use";

/// A variable in a report. Its value is a Sequence's address, if it is one.
struct Shown {
  const char* name;
  ElementType type;
  uint8_t is_sequence;
  uint8_t is_text;
};

struct ShownValue {
  int64_t bits;
  int64_t is_present;
};

/// One line of a spec at one point.
struct Check {
  const char* file;
  const char* claim;
  const char* evidence;
  const Shown* shown;
  uint32_t shown_count;
  uint8_t goes_on; ///< after a violation, in place of aborting
  std::atomic<uint8_t> was_reported;
  uint8_t follows_chain; ///< see abi::doubt_about
};

} // namespace tacit::abi

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): not the user's to clash
// with
#pragma GCC visibility push(default)
extern "C" {

/// As __tacit_attach, for a file with checks.
const tacit::abi::Probes* __tacit_enforce(const tacit::abi::Module* module);

/// The bytes at `address`, or a copy of them, or null.
const uint8_t* __tacit_view(uint64_t address, uint64_t bytes);
/// A bit-field or a distance. Returns whether it is present.
uint8_t __tacit_scalar(const tacit::abi::Step* step, const uint8_t* at, const uint8_t* other,
                       int64_t* value);
/// The element that an Op::element step leads to, or null.
const uint8_t* __tacit_element(const tacit::abi::Step* step, const uint8_t* at,
                               const uint8_t* other);
void __tacit_sequence(const tacit::abi::SequenceRead* read, const uint8_t* at, const uint8_t* other,
                      tacit::abi::Sequence* result);
/// `test` is a FormTest. The stride of `a` is in the low half of `strides`.
uint8_t __tacit_form(uint64_t test, const uint8_t* a, uint64_t a_size, const uint8_t* b,
                     uint64_t b_size, uint64_t strides);

/// Checks load it to take a mark, and store that to release it.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local tacit::abi::Mark __tacit_in_use;
/// Releases a mark after longjmp.
void __tacit_resume(tacit::abi::Mark mark);
/// Notes that this call works on an object. Returns whether no call from before the mark does.
uint8_t __tacit_claim(tacit::abi::Mark mark, uint64_t type, uint64_t address);

void __tacit_violated(tacit::abi::Check* check, uint64_t line,
                      const tacit::abi::ShownValue* values);
/// The same for an object that a walk reached, whose visit has the file and the place.
void __tacit_object_violated(tacit::abi::Check* check, const void* visit,
                             const tacit::abi::ShownValue* values);

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
