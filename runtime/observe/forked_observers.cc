// The forked copy has a seccomp filter that lets it manage its memory and print, and nothing else.
// An observer that tries more, such as opening a file, is abandoned like one that faults. What it
// prints goes to a file in memory, and counts as its result. The program gets no signal when the
// copy ends.
#include "runtime/observe/forked_observers.h"

#include <cstdio>

#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): other libraries' names
extern "C" {
int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;
[[gnu::weak]] extern uintptr_t _ZSt4cout;
[[gnu::weak]] extern uintptr_t _ZNSt3__14coutE;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

using Stream = abi::ForkedObserver::Stream;

/// For loops in code that tacit did not build, whose work is not counted.
constexpr rlim_t max_processor_seconds = 5;
constexpr size_t max_printed_bytes = size_t{1} << 21U;

/// In memory that both processes share.
struct Answers {
  std::array<abi::Facet, 1024> facets;
  size_t count;
  bool are_all;
};

constinit ObserverCaller* asking_in_copy = nullptr;

/// Marks the caller's frame as the outermost, as a thread's first one is.
[[gnu::always_inline]] inline void end_unwinding_here() {
#if defined(__x86_64__)
  asm volatile(".cfi_undefined rip");
#else
  asm volatile(".cfi_undefined x30");
#endif
}

[[noreturn]] void end_copy() {
  enter_kernel(SYS_exit, {});
  __builtin_unreachable();
}

void on_fault_in_copy(int /*number*/) {
  if (asking_in_copy->is_under_way()) {
    asking_in_copy->give_up();
  }
  end_copy();
}

/// None of the program's handlers may run in the copy.
void take_over_signals() {
  struct sigaction action{};
  action.sa_handler = on_fault_in_copy;
  action.sa_flags = SA_NODEFER;
  uint64_t blocked = UINT64_MAX;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) {
    __sigaction(number, &action, nullptr);
    blocked &= ~(uint64_t{1} << (number - 1));
  }
  system_call(SYS_rt_sigprocmask, long{SIG_SETMASK}, &blocked, nullptr, sizeof blocked);
}

bool forbid_system_calls() {
  constexpr auto harmless = std::to_array<uint32_t>(
      {SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_rt_sigaction,
       SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_getpid, SYS_gettid, SYS_process_vm_readv,
       SYS_fstat, SYS_newfstatat, SYS_clock_gettime, SYS_getrandom, SYS_getrlimit, SYS_exit});
  struct Exception {
    uint32_t call;
    uint32_t argument;
    uint32_t value;
  };
  constexpr auto exceptions = std::to_array<Exception>({{SYS_mmap, 4, UINT32_MAX}, // of no file
                                                        {SYS_futex, 1, FUTEX_WAKE_PRIVATE},
                                                        {SYS_write, 0, STDOUT_FILENO},
                                                        {SYS_writev, 0, STDOUT_FILENO},
                                                        {SYS_write, 0, STDERR_FILENO},
                                                        {SYS_lseek, 0, STDOUT_FILENO},
                                                        {SYS_pread64, 0, STDOUT_FILENO}});
  std::array<sock_filter, 1 + harmless.size() + 4 * exceptions.size() + 2> code{};
  size_t at = 0;
  const auto fetch = [&](size_t offset) {
    code[at++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(offset));
  };
  const auto allow_if = [&](uint32_t value) {
    code[at] =
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, static_cast<uint8_t>(code.size() - at - 2), 0);
    ++at;
  };
  fetch(offsetof(seccomp_data, nr));
  std::ranges::for_each(harmless, allow_if);
  for (const Exception& each : exceptions) {
    fetch(offsetof(seccomp_data, nr));
    code[at++] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, each.call, 0, 2);
    fetch(offsetof(seccomp_data, args) + each.argument * sizeof(uint64_t));
    allow_if(each.value);
  }
  code[at++] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP);
  code[at] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_fprog program{code.size(), code.data()};
  return system_call(SYS_seccomp, long{SECCOMP_SET_MODE_FILTER},
                     long{SECCOMP_FILTER_FLAG_SPEC_ALLOW}, &program) == 0;
}

