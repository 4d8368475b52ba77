// Reports that a compiled-in check failed, as `tacit check` would.
#include "abi/checks.h"
#include "runtime/memory/scalars.h"
#include "runtime/memory/system.h"
#include "runtime/objects/work.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace tacit::runtime {
namespace {

/// It is written at once, so that the reports of two threads do not mix.
class Message {
public:
  template <typename... Arguments>
  void add(const char* format, Arguments... arguments) {
    const int count = std::snprintf(&text_[size_], text_.size() - size_, format, arguments...);
    size_ = std::min(size_ + static_cast<size_t>(std::max(count, 0)), text_.size() - 1);
  }

  void add_number(abi::Encoding encoding, int64_t bits) {
    if (encoding == abi::Encoding::real) {
      add("%.17g", std::bit_cast<double>(bits));
    } else if (encoding == abi::Encoding::pointer) {
      add(bits == 0 ? "NULL" : "%#" PRIx64, bits);
    } else {
      add(encoding == abi::Encoding::signed_integer ? "%" PRId64 : "%" PRIu64, bits);
    }
  }

  void add_sequence(const abi::Shown& shown, const abi::Sequence& sequence) {
    const auto size = static_cast<int64_t>(sequence.size);
    const int64_t count = sequence.presence != abi::Presence::present
                              ? 0
                              : std::min<int64_t>(size, shown.is_text != 0 ? 60 : 16);
    add("%s", shown.is_text != 0 ? "\"" : "[");
    for (int64_t i = 0; i < count; ++i) {
      auto value = static_cast<int64_t>(
          load_unsigned(sequence.values + i * sequence.stride, shown.type.width));
      abi::with_widening(shown.type.encoding, shown.type.width,
                         [&](auto widen) { value = widen(value); });
      if (shown.is_text != 0) {
        add(value < ' ' || value > '~' || value == '"' || value == '\\' ? "\\%03o" : "%c",
            static_cast<int>(value));
      } else {
        add("%s", i > 0 ? ", " : "");
        add_number(shown.type.encoding, value);
      }
    }
    add("%s", shown.is_text != 0 ? "\"" : "]");
    add(count < size ? "... (%" PRId64 " elements)" : "", size);
  }

  void write() const { system_call(SYS_write, 2L, text_.data(), size_); }

private:
  std::array<char, 4096> text_{};
  size_t size_ = 0;
};

void add_values(Message& message, const abi::Check& check, const abi::ShownValue* values) {
  for (size_t i = 0; i < check.shown_count; ++i) {
    const abi::Shown& shown = check.shown[i];
    message.add("%s%s = ", i > 0 ? ", " : "", shown.name);
    if (values[i].is_present == 0) {
      message.add("%s", "(missing)");
    } else if (shown.is_sequence != 0) {
      message.add_sequence(shown,
                           *at_address<abi::Sequence>(static_cast<uintptr_t>(values[i].bits)));
    } else {
      message.add_number(shown.type.encoding, values[i].bits);
    }
  }
}

void add_object(Message& message, const abi::Check& check, const Visit& visit,
                const abi::ShownValue* values) {
  const abi::Work& work = *visit.work;
  std::array<char, abi::ObjectSample::max_path_bytes> path;
  visit.graph->write_path(visit.object, path);
  message.add("%s:%" PRIu32 ": violated %s: %s\n  object = %s, ", work.file, work.line, work.place,
              check.claim, path.data());
  add_values(message, check, values);
  if (const char* doubt = doubt_about(visit.blame, check.follows_chain != 0); *doubt != '\0') {
    message.add(", broken = %s", doubt);
  }
}

/// `describe` adds all but the evidence.
template <typename Describe>
void report(abi::Check& check, Describe describe) {
  const int saved = errno;
  if (check.was_reported.exchange(1) == 0) {
    Message message;
    describe(message);
    message.add("\n  %s\n", check.evidence);
    message.write();
  }
  if (check.goes_on == 0) {
    std::abort();
  }
  errno = saved;
}

} // namespace
} // namespace tacit::runtime

using namespace tacit;          // NOLINT(google-build-using-namespace): for the C functions below
using namespace tacit::runtime; // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
void __tacit_violated(abi::Check* check, uint64_t line, const abi::ShownValue* values) {
  report(*check, [&](Message& message) {
    message.add("%s:%" PRIu64 ": %s\n  ", check->file, line, check->claim);
    add_values(message, *check, values);
  });
}

void __tacit_object_violated(abi::Check* check, const void* visit, const abi::ShownValue* values) {
  report(*check, [&](Message& message) {
    add_object(message, *check, *static_cast<const Visit*>(visit), values);
  });
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
