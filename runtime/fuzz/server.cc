// Stands in for main in a program that was built with --tacit-fuzz. For the search, it runs many
// inputs in one process: the program's variables are put back after each, and exit() only ends that
// run. What this misses can mislead the search, but all that it finds is tried in a new process.
#include "abi/fuzzing.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include <algorithm>
#include <link.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): others chose these names
extern "C" {
[[gnu::weak]] int __real_main(int, char**, char**);
[[gnu::weak]] int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
[[gnu::weak]] int LLVMFuzzerInitialize(int*, char***);
[[gnu::weak]] void __sanitizer_print_stack_trace();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {

namespace {

constinit abi::Counters* all_counters = nullptr;

/// A libFuzzer target takes the files that its arguments name, or else standard input.
int feed_target(int argc, char** argv) {
  for (int i = argc > 1 ? 1 : 0; i < argc; ++i) {
    FILE* file = i == 0 ? stdin : std::fopen(argv[i], "rb");
    if (file == nullptr) {
      std::perror(argv[i]);
      return 2;
    }
    uint8_t* data = nullptr;
    size_t size = 0;
    for (size_t room = 4096; std::feof(file) == 0 && std::ferror(file) == 0; room *= 2) {
      data = static_cast<uint8_t*>(reallocarray(data, room, 1));
      size += std::fread(data + size, 1, room - size, file);
    }
    // A sanitizer then sees a read past the end.
    data = static_cast<uint8_t*>(reallocarray(data, size == 0 ? 1 : size, 1));
    LLVMFuzzerTestOneInput(data, size);
    std::free(data);
    if (file != stdin) {
      (void)std::fclose(file);
    }
  }
  return 0;
}

bool is_target() {
  return &__real_main == nullptr && &LLVMFuzzerTestOneInput != nullptr;
}

int run_program(int argc, char** argv, char** environment) {
  return is_target() ? feed_target(argc, argv) : __real_main(argc, argv, environment);
}

/// A copy of the variables of an executable or a library. Most of those that start as zeros are
/// never touched, and the kernel knows which.
class Snapshot {
public:
  Snapshot() = default;
  Snapshot(uintptr_t begin, uintptr_t zeros, uintptr_t end)
      : begin_(begin), zeros_(std::min((zeros + page_ - 1) / page_ * page_, end)), end_(end),
        copy_(static_cast<char*>(std::calloc(end - begin, 1))),
        residence_(static_cast<uint8_t*>(std::malloc((end - begin) / page_ + 1))) {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(copy, place, bytes); });
  }

  void restore() const {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(place, copy, bytes); });
  }

private:
  template <typename Visit>
  void for_each_piece(Visit visit) const {
    char* const first = reinterpret_cast<char*>(begin_); // NOLINT(performance-no-int-to-ptr)
    visit(first, copy_, zeros_ - begin_);
    mincore(first + (zeros_ - begin_), end_ - zeros_, residence_);
    for (uintptr_t at = zeros_; at < end_; at += page_) {
      if ((residence_[(at - zeros_) / page_] & 1U) != 0) {
        visit(first + (at - begin_), copy_ + (at - begin_), std::min(page_, end_ - at));
      }
    }
  }

  uintptr_t page_ = static_cast<uintptr_t>(getpagesize());
  uintptr_t begin_ = 0;
  uintptr_t zeros_ = 0;
  uintptr_t end_ = 0;
  char* copy_ = nullptr;
  uint8_t* residence_ = nullptr;
};

/// It lives on the stack, which is not put back.
class Server {
public:
  Server(int argc, char** argv, char** environment)
      : exchange_(
            static_cast<abi::Exchange*>(mmap(nullptr, sizeof(abi::Exchange), PROT_READ | PROT_WRITE,
                                             MAP_SHARED, abi::exchange_descriptor, 0))),
        arguments_(argv, static_cast<size_t>(argc) + 1), environment_(environment) {}

  [[noreturn]] void serve() {
    describe_program();
    // A target must allow for many inputs itself, and a sanitizer's variables must not be touched.
    const bool has_sanitizer = &__sanitizer_print_stack_trace != nullptr;
    if (!is_target() && !has_sanitizer) {
      dl_iterate_phdr(save_if_counted, this);
    }
    auto* const arguments = static_cast<char**>(std::calloc(arguments_.size(), sizeof(char*)));
    for (bool is_spent = false;
         answer(is_spent ? abi::Served::spent : abi::Served::ready) && !is_spent;) {
      std::memcpy(static_cast<void*>(arguments), static_cast<void*>(arguments_.data()),
                  arguments_.size_bytes());
      run(arguments);
      report_hits();
      is_spent = (has_sanitizer && !is_target()) || fileno(stdin) < 0 || fileno(stdout) < 0;
      if (!is_spent) {
        reset();
      }
    }
    _exit(0);
  }

private:
  void describe_program() {
    exchange_->blocks = exchange_->word_bytes = 0;
    for (const abi::Counters* each = all_counters; each != nullptr; each = each->next) {
      for (size_t i = 0; i < each->blocks && exchange_->blocks < abi::max_blocks; ++i) {
        exchange_->hashes[exchange_->blocks++] = each->hashes[i];
      }
      if (exchange_->word_bytes + each->word_bytes <= exchange_->words.size()) {
        std::memcpy(&exchange_->words[exchange_->word_bytes], each->words, each->word_bytes);
        exchange_->word_bytes += each->word_bytes;
      }
      std::memset(each->counts, 0, each->blocks);
    }
    counted_ = all_counters;
  }

