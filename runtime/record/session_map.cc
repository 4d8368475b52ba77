// No descriptor stays open, and the program may lose the right to open one. So a ring is mapped by
// asking mremap for a second view of what is mapped already: a view may be longer than its origin,
// and its front can then be dropped.
#include "runtime/record/session_map.h"

#include "runtime/memory/system.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>

namespace tacit::runtime {
namespace {

constexpr size_t data_bytes = sizeof(abi::RingData);
/// With the first page of the rings' data, from which the others are reached.
constexpr size_t head_bytes = offsetof(abi::Session, data) + page_bytes;
constexpr uint32_t rings_in_a_hop = abi::Choices::rings + 1;

constinit std::array<std::atomic<uint8_t*>, abi::ring_count> views{};
/// Stands in for the views where pages are too large for them, or an emulator gives none.
abi::Session* whole = nullptr;
constinit std::atomic<abi::Choices*> choices = nullptr;

/// Returns -1 if it fails. The runtime's hooks do not hear of it: they would note each of its
/// pages, which a short process pays for dearly.
long second_view(const void* from, size_t bytes) {
  const long view = enter_kernel(SYS_mremap, {static_cast<long>(address_of(from)), 0,
                                              static_cast<long>(bytes), MREMAP_MAYMOVE});
  return view < 0 ? -1 : view;
}

void drop_view(uintptr_t begin, size_t bytes) {
  enter_kernel(SYS_munmap, {static_cast<long>(begin), static_cast<long>(bytes)});
}

/// A new view of the data that lies `rings` further on than `from`.
uint8_t* view_after(uint8_t* from, uint32_t rings) {
  const size_t skipped = rings * data_bytes;
  const long view =
      system_page_bytes() != page_bytes ? -1 : second_view(from, skipped + data_bytes);
  if (view == -1) {
    return nullptr;
  }
  if (skipped > 0) {
    drop_view(view, skipped);
  }
  return at_address(static_cast<uintptr_t>(view) + skipped);
}

uint8_t* map_ring(abi::Session& session, uint32_t index) {
  uint32_t at = index % rings_in_a_hop;
  uint8_t* view = view_after(session.data[0].bytes.data(), at);
  for (; view != nullptr && at < index; at += rings_in_a_hop) {
    uint8_t* next = view_after(view, rings_in_a_hop);
    drop_view(address_of(view), data_bytes);
    view = next;
  }
  return view;
}

uint32_t first_ring_of(const abi::Session& session) {
  return session.has_choices ? abi::Choices::rings : 0;
}

Membership join(abi::Session* session, size_t bytes) {
  if (session == nullptr || session->magic != abi::session_magic) {
    return {};
  }
  ++session->members;
  system_call(SYS_madvise, session, bytes, long{MADV_DONTDUMP});
  return {session, session->last_run.fetch_add(1) + 1};
}

/// The lock lasts while this process or a fork of it has the mapping, which tells tacit so.
void hold_lock(long file, uint32_t image) {
  const flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = image, .l_len = 1};
  system_call(SYS_fcntl, file, long{F_OFD_SETLK}, &lock);
}

Membership map_open_file(long file) {
  auto* head = map_memory<abi::Session>(head_bytes, MAP_SHARED, file);
  if (head == nullptr) {
    constexpr uint32_t lost = 1;
    system_call(SYS_pwrite64, file, &lost, sizeof lost, offsetof(abi::Session, lost_processes));
  }
  const Membership joined = join(head, head_bytes);
  if (joined.session == nullptr) {
    return {};
  }
  if (ring_data(*joined.session, first_ring_of(*joined.session)) == nullptr) {
    whole = map_memory<abi::Session>(sizeof(abi::Session), MAP_SHARED, file);
    system_call(SYS_madvise, whole, whole == nullptr ? 0 : sizeof *whole, long{MADV_DONTDUMP});
  }
  hold_lock(file, joined.image);
  return joined;
}

Membership map_file(const char* path) {
  const long file = system_call(SYS_openat, long{AT_FDCWD}, path, long{O_RDWR | O_CLOEXEC});
  if (file < 0) {
    return {};
  }
  struct stat status{};
  uint64_t magic = 0;
  const bool fits = system_call(SYS_pread64, file, &magic, sizeof magic, 0L) > 0 &&
                    magic == abi::session_magic && system_call(SYS_fstat, file, &status) == 0 &&
                    status.st_size == sizeof(abi::Session);
  const Membership joined = fits ? map_open_file(file) : Membership{};
  system_call(SYS_close, file);
  return joined;
}

Membership map_segment(const char* digits) {
  long id = 0;
  for (; *digits >= '0' && *digits <= '9' && id < INT32_MAX; ++digits) {
    id = 10 * id + (*digits - '0');
  }
  shmid_ds status{};
  const bool fits = system_call(SYS_shmctl, id, long{IPC_STAT}, &status) == 0 &&
                    status.shm_segsz == sizeof(abi::Session);
  const long address = fits ? system_call(SYS_shmat, id, nullptr, 0L) : -1;
  if (address == -1) {
    return {};
  }
  auto* session = at_address<abi::Session>(static_cast<uintptr_t>(address));
  const Membership joined = join(session, sizeof(abi::Session));
  if (joined.session != nullptr && ring_data(*session, first_ring_of(*session)) != nullptr) {
    drop_view(address + head_bytes, sizeof(abi::Session) - head_bytes);
  } else {
    whole = joined.session;
  }
  return joined;
}

} // namespace

Membership map_session(const char* name) {
  return *name >= '0' && *name <= '9' ? map_segment(name) : map_file(name);
}

// Only the thread that has claimed the ring gets here.
abi::RingData* ring_data(abi::Session& session, uint32_t index) {
  if (whole != nullptr) {
    return &whole->data[index];
  }
  if (views[index] == nullptr) {
    views[index] = map_ring(session, index);
  }
  return reinterpret_cast<abi::RingData*>(views[index].load());
}

// Threads that come at once may each map them, which does no harm.
abi::Choices* choices_of(abi::Session& session) {
  if (whole != nullptr) {
    return reinterpret_cast<abi::Choices*>(whole->data.data());
  }
  if (choices == nullptr) {
    const long view = second_view(session.data.data(), sizeof(abi::Choices));
    choices = view == -1 ? nullptr : at_address<abi::Choices>(static_cast<uintptr_t>(view));
  }
  return choices;
}

} // namespace tacit::runtime
