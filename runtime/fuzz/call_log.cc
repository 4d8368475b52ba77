// Only the outermost public call of the first thread is logged, and each place in the tests only so
// often, so that a suite's loops do not crowd out its variety.
#include "runtime/fuzz/call_log.h"

#include "runtime/fuzz/counters.h"
#include "runtime/memory/memory.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] const uint32_t __tacit_link_command;

namespace tacit::runtime {
namespace {

using Form = abi::Reading::Form;

constexpr size_t max_value_bytes = size_t{1} << 14U;
constexpr size_t max_log_bytes = size_t{48} << 20U;
constexpr uint8_t max_calls_of_a_site = 200;

/// The first `bytes` at `from`, if they can be read. The program's errno stays as it is.
size_t copy_safely(uint8_t* to, uint64_t from, size_t bytes) {
  const int error = errno;
  const bool is_copied = from != 0 && bytes > 0 && copy_by_kernel(to, from, bytes);
  errno = error;
  return is_copied ? bytes : 0;
}

size_t copy_text(uint8_t* to, uint64_t from) {
  constexpr size_t piece = 256; // which divides a page
  for (size_t size = 0; size + piece <= max_value_bytes;) {
    const size_t got = copy_safely(to + size, from + size, piece - (from + size) % piece);
    const uint8_t* end = std::find(to + size, to + size + got, 0);
    if (size += got; got == 0 || end != to + size) {
      return end - to;
    }
  }
  return 0;
}

size_t copy_string(uint8_t* to, uint64_t from, Form form) {
  std::array<uint64_t, 2> words{};
  copy_safely(reinterpret_cast<uint8_t*>(words.data()), from, sizeof words);
  const auto [data, size] = form == Form::string ? words : std::array{words[1], words[0]};
  return size <= max_value_bytes ? copy_safely(to, data, size) : 0;
}

bool write_part(int file, const void* bytes, uint64_t size) {
  return write(file, &size, sizeof size) > 0 && write(file, bytes, size) >= 0;
}

class CallLog {
public:
  bool enter(const abi::ApiFunction& function, const uint64_t* words, const void* frame,
             const void* caller) {
    // Inlined calls share their frame and their caller. A call that was left by an exception or a
    // jump stays open until another begins that cannot be nested in it.
    const auto is_within_open_call = [&] {
      return open_ != nullptr && (frame < frame_ || (frame == frame_ && caller == caller_));
    };
    if (pthread_equal(pthread_self(), thread_) == 0 || is_within_open_call()) {
      return false;
    }
    finish(nullptr, /*has_returned=*/false);
    open_ = &function;
    frame_ = frame;
    caller_ = caller;
    uint8_t& calls = sites_[(reinterpret_cast<uintptr_t>(caller) ^ function.id) % sites_.size()];
    if (calls < max_calls_of_a_site && written_ < max_log_bytes) {
      ++calls;
      size_ = sizeof(abi::LoggedCall);
      std::copy_n(words, function.parameters + 1, words_.begin());
      for (size_t i = 0; i < function.parameters; ++i) {
        places_[i] = size_;
        add(readings()[i], words[i]);
      }
    }
    return true;
  }

  void finish(const void* result, bool has_returned) {
    if (size_ != 0) {
      const size_t count = open_->parameters;
      for (size_t i = 0; i < count; ++i) {
        if (readings()[i].form == Form::output && has_returned) {
          copy_safely(&record_[places_[i] + sizeof(abi::LoggedValue)], words_[i], sizeof(void*));
        }
      }
      const abi::Reading& reading = readings()[count];
      auto word = reading.form == Form::constructed ? words_[count] : uintptr_t(result);
      if (reading.word_bytes != 0 && result != nullptr) {
        word = 0;
        std::memcpy(&word, result, reading.word_bytes);
      }
      add(reading, word);
      const abi::LoggedCall head{open_->id, static_cast<uint32_t>(count + 1), has_returned};
      std::memcpy(record_.data(), &head, sizeof head);
      write_record();
    }
    open_ = nullptr;
    size_ = 0;
  }

  void write_blocks() {
    if (written_ == 0) {
      return;
    }
    const int file = open_file(static_cast<uint64_t>(getpid()), abi::blocks_suffix, O_APPEND);
    size_t size = 0;
    const auto flush = [&] { written_ += write(file, record_.data(), std::exchange(size, 0)); };
    for (const abi::Counters* each = all_counters; each != nullptr; each = each->next) {
      for (size_t i = 0; i < each->blocks; ++i) {
        std::memcpy(&record_[size], &each->hashes[i], sizeof(uint64_t));
        size += each->counts[i] != 0 ? sizeof(uint64_t) : 0;
        if (size == record_.size()) {
          flush();
        }
      }
    }
    flush();
    close(file);
  }

