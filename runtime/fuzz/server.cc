// Replaces main in a program that was built with --tacit-fuzz. For the search, it runs many inputs
// in one process: the program's variables are restored after each, and exit() ends only that run.
// That misses state in other libraries, so the search checks these runs against new processes.
#include "runtime/fuzz/counters.h"
#include "runtime/fuzz/snapshot.h"
#include "runtime/fuzz/target.h"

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
int __real_main(int, char**, char**);
[[gnu::weak]] size_t __real_LLVMFuzzerMutate(uint8_t*, size_t, size_t);
[[gnu::weak]] int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
[[gnu::weak]] size_t LLVMFuzzerCustomMutator(uint8_t*, size_t, size_t, unsigned);
[[gnu::weak]] int __tacit_api_main(); // the interpreter of calls, or a test that it has found
[[gnu::weak]] void __sanitizer_print_stack_trace();
// libstdc++'s std::cout, which starts with its table of virtual functions, and std::ostream::flush.
[[gnu::weak]] extern void* _ZSt4cout;
[[gnu::weak]] void _ZNSo5flushEv(void*);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {

namespace {

constinit abi::Exchange* served_exchange = nullptr;

/// Ends the process if the search has gone.
abi::Request answer(abi::Answer given) {
  abi::Request request{};
  if (write(abi::socket_descriptor, &given, 1) != 1 ||
      read(abi::socket_descriptor, &request, 1) != 1) {
    _exit(0);
  }
  return request;
}

/// Flushes as the end of the process would. After sync_with_stdio(false), std::cout has its own
/// buffer.
void flush_output() {
  if (&_ZSt4cout != nullptr && &_ZNSo5flushEv != nullptr && _ZSt4cout != nullptr) {
    _ZNSo5flushEv(static_cast<void*>(&_ZSt4cout));
  }
  (void)std::fflush(nullptr);
}

/// The C++ library holds std::cin, with its end-of-file flag, and std::cout, with its format.
bool is_cxx_library(const char* path) {
  return std::strstr(path, "/libstdc++.") != nullptr || std::strstr(path, "/libc++.") != nullptr;
}

/// It lives on the stack, which is not restored.
class Server {
public:
  Server(int argc, char** argv, char** environment)
      : exchange_(
            static_cast<abi::Exchange*>(mmap(nullptr, sizeof(abi::Exchange), PROT_READ | PROT_WRITE,
                                             MAP_SHARED, abi::exchange_descriptor, 0))),
        arguments_(argv, static_cast<size_t>(argc) + 1), environment_(environment) {}

  [[noreturn]] void serve() {
    served_exchange = exchange_;
    describe_program();
    flush_output();
    // A libFuzzer target must itself cope with many inputs in one process.
    if (!is_target() && exchange_->takes_many_inputs) {
      dl_iterate_phdr(save_if_wanted, this);
    }
    auto* const arguments = static_cast<char**>(std::calloc(arguments_.size(), sizeof(char*)));
    for (abi::Answer state = abi::Answer::ready;;) {
      const abi::Request request = answer(state);
      std::memcpy(static_cast<void*>(arguments), static_cast<void*>(arguments_.data()),
                  arguments_.size_bytes());
      if (request == abi::Request::run_and_exit) {
        on_exit(report_at_exit, this);
        std::exit(run_program(arguments));
      }
      request == abi::Request::mutate ? mutate() : run(arguments);
      report_hits(counted_, *exchange_);
      if (fileno(stdin) < 0 || fileno(stdout) < 0) {
        state = abi::Answer::spent;
      } else {
        reset();
      }
    }
  }

private:
  void describe_program() {
    exchange_->is_target = &LLVMFuzzerTestOneInput != nullptr;
    exchange_->has_mutator = is_target() && &LLVMFuzzerCustomMutator != nullptr;
    // A sanitizer's variables must not be restored.
    exchange_->takes_many_inputs = is_target() || &__sanitizer_print_stack_trace == nullptr;
    counted_ = describe_blocks(*exchange_);
  }

  static int save_if_wanted(dl_phdr_info* image, size_t /*size*/, void* argument) {
    Server& server = *static_cast<Server*>(argument);
    for_each_writable_segment(*image, [&](uintptr_t begin, uintptr_t zeros, uintptr_t end) {
      const bool is_executable = *image->dlpi_name == '\0';
      bool is_wanted = is_executable || is_cxx_library(image->dlpi_name);
      for (const abi::Counters* each = all_counters; each != nullptr; each = each->next) {
        is_wanted = is_wanted || reinterpret_cast<uintptr_t>(each) - begin < end - begin;
      }
      if (is_wanted && server.saved_count_ < server.saved_.size()) {
        Snapshot& added = server.saved_[server.saved_count_++];
        added = Snapshot(begin, zeros, end);
        added.take();
      }
    });
    return 0;
  }

  int run_program(char** arguments) const {
    return is_target()
               ? feed_standard_input()
               : __real_main(static_cast<int>(arguments_.size()) - 1, arguments, environment_);
  }

  /// The program's own exit handlers are registered later, so they run first.
  [[gnu::noinline]] void run(char** arguments) {
    if (is_target()) {
      exchange_->status = feed_standard_input();
    } else if (setjmp(ended_) == 0) {
      on_exit(end_run, this);
      std::exit(run_program(arguments));
    }
    flush_output();
  }

  /// Works on a copy, since LLVMFuzzerMutate uses the shared memory for whatever part it is given.
  void mutate() const {
    abi::Exchange::Mutation& mutation = exchange_->mutation;
    const size_t max_size = mutation.max_size;
    auto* const data = static_cast<uint8_t*>(std::malloc(max_size));
    std::memcpy(data, mutation.bytes.data(), mutation.size);
    const size_t size = LLVMFuzzerCustomMutator(data, mutation.size, max_size, mutation.seed);
    mutation.size = static_cast<uint32_t>(std::min(size, max_size));
    std::memcpy(mutation.bytes.data(), data, mutation.size);
    std::free(data);
    flush_output();
  }

  static void report_at_exit(int /*status*/, void* argument) {
    if (const Server& server = *static_cast<Server*>(argument); getpid() == server.process_) {
      report_hits(server.counted_, *server.exchange_);
    }
  }

  static void end_run(int status, void* argument) {
    Server& server = *static_cast<Server*>(argument);
    if (getpid() == server.process_) {
      server.exchange_->status = status & 0xFF;
      std::longjmp(server.ended_, 1);
    }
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
  const abi::Counters* counted_ = nullptr;
  std::array<Snapshot, 64> saved_{};
  size_t saved_count_ = 0;
  std::jmp_buf ended_{};
};

} // namespace

} // namespace tacit::runtime

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
/// The search has a libFuzzer of its own, and the program's is not running then.
extern "C" size_t __wrap_LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size) {
  using namespace tacit::runtime;
  if (served_exchange == nullptr) {
    return &__real_LLVMFuzzerMutate == nullptr ? size
                                               : __real_LLVMFuzzerMutate(data, size, max_size);
  }
  auto& mutation = served_exchange->mutation;
  mutation.max_size = static_cast<uint32_t>(std::min(max_size, mutation.bytes.size()));
  mutation.size = static_cast<uint32_t>(std::min<size_t>(size, mutation.max_size));
  std::memcpy(mutation.bytes.data(), data, mutation.size);
  answer(tacit::abi::Answer::wants_mutation);
  std::memcpy(data, mutation.bytes.data(), mutation.size);
  return mutation.size;
}

extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  using namespace tacit::runtime;
  if (&__tacit_api_main != nullptr) {
    return __tacit_api_main();
  }
  const char* role = secure_getenv(tacit::abi::role_variable);
  if (role == nullptr || getpgrp() != getpid()) {
    return is_target() && !is_for_libfuzzer(argc, argv) ? run_target(argc, argv)
                                                        : __real_main(argc, argv, environment);
  }
  if (is_target()) {
    initialize_target(argc, argv);
  }
  if (*role == tacit::abi::server_role) {
    Server(argc, argv, environment).serve();
  }
  return is_target() ? feed_standard_input() : __real_main(argc, argv, environment);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
