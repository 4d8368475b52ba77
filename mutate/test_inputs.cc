#include "mutate/test_inputs.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace tacit::mutate {

using namespace base;

namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

constexpr uint32_t changing_events = IN_MODIFY | IN_CREATE | IN_MOVED_TO | IN_DELETE;

/// Returns false if the file cannot be read.
bool read_in_pieces(const std::string& path, const std::function<void(std::string_view)>& take) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) {
    return false;
  }
  const Descriptor file = open_for_reading(path);
  std::string piece(mebibyte, '\0');
  for (size_t size = 0; (size = read_bytes(file, path, piece.data(), piece.size())) > 0;) {
    take(std::string_view(piece).substr(0, size));
  }
  return true;
}

/// Those that are set, and whose name is a word of the command or of one of the files.
Names variables_named_in(const Names& files, const std::string& command) {
  constexpr size_t shortest = 2; // a shell's $_ is no setting
  std::set<std::string, std::less<>> all;
  for (const std::string& setting : own_environment()) {
    all.insert(setting.substr(0, setting.find('=')));
  }
  Names named;
  std::string word;
  const auto scan = [&](std::string_view text) {
    for (const char c : text) {
      if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
        word += c;
        continue;
      }
      if (word.size() >= shortest && all.contains(word)) {
        named.insert("$" + word);
      }
      word.clear();
    }
  };
  scan(command + "\n");
  for (const std::string& file : files) {
    read_in_pieces(file, scan);
    scan("\n");
  }
  return named;
}

std::string digest_of(const Names& names, const MutantCoverage& coverage) {
  uint64_t hash = 0;
  const auto add = [&](std::string_view text) { hash = hash_text(text, mix_hash(hash, 1)); };
  for (const std::string& name : names) {
    add(name);
    if (!name.starts_with('$')) {
      read_in_pieces(name, add);
    } else if (const char* value = std::getenv(&name[1])) {
      add(value);
    }
  }
  for (const Test& test : coverage.tests) {
    add(join(test.launch.command, "\n"));
    add(test.input);
  }
  return fmt::format("{:016x}", hash);
}

/// They may lie outside the folder that is watched.
void add_named_files(const std::vector<std::string>& words, const fs::path& folder, Names& files) {
  for (const std::string& word : words) {
    if (std::error_code error; fs::is_regular_file(folder / word, error)) {
      files.insert(fs::canonical(folder / word));
    }
  }
}

} // namespace

FileWatch::FileWatch(const fs::path& root) : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  const auto watch = [&](const fs::path& folder) {
    const int number = inotify_add_watch(events_.get(), folder.c_str(), IN_OPEN | changing_events);
    seen_.is_complete = number >= 0 || errno == EACCES;
    folders_[number] = folder;
  };
  std::vector<fs::path> folders{root};
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(root, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(ignored) && !entry->is_symlink(ignored)) {
      folders.push_back(*entry);
    }
  }
  seen_.is_complete = !error;
  for (size_t i = 0; i < folders.size() && seen_.is_complete; ++i) {
    watch(folders[i]);
  }
  // The kernel's queue is short, so a thread drains it as it fills.
  reader_ = std::jthread([this](const std::stop_token& token) {
    constexpr int patience = 20; // milliseconds
    for (pollfd ready{.fd = events_.get(), .events = POLLIN}; !token.stop_requested();) {
      poll(&ready, 1, patience);
      read_events();
    }
  });
}

void FileWatch::read_events() {
  std::array<char, size_t{64} * 1024> bytes{};
  for (ssize_t size = 0; (size = read(events_.get(), bytes.data(), bytes.size())) > 0;) {
    inotify_event event{};
    for (size_t at = 0; at < static_cast<size_t>(size); at += sizeof event + event.len) {
      std::memcpy(&event, &bytes.at(at), sizeof event);
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        seen_.is_complete = false;
      } else if (event.len > 0 && (event.mask & IN_ISDIR) == 0) {
        ((event.mask & changing_events) != 0 ? seen_.changed : seen_.opened)
            .insert(folders_[event.wd] / &bytes.at(at + sizeof event));
      }
    }
  }
}

FileWatch::Seen FileWatch::stop() {
  reader_ = {};
  read_events();
  return std::move(seen_);
}

TestInputs find_test_inputs(const MutantCoverage& coverage, const std::vector<std::string>& command,
                            const FileWatch::Seen& seen, const std::string& own) {
  Names names = seen.opened;
  add_named_files(command, ".", names);
  for (const Test& test : coverage.tests) {
    add_named_files(test.launch.command, test.launch.folder, names);
  }
  std::erase_if(names, [&](const std::string& path) {
    return seen.changed.contains(path) || path.starts_with(own);
  });
  names.insert(coverage.programs.begin(), coverage.programs.end());
  names.merge(variables_named_in(names, join(command, "\n")));
  return {names, seen.is_complete ? digest_of(names, coverage) : ""};
}

bool are_unchanged(const TestInputs& then, const TestInputs& now, const MutantCoverage& coverage) {
  return !now.digest.empty() && std::ranges::includes(then.names, now.names) &&
         then.digest == (then.names == now.names ? now.digest : digest_of(then.names, coverage));
}

} // namespace tacit::mutate