  /// Returns whether calls are to be logged.
  bool start() {
    folder_ = secure_getenv(abi::call_log_variable);
    thread_ = pthread_self();
    return folder_ != nullptr;
  }

private:
  [[nodiscard]] const abi::Reading* readings() const {
    return reinterpret_cast<const abi::Reading*>(open_ + 1);
  }

  void add(const abi::Reading& reading, uint64_t word) {
    uint8_t* const to = &record_[size_ + sizeof(abi::LoggedValue)];
    abi::LoggedValue value{word, 0};
    if (reading.form == Form::bytes || reading.form == Form::constructed) {
      value.bytes = copy_safely(to, word, std::min<size_t>(reading.bytes, max_value_bytes));
    } else if (reading.form == Form::terminated) {
      value.bytes = copy_text(to, word);
    } else if (reading.form == Form::counted) {
      const uint64_t count = words_[reading.length];
      value.bytes = count <= max_value_bytes / std::max(reading.bytes, 1U)
                        ? copy_safely(to, word, count * reading.bytes)
                        : 0;
    } else if (reading.form == Form::string || reading.form == Form::string_view) {
      value.bytes = copy_string(to, word, reading.form);
    } else if (reading.form == Form::output) {
      value.bytes = sizeof(void*);
      std::memset(to, 0, value.bytes);
    }
    std::memcpy(&record_[size_], &value, sizeof value);
    size_ += sizeof value + value.bytes;
  }

  /// The file is opened for each record, since a test may close or count descriptors.
  void write_record() {
    const int error = errno;
    if (written_ == 0) {
      describe_program();
    }
    const int file = open_file(static_cast<uint64_t>(getpid()), abi::calls_suffix, O_APPEND);
    written_ += std::max<ssize_t>(write(file, record_.data(), size_), 1);
    close(file);
    errno = error;
  }

  [[nodiscard]] int open_file(uint64_t number, const char* suffix, int flags) const {
    std::array<char, PATH_MAX> path{};
    (void)std::snprintf(path.data(), path.size(), "%s/%lx%s", folder_, number, suffix);
    return open(path.data(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
  }

  /// Its link command and each module's description, each after its size. The first of a
  /// program's processes writes it.
  void describe_program() const {
    struct stat program{};
    stat("/proc/self/exe", &program);
    const int file =
        open_file(program.st_ino ^ static_cast<uint64_t>(program.st_mtim.tv_nsec) << 32U,
                  abi::program_suffix, O_EXCL);
    const uint32_t* const link = &__tacit_link_command;
    if (file >= 0 &&
        (link == nullptr ? write_part(file, "", 0) : write_part(file, link + 1, *link))) {
      write_descriptions(file);
    }
    close(file);
  }

  const char* folder_;
  pthread_t thread_;
  const abi::ApiFunction* open_;
  const void* frame_;
  const void* caller_;
  size_t size_; ///< of the record; 0 unless the open call is logged
  size_t written_;
  std::array<uint64_t, abi::max_api_parameters + 1> words_;
  std::array<size_t, abi::max_api_parameters + 1> places_;
  std::array<uint8_t, 1'000'003> sites_;
  std::array<uint8_t, (abi::max_api_parameters + 2) * 2 * max_value_bytes> record_;
};

constinit CallLog call_log{};

[[gnu::destructor]] void log_blocks() {
  call_log.write_blocks();
}

} // namespace

bool write_descriptions(int file) {
  const abi::ApiModule* next = all_api_modules;
  while (next != nullptr && write_part(file, next->description, next->description_bytes)) {
    next = next->next;
  }
  return next == nullptr;
}

} // namespace tacit::runtime

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void __tacit_add_api(tacit::abi::ApiModule* module) {
  using namespace tacit::runtime;
  module->next = all_api_modules;
  all_api_modules = module;
  if (call_log.start()) {
    module->enter = [](const tacit::abi::ApiFunction* function, const uint64_t* words,
                       const void* frame, const void* caller) -> uint64_t {
      return call_log.enter(*function, words, frame, caller) ? 1 : 0;
    };
    module->leave = [](const void* result) { call_log.finish(result, /*has_returned=*/true); };
  }
}
