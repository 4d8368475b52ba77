#include "runtime/record/process.h"

#include "runtime/memory/limits.h"
#include "runtime/memory/system.h"
#include "runtime/record/faults.h"
#include "runtime/record/session_map.h"

#include <climits>
#include <cstdlib>

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

namespace tacit::runtime {

namespace {

template <size_t Capacity>
struct Text {
  std::array<uint8_t, Capacity> bytes;
  size_t size;

  void assign(const void* from, size_t count) {
    size = count < Capacity ? count : Capacity;
    copy_bytes(bytes.data(), static_cast<const uint8_t*>(from), size);
  }

  void set_size(long result) { size = result > 0 ? static_cast<size_t>(result) : 0; }

  uint8_t* write(uint8_t* out) const { return put_sized(out, {bytes.data(), size}); }
};

uint32_t image_run = 0;
/// Other threads may be reading one of these when a run begins, so each run takes the next.
struct Identity {
  uint32_t run;
  int32_t root_pid;
  int32_t parent_pid;
  Text<512> name;
};
std::array<Identity, 64> identities;
std::atomic<size_t> identities_used = 0;
std::atomic<const Identity*> identity = nullptr;
Text<16384> command;
Text<64> build;
Text<sizeof(abi::StandardInput) + PATH_MAX> standard_input;

int32_t own_pid() {
  return static_cast<int32_t>(system_call(SYS_getpid));
}

void switch_to(uint32_t run, int32_t root_pid, const char* name) {
  Identity& next = identities[identities_used++ % identities.size()];
  next.run = run;
  next.root_pid = root_pid;
  next.parent_pid = static_cast<int32_t>(system_call(SYS_getppid));
  next.name.assign(name, text_size(name, next.name.bytes.size()));
  last_stream_before_run = session->last_stream % abi::max_streams;
  identity = &next;
  current_run = run;
}

void note_ending(uint32_t run, abi::Ending ending, int code) {
  // A forked child's end is not the run's: its parent may well expect it.
  if (own_pid() == identity.load()->root_pid) {
    session->endings[run % abi::ending_count].store(
        abi::pack_ending(run, ending, static_cast<uint8_t>(code)));
  }
}

void note_exit(int status, void* /*argument*/) {
  note_ending(image_run, abi::Ending::exited, status);
  note_ending(current_run, abi::Ending::exited, status);
}

void note_fault(int number) {
  note_ending(current_run, abi::Ending::signalled, number);
}

int find_build_id(dl_phdr_info* executable, size_t /*size*/, void* /*argument*/) {
  const auto padded = [](size_t bytes) { return (bytes + 3) & ~size_t{3}; };
  for (const ElfW(Phdr) & header : std::span(executable->dlpi_phdr, executable->dlpi_phnum)) {
    uintptr_t at = executable->dlpi_addr + header.p_vaddr;
    const uintptr_t end = header.p_type == PT_NOTE ? at + header.p_memsz : at;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
      const auto* note = at_address<ElfW(Nhdr)>(at);
      const uintptr_t description = at + sizeof *note + padded(note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID) {
        build.assign(at_address(description), note->n_descsz);
      }
      at = description + padded(note->n_descsz);
    }
  }
  return 1;
}

/// A terminal or /dev/null counts as no input.
void learn_about_input() {
  constexpr uint64_t second = 1'000'000'000;
  struct stat status{};
  if (system_call(SYS_fstat, 0L, &status) != 0 || S_ISCHR(status.st_mode)) {
    return;
  }
  const bool is_file = S_ISREG(status.st_mode);
  int waiting = 0;
  system_call(SYS_ioctl, 0L, long{FIONREAD}, &waiting);
  const abi::StandardInput input{.device = status.st_dev,
                                 .inode = status.st_ino,
                                 .modified = static_cast<uint64_t>(status.st_mtim.tv_sec) * second +
                                             static_cast<uint64_t>(status.st_mtim.tv_nsec),
                                 .size = static_cast<uint64_t>(is_file ? status.st_size : waiting),
                                 .offset =
                                     is_file ? system_call(SYS_lseek, 0L, 0L, long{SEEK_CUR}) : -1};
  standard_input.assign(&input, sizeof input);
  if (is_file) {
    standard_input.set_size(system_call(SYS_readlinkat, long{AT_FDCWD}, "/proc/self/fd/0",
                                        &standard_input.bytes[sizeof input], long{PATH_MAX}));
    standard_input.size += sizeof input;
  }
}

void learn_about_process() {
  command_of_process();
  learn_about_input();
  dl_iterate_phdr(find_build_id, nullptr);
}

} // namespace

std::span<const char> command_of_process() {
  if (command.size == 0) {
    const long file = system_call(SYS_openat, long{AT_FDCWD}, "/proc/self/cmdline", long{O_RDONLY});
    if (file >= 0) {
      command.set_size(system_call(SYS_read, file, command.bytes.data(), command.bytes.size()));
      system_call(SYS_close, file);
    } else {
      command.assign(program_invocation_name,
                     text_size(program_invocation_name, command.bytes.size()));
    }
  }
  return {reinterpret_cast<const char*>(command.bytes.data()), command.size};
}

bool join_session() {
  const char* name = secure_getenv(abi::session_variable);
  const Membership joined = name == nullptr ? Membership{} : map_session(name);
  if (joined.session == nullptr) {
    return false;
  }
  session = joined.session;
  limits_met = &session->limits_met;
  image_run = joined.image;
  switch_to(image_run, own_pid(), "");
  learn_about_process();
  on_exit(note_exit, nullptr);
  pthread_atfork([] { concurrent = true; }, nullptr, [] { has_other_runs = true; });
  // tacit learns how its own child died by waiting for it. Other processes have to tell it.
  if (identity.load()->parent_pid != session->collector_pid) {
    watch_faults(note_fault);
  }
  return true;
}

RingOwner ring_owner() {
  const Identity& now = *identity;
  return {.run = now.run,
          .image = image_run,
          .root_pid = now.root_pid,
          .parent_pid = now.parent_pid,
          .name = {now.name.bytes.data(), now.name.size}};
}

void begin_run(const char* name) {
  if (run_listener != nullptr) {
    run_listener(name);
  }
  if (session == nullptr) {
    return;
  }
  has_other_runs = true;
  if (current_run != image_run) {
    note_ending(current_run, abi::Ending::returned, 0);
  }
  if (name == nullptr) {
    switch_to(image_run, identity.load()->root_pid, "");
  } else {
    switch_to(session->last_run.fetch_add(1) + 1, own_pid(), name);
  }
}

const char* check_run() {
  static constinit std::array<char, abi::max_verdict_bytes> verdict{};
  if (session == nullptr) {
    begin_run(nullptr);
    return nullptr;
  }
  const RingOwner owner = ring_owner();
  begin_run(nullptr);
  RingWriter ring{};
  const bool is_answered = session->gives_verdicts != 0 && owner.run != owner.image &&
                           ring.open(*session, owner) && ring.ask(verdict);
  ring.close();
  return is_answered && verdict[0] != '\0' ? verdict.data() : nullptr;
}

uint8_t* describe_run(const RingOwner& owner, uint8_t* out) {
  return standard_input.write(build.write(command.write(put_sized(out, owner.name))));
}

} // namespace tacit::runtime