bool confine_copy() {
  take_over_signals();
  const rlimit time{max_processor_seconds, max_processor_seconds};
  system_call(SYS_prlimit64, 0L, long{RLIMIT_CPU}, &time, nullptr);
  system_call(SYS_prctl, long{PR_SET_DUMPABLE}, 0L);
  const long printed = system_call(SYS_memfd_create, "printed", 0L);
  return system_call(SYS_dup3, printed, long{STDOUT_FILENO}, 0L) >= 0 &&
         system_call(SYS_dup3, printed, long{STDERR_FILENO}, 0L) >= 0 && forbid_system_calls();
}

/// 0 if the C++ library has not set it up.
uintptr_t address_of_stream(Stream stream) {
  if (stream != Stream::libstdcxx && stream != Stream::libcxx) {
    return address_of(stdout);
  }
  const uintptr_t* object = stream == Stream::libcxx ? &_ZNSt3__14coutE : &_ZSt4cout;
  return object == nullptr || *object == 0 ? 0 : address_of(object);
}

/// Since the last time.
std::span<const char> take_printed_text() {
  static constinit std::array<char, max_printed_bytes> text{};
  (void)fflush(stdout);
  const long size = system_call(SYS_lseek, long{STDOUT_FILENO}, 0L, long{SEEK_CUR});
  system_call(SYS_lseek, long{STDOUT_FILENO}, 0L, long{SEEK_SET});
  const long got = system_call(SYS_pread64, long{STDOUT_FILENO}, text.data(),
                               std::min<size_t>(size, text.size()), 0L);
  return {text.data(), static_cast<size_t>(std::max(got, 0L))};
}

void add_answer(Walker& walker, const Subject& subject, const ForkedObserver& asked) {
  const abi::ForkedObserver& observer = *asked.observer;
  const uint64_t key = observer.name | subject.root;
  const uintptr_t stream = address_of_stream(observer.stream);
  alignas(std::max_align_t) std::array<uint8_t, abi::max_result_bytes> result{};
  ObserverCaller& observer_caller = walker.observer_caller();
  if (stream == 0) {
    return;
  }
  const bool has_answer = observer_caller.ask(observer.name, asked.module->stubs[observer.stub],
                                              subject.address, stream, result.data());
  const std::span<const char> printed = take_printed_text();
  if (observer_caller.has_depended_on_test()) {
    return;
  }
  if (!has_answer) {
    walker.add_number(key, key, abi::ValueKind::name, 0);
  } else if (observer.stream != Stream::none) {
    walker.add_text(key, key, printed);
  } else {
    walker.add_value(*asked.module, observer.result, address_of(result.data()), key);
  }
}

void ask_all(Walker& walker, const WalkSettings& settings, Answers& answers) {
  const Subjects subjects = walker.subjects();
  for (const Subject& subject : std::span(subjects.items).first(subjects.count)) {
    for (const ForkedObserver& asked : forked_observers_of(*subject.type)) {
      if (is_freed(subject.address)) { // by the previous observer
        break;
      }
      walker.begin(settings);
      add_answer(walker, subject, asked);
      for (const abi::Facet& facet : walker.finish()) {
        if (answers.count == answers.facets.size()) {
          return;
        }
        answers.facets[answers.count++] = facet;
      }
    }
  }
  answers.are_all = true;
}

[[noreturn, gnu::noinline]] void run_copy(Walker& walker, const WalkSettings& settings,
                                          Answers& answers) {
  end_unwinding_here(); // so that no `catch` of the program's takes an observer's exception
  asking_in_copy = &walker.observer_caller();
  if (confine_copy()) {
    ask_all(walker, settings, answers);
  }
  end_copy();
}

} // namespace

bool ask_in_forked_copy(Walker& walker, const WalkSettings& settings, Vector<abi::Facet>& facets) {
  auto* answers = map_memory<Answers>(sizeof(Answers), MAP_SHARED | MAP_ANONYMOUS);
  if (answers == nullptr) {
    return false;
  }
  const long copy = enter_kernel(SYS_clone, {});
  if (copy == 0) {
    run_copy(walker, settings, *answers);
  }
  while (copy > 0 && enter_kernel(SYS_wait4, {copy, 0, __WALL}) == -EINTR) {
  }
  for (size_t i = 0; i < std::min(answers->count, answers->facets.size()); ++i) {
    facets.push(answers->facets[i]);
  }
  const bool are_all = answers->are_all;
  system_call(SYS_munmap, answers, sizeof(Answers));
  return are_all;
}

} // namespace tacit::runtime
