// What the checks that are compiled into a program and the runtime agree on. The checks do their
// own loads and arithmetic, and call the runtime to follow a pointer or to read a sequence.
#pragma once

#include "abi/probes.h"
#include "abi/sequence_forms.h"
#include "abi/widening.h"

namespace tacit::abi {

/// A copy of a sequence. It lasts until the mark that was taken before it is released.
struct Sequence {
  int64_t size;
  uint8_t has_size;
  uint8_t has_elements;
  const int64_t* values; ///< one can always be read
};

/// How much of the thread's copies and objects were in use.
using Mark = uint64_t;

/// A variable in a report. Its value is a Sequence's address, if it is one.
struct Shown {
  const char* name;
  Encoding encoding;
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
const tacit::abi::Sequence* __tacit_sequence(const tacit::abi::Step* step, const uint8_t* at,
                                             const uint8_t* other, uint64_t max_elements,
                                             uint64_t encoding);
/// `kinds` has a byte each for the Form, and for the Number of `a` and of `b`.
uint8_t __tacit_form(uint64_t kinds, const int64_t* a, uint64_t a_size, const int64_t* b,
                     uint64_t b_size);

tacit::abi::Mark __tacit_mark();
void __tacit_release(tacit::abi::Mark mark);
/// The same, after longjmp.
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
