#include "base/bubblewrap.h"

#include "base/paths.h"

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <set>

#include <linux/capability.h>
#include <mntent.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace tacit::base {

namespace {

namespace fs = std::filesystem;

bool lies_below(const fs::path& path, const fs::path& folder) {
  return is_within(path, folder) && path != folder;
}

std::vector<fs::path> read_mount_points() {
  std::vector<fs::path> points;
  if (FILE* table = setmntent("/proc/self/mounts", "re")) {
    std::array<char, size_t{2} * PATH_MAX> text{};
    for (mntent entry{}; getmntent_r(table, &entry, text.data(), text.size()) != nullptr;) {
      points.emplace_back(entry.mnt_dir);
    }
    endmntent(table);
  }
  return points;
}

/// The paths at which servers listen.
std::set<fs::path> read_socket_paths() {
  std::set<fs::path> paths;
  std::ifstream table("/proc/net/unix");
  for (std::string line; std::getline(table, line);) {
    if (const size_t at = line.find(" /"); at != std::string::npos) {
      paths.emplace(line.substr(at + 1));
    }
  }
  return paths;
}

void add(BubblewrapPlan& plan, std::initializer_list<std::string> options) {
  plan.options.insert(plan.options.end(), options);
}

/// An overlay does not show what is mounted below its folder. Such a folder is rebuilt from its
/// entries, and the files that lie directly in it are read-only.
void make_private(BubblewrapPlan& plan, const fs::path& folder,
                  const std::vector<fs::path>& mount_points) {
  if (std::ranges::none_of(mount_points,
                           [&](const fs::path& point) { return lies_below(point, folder); })) {
    add(plan, {"--overlay-src", folder, "--tmp-overlay", folder});
    if (plan.overlays.empty()) {
      plan.layers.push_back(folder);
    }
    plan.overlays.push_back(folder);
    return;
  }
  plan.layers.push_back(folder);
  add(plan, {"--tmpfs", folder});
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_symlink(ignored)) {
      add(plan, {"--symlink", fs::read_symlink(entry, ignored), entry.path()});
    } else if (entry.is_directory(ignored) && access(entry.path().c_str(), R_OK | X_OK) == 0) {
      make_private(plan, entry, mount_points);
    } else if (entry.is_regular_file(ignored)) {
      add(plan, {"--ro-bind-try", entry.path(), entry.path()});
    }
  }
}

/// A read-only mount does not stop a connection to a socket in it. An overlay does.
void hide_sockets(BubblewrapPlan& plan) {
  static const std::set<fs::path> sockets = read_socket_paths();
  for (const fs::path& name : sockets) {
    std::error_code error;
    const fs::path socket = fs::canonical(name, error);
    const auto holds_it = [&](const fs::path& folder) { return lies_below(socket, folder); };
    if (fs::is_socket(socket, error) && !holds_it("/run") && !holds_it("/dev") &&
        std::ranges::none_of(plan.overlays, holds_it) &&
        std::ranges::none_of(plan.layers, holds_it)) {
      add(plan, {"--ro-bind", "/dev/null", socket});
    }
  }
}

} // namespace

BubblewrapPlan plan_bubblewrap(std::vector<std::string> private_folders,
                               const std::vector<std::string>& shared_folders) {
  BubblewrapPlan plan;
  add(plan, {"--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--as-pid-1",
             "--cap-drop", "ALL"});
  // In a user namespace, root could not use a checkout that another user owns.
  if (geteuid() == 0 && prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) == 1) {
    add(plan, {"--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"});
  } else {
    add(plan, {"--unshare-user"});
  }
  // The system's services listen in /run. Removable disks are mounted there too.
  add(plan, {"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run",
             "--ro-bind-try", "/run/media", "/run/media"});

  const char* temporary = std::getenv("TMPDIR");
  private_folders.insert(private_folders.end(),
                         {"/tmp", "/var/tmp", "/dev/shm", temporary == nullptr ? "" : temporary});
  std::set<fs::path> folders; // a folder comes before those in it
  for (const std::string& name : private_folders) {
    std::error_code error;
    if (const fs::path folder = fs::canonical(name, error);
        fs::is_directory(folder, error) && folder != "/") {
      folders.insert(folder);
    }
  }
  const std::vector<fs::path> mount_points = read_mount_points();
  for (const fs::path& folder : folders) {
    make_private(plan, folder, mount_points);
  }
  hide_sockets(plan);
  for (const std::string& name : shared_folders) {
    const fs::path folder = fs::canonical(name);
    add(plan, {"--bind", folder, folder});
  }
  add(plan, {"--remount-ro", "/dev", "--remount-ro", "/run", "--chdir", "/"});
  return plan;
}

} // namespace tacit::base
