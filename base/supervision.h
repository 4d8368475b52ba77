// What tacit and tacit-supervisor, the first process of a sandbox, say to each other.
//
// They share a socket, which is the supervisor's standard input. The supervisor sends `ready`.
// To each `start` it answers `failed`, or `started` and later `ended`. When the socket closes, for
// whatever reason, it kills all that it started and exits.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <span>

#include <sys/socket.h>

namespace tacit::base::supervision {

inline constexpr size_t max_descriptors = 16;
/// While a program runs, the supervisor holds its request's descriptors from this number on.
inline constexpr int first_held_descriptor = 220;

enum class Kind : uint8_t {
  ready,   ///< with a descriptor of the sandbox's root folder
  start,   ///< with descriptors, of which the first is a file that holds a Request
  stop,    ///< kills the program, if it still runs
  failed,  ///< the value is an errno
  started, ///< the program has been executed
  ended,   ///< the value is a status from waitpid; no process of the program is left
};

struct Message {
  Kind kind{};
  int value = 0;
};

/// Strings follow, each with a 0 at its end: the folder, the program, its arguments and its
/// environment.
struct Request {
  /// What each descriptor becomes in the program. Those with -1 are only held.
  std::array<int, max_descriptors> numbers{};
  uint64_t arguments = 0;
  uint64_t memory = 0; ///< in bytes; 0 for any amount
  bool has_limits = false;
};

struct Descriptors {
  std::array<int, max_descriptors> numbers{};
  size_t count = 0;
};

inline bool send_message(int socket, Message message, std::span<const int> descriptors = {}) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> control{};
  iovec body{&message, sizeof message};
  msghdr header{.msg_iov = &body, .msg_iovlen = 1};
  if (!descriptors.empty()) {
    header.msg_control = control.data();
    header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
  }
  ssize_t sent = 0;
  do {
    sent = sendmsg(socket, &header, MSG_NOSIGNAL);
  } while (sent < 0 && errno == EINTR);
  return sent == sizeof message;
}

/// Waits for one. Returns false if the other side has gone.
inline bool receive_message(int socket, Message& message, Descriptors& descriptors) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> control{};
  iovec body{&message, sizeof message};
  msghdr header{.msg_iov = &body,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
  ssize_t received = 0;
  do {
    received = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
  } while (received < 0 && errno == EINTR);
  descriptors.count = 0;
  if (received != sizeof message) {
    return false;
  }
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    descriptors.count = std::min((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int), max_descriptors);
    std::memcpy(descriptors.numbers.data(), CMSG_DATA(rights), descriptors.count * sizeof(int));
  }
  return true;
}

} // namespace tacit::base::supervision
