#include "runtime/api/notes.h"

#include <cstring>

#include <unistd.h>

namespace tacit::runtime {

void Notes::start(abi::SequenceRun& session) {
  session_ = &session;
  session.log_bytes = 0;
}

void Notes::begin_call() {
  size_ = sizeof(abi::CallReport);
  number_.reset();
}

void Notes::end_call(abi::CallReport report) {
  report.bytes = static_cast<uint32_t>(size_ - sizeof report);
  std::memcpy(&session_->log[session_->log_bytes], &report, sizeof report);
  session_->log_bytes += static_cast<uint32_t>(size_);
  size_ = 0;
}

void Notes::add(abi::Note note, const void* bytes, size_t size) {
  constexpr size_t reserve = (abi::max_calls + 1) * sizeof(abi::CallReport);
  if (size_ == 0) {
    return;
  }
  const auto length = static_cast<uint32_t>(size);
  const size_t at = session_->log_bytes + size_;
  if (size > session_->log.size() || at + sizeof length + size + reserve >= session_->log.size()) {
    session_->fault = abi::Fault::exhausted;
    _exit(0);
  }
  session_->log[at] = static_cast<uint8_t>(note);
  std::memcpy(&session_->log[at + 1], &length, sizeof length);
  if (size > 0) {
    std::memcpy(&session_->log[at + 1 + sizeof length], bytes, size);
  }
  size_ += 1 + sizeof length + size;
}

void Notes::add_number(abi::Note note, int64_t number) {
  number_ = note == abi::Note::number ? number : number_;
  add(note, &number, sizeof number);
}

} // namespace tacit::runtime

using tacit::abi::Note;
using tacit::runtime::notes;

// What the stubs call.
extern "C" {

void tacit_note_number(long long number) {
  notes.add_number(Note::number, number);
}

void tacit_note_real(double real) {
  real = real == real ? real : __builtin_nan(""); // whatever its sign and payload
  notes.add(Note::real, &real, sizeof real);
}

void tacit_note_text(const char* text, size_t size) {
  notes.add(Note::text, text, size);
}

void tacit_note_string(const char* text) {
  notes.add(text == nullptr ? Note::null : Note::text, text, text == nullptr ? 0 : strlen(text));
}

void tacit_note_callbacks(const char* text) {
  notes.add(Note::callbacks, text, strlen(text));
}

void tacit_note_exception(const char* type, const char* message) {
  notes.has_thrown = true;
  notes.add(Note::exception, type, strlen(type));
  if (message != nullptr) {
    notes.add(Note::message, message, strlen(message));
  }
}
}