  static int save_if_counted(dl_phdr_info* image, size_t /*size*/, void* argument) {
    Server& server = *static_cast<Server*>(argument);
    const std::span headers(image->dlpi_phdr, image->dlpi_phnum);
    uintptr_t read_only_end = 0;
    for (const ElfW(Phdr) & header : headers) {
      read_only_end = header.p_type == PT_GNU_RELRO
                          ? image->dlpi_addr + header.p_vaddr + header.p_memsz
                          : read_only_end;
    }
    for (const ElfW(Phdr) & header : headers) {
      const uintptr_t start = image->dlpi_addr + header.p_vaddr;
      const uintptr_t begin = std::max(start, read_only_end);
      const uintptr_t end = start + header.p_memsz;
      bool is_wanted = *image->dlpi_name == '\0'; // the executable
      for (const abi::Counters* each = all_counters; each != nullptr; each = each->next) {
        is_wanted = is_wanted || reinterpret_cast<uintptr_t>(each) - start < header.p_memsz;
      }
      if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0 && is_wanted && begin < end &&
          server.saved_count_ < server.saved_.size()) {
        server.saved_[server.saved_count_++] =
            Snapshot(begin, std::max(begin, start + header.p_filesz), end);
      }
    }
    return 0;
  }

  /// Returns whether another input has come.
  static bool answer(abi::Served state) {
    return write(abi::socket_descriptor, &state, 1) == 1 &&
           read(abi::socket_descriptor, &state, 1) == 1;
  }

  /// The program's own exit handlers are registered later, so they run first.
  [[gnu::noinline]] void run(char** arguments) {
    const int count = static_cast<int>(arguments_.size()) - 1;
    if (is_target()) {
      exchange_->status = feed_target(count, arguments);
    } else if (setjmp(ended_) == 0) {
      on_exit(end_run, this);
      std::exit(run_program(count, arguments, environment_));
    }
    (void)std::fflush(nullptr);
  }

  static void end_run(int status, void* argument) {
    Server& server = *static_cast<Server*>(argument);
    if (getpid() == server.process_) {
      server.exchange_->status = status & 0xFF;
      std::longjmp(server.ended_, 1);
    }
  }

  void report_hits() const {
    uint32_t used = 0;
    uint32_t first = 0;
    for (const abi::Counters* each = counted_;
         each != nullptr && first + each->blocks <= abi::max_blocks; each = each->next) {
      // The counts are padded to whole words.
      for (uint32_t at = 0; at < each->blocks; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        __builtin_memcpy(&word, each->counts + at, sizeof word);
        for (uint32_t block = first + at; word != 0; word >>= 8U, ++block) {
          exchange_->hits[used] = {block, static_cast<uint8_t>(word)};
          used += static_cast<uint8_t>(word) != 0 ? 1 : 0;
        }
      }
      std::memset(each->counts, 0, each->blocks);
      first += each->blocks;
    }
    exchange_->hit_count = used;
  }

  void reset() const {
    for (const Snapshot& each : std::span(saved_.data(), saved_count_)) {
      each.restore();
    }
    optind = optind == 1 ? 1 : 0;
    __fpurge(stdin);
    std::clearerr(stdin);
  }

  abi::Exchange* exchange_;
  std::span<char*> arguments_;
  char** environment_;
  pid_t process_ = getpid();
  const abi::Counters* counted_ = nullptr; ///< libraries that are loaded later do not count
  std::array<Snapshot, 64> saved_{};
  size_t saved_count_ = 0;
  std::jmp_buf ended_{};
};

} // namespace

} // namespace tacit::runtime

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void
__tacit_add_counters(tacit::abi::Counters* counters) {
  counters->next = tacit::runtime::all_counters;
  tacit::runtime::all_counters = counters;
}

extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  using namespace tacit::runtime;
  if (is_target() && &LLVMFuzzerInitialize != nullptr) {
    LLVMFuzzerInitialize(&argc, &argv);
  }
  if (secure_getenv(tacit::abi::server_variable) != nullptr && getpgrp() == getpid()) {
    Server(argc, argv, environment).serve();
  }
  return run_program(argc, argv, environment);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
