#include "trace/record/shared_session.h"

#include "base/error.h"

#include <algorithm>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace {

pthread_mutex_t* lock_of(abi::Session& session) {
  static_assert(sizeof(pthread_mutex_t) <= sizeof session.collector_lock);
  return reinterpret_cast<pthread_mutex_t*>(session.collector_lock.data());
}

/// The runtime locks the byte at its image's number, and its mapping keeps the lock.
bool is_locked(const Descriptor& file, off_t start, off_t bytes) {
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = bytes};
  return fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

} // namespace

void* SharedSession::map_file() {
  file_ = Descriptor(memfd_create("tacit", MFD_CLOEXEC));
  name_ = fmt::format("/proc/{}/fd/{}", getpid(), file_.get());
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  if (file_size.rlim_cur < sizeof(abi::Session) || access(name_.c_str(), R_OK | W_OK) != 0 ||
      ftruncate(file_.get(), sizeof(abi::Session)) != 0) {
    return MAP_FAILED;
  }
  // A member reads after it opens, and an outsider closes. That keeps their opens apart.
  watch_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  inotify_add_watch(watch_.get(), name_.c_str(), IN_OPEN | IN_ACCESS | IN_CLOSE);
  return mmap(nullptr, sizeof(abi::Session), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
              file_.get(), 0);
}

// This works without /proc, and under a limit on the size of files. Linux lets others attach a
// segment that is marked for removal.
void* SharedSession::map_segment() {
  const int id = shmget(IPC_PRIVATE, sizeof(abi::Session), SHM_NORESERVE | 0600);
  if (id < 0) {
    return MAP_FAILED;
  }
  name_ = std::to_string(id);
  void* memory = shmat(id, nullptr, 0);
  shmctl(id, IPC_RMID, nullptr);
  return memory;
}

SharedSession::SharedSession() {
  void* memory = map_file();
  memory = memory != MAP_FAILED ? memory : map_segment();
  if (memory == MAP_FAILED) {
    throw Error("cannot reserve {} MiB of address space for recording: {}",
                sizeof(abi::Session) / mebibyte, system_error());
  }
  session_ = static_cast<abi::Session*>(memory);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(lock_of(*session_), &attributes);
  pthread_mutex_lock(lock_of(*session_));
  session_->collector_pid = getpid();
  session_->magic = abi::session_magic;
}

bool SharedSession::is_in_use() const {
  return is_locked(file_, 0, sizeof(abi::Session));
}

bool SharedSession::is_in_use_by(uint32_t image) const {
  return is_locked(file_, image, 1);
}

uint32_t SharedSession::count_outsiders() {
  // A member opens the memory first, so the opens of all of these are read below.
  const uint32_t members = session_->members;
  for (inotify_event event{}; ::read(watch_.get(), &event, sizeof event) > 0;) {
    outsiders_ += (event.mask & IN_OPEN) != 0 ? 1 : 0;
  }
  outsiders_ -= std::min(outsiders_, members - std::exchange(members_, members));
  return outsiders_;
}

SharedSession::~SharedSession() {
  session_->stopped = 1;
  pthread_mutex_unlock(lock_of(*session_));
  munmap(session_, sizeof(abi::Session));
}

} // namespace tacit::trace
