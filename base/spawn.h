// Starts a program. Every child process of tacit and of its helpers comes from here.
//
// posix_spawn would not do: it cannot set limits or hand on an ignored SIGCHLD, and it does not run
// a script that lacks `#!`, as a shell does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace tacit::base {

/// A descriptor, and the number that it gets in the child.
using Redirection = std::pair<int, int>;

/// NAME=VALUE for each variable of this process's environment.
std::vector<std::string> own_environment();

struct SpawnOptions {
  std::string program; ///< if it is not the command's first word
  std::vector<std::string> environment = own_environment();
  std::string folder = ".";
  std::vector<Redirection> redirections; ///< made in this order
  /// Runs in the child, which still shares this process's memory, so it may only make system calls.
  std::function<void()> before_exec = [] {};
};

/// Returns once the program has been executed. If it cannot be, returns -1 and sets errno.
pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options = {});

/// Waits for a child to end, and returns its status as waitpid gives it.
int reap(pid_t child);

/// The list that exec takes. It points into `words`.
std::vector<char*> exec_list(const std::vector<std::string>& words);

} // namespace tacit::base
