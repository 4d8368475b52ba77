#include "compare/workshop.h"

#include "abi/checkout.h"
#include "abi/fuzzing.h"
#include "base/error.h"
#include "base/text.h"
#include "compare/engine/comparison.h"
#include "trace/record/folder.h"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_file = "tacit.conf";
constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
volatile std::sig_atomic_t stopped_by = 0;

void stop_if_asked() {
  if (const int signal = stopped_by != 0 ? stopped_by : Child::interruption(); signal != 0) {
    throw Interrupted{signal};
  }
}

/// A build may leave folders that cannot be written.
void remove_tree(const fs::path& tree) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(tree, error), end; !error && entry != end;
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
    }
  }
  fs::remove_all(tree, error);
}

/// Runs `work`, and removes the folders afterwards. Until then, a signal only asks it to stop.
void with_scratch(std::initializer_list<fs::path> folders, const std::function<void()>& work) {
  std::array<sighandler_t, stop_signals.size()> former{};
  for (size_t i = 0; i < former.size(); ++i) {
    former[i] = std::signal(stop_signals[i], [](int number) { stopped_by = number; });
    if (former[i] == SIG_IGN) {
      (void)std::signal(stop_signals[i], SIG_IGN);
    }
  }
  std::exception_ptr failure;
  try {
    std::ranges::for_each(folders, remove_tree);
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  std::ranges::for_each(folders, remove_tree);
  for (size_t i = 0; i < former.size(); ++i) {
    (void)std::signal(stop_signals[i], former[i]);
  }
  stop_if_asked();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

std::string end_of(const fs::path& log) {
  constexpr size_t shown = 8;
  const std::string text = read_file(log);
  std::vector<std::string_view> lines = split(trim(text), '\n');
  std::string end;
  for (const std::string_view line :
       lines | std::views::drop(lines.size() - std::min(lines.size(), shown))) {
    end += "\n  " + printable(line.substr(0, 200));
  }
  return trim(text).empty()
             ? ""
             : fmt::format("\nIts output ends as follows; all of it is in {}{}", log.string(), end);
}

} // namespace

Workshop::Workshop(const Repository& repository, Job job)
    : repository_(repository), job_(std::move(job)) {
  const fs::path cache = fs::weakly_canonical(fs::absolute(job_.cache));
  if (const fs::path inside = cache.lexically_relative(repository.root());
      *inside.begin() != ".." && !repository.ignores(inside / "x")) {
    throw Error("{}: the cache would be part of the working tree; have git ignore it, or name "
                "another with --cache",
                cache.string());
  }
  home_ = cache / fmt::format("{:016x}", hash_text(repository.root().string()));
  tree_ = home_ / "checkout";
  prepare_folder(home_ / "bases");
  fs::permissions(home_, fs::perms::owner_all); // traces hold the program's data
  lock_ = lock_for_change(tree_);
}

Workshop::~Workshop() {
  remove_tree(home_ / "new");
  remove_tree(home_ / "binaries");
}

std::string Workshop::key_of(const std::string& commit) const {
  const fs::path settings = repository_.root() / settings_file;
  std::vector parts{commit,
                    repository_.fingerprint_of_copy(commit),
                    job_.compiler,
                    tree_.string(),
                    fs::current_path().string(),
                    job_.fuzzed.string(),
                    fs::exists(settings) ? read_file(settings) : ""};
  for (const char* name : {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "TACIT_CONFIG"}) {
    parts.emplace_back(std::getenv(name) == nullptr ? "" : std::getenv(name));
  }
  parts.insert(parts.end(), job_.command.begin(), job_.command.end());
  return fmt::format("{:016x}", hash_text(join(parts, std::string(1, '\0'))));
}

void Workshop::forget_old_bases() const {
  constexpr size_t most_kept = 3;
  std::vector<fs::directory_entry> bases(fs::directory_iterator(home_ / "bases"), {});
  std::ranges::sort(bases, std::greater(),
                    [](const fs::directory_entry& each) { return each.last_write_time(); });
  std::ranges::for_each(bases | std::views::drop(most_kept), remove_tree);
}

void Workshop::check_out(const std::string& commit) {
  remove_tree(tree_);
  empty_submodules_ = commit.empty() ? repository_.copy_working_tree(tree_, base_)
                                     : repository_.copy_commit(commit, tree_);
  // Both versions must be instrumented alike.
  fs::remove(tree_ / settings_file);
  if (fs::exists(repository_.root() / settings_file)) {
    fs::copy_file(repository_.root() / settings_file, tree_ / settings_file);
  }
}

fs::path Workshop::working_folder() const {
  return (tree_ / fs::relative(fs::current_path(), repository_.root()) / "")
      .lexically_normal()
      .parent_path();
}

void Workshop::keep_binaries(const fs::path& to) const {
  if (job_.fuzzed.empty()) {
    return;
  }
  if (!fs::is_regular_file(working_folder() / job_.fuzzed)) {
    throw Error("{}: the command did not build this program, which is to be fuzzed",
                job_.fuzzed.string());
  }
  remove_tree(to);
  fs::create_directories(to);
  fs::copy_file(working_folder() / job_.fuzzed, to / job_.fuzzed.filename());
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(tree_)) {
    if (const std::string name = each.path().filename();
        each.is_regular_file() &&
        (name.ends_with(".so") || name.find(".so.") != std::string::npos)) {
      fs::copy_file(each, to / name, fs::copy_options::skip_existing);
    }
  }
}

Collected Workshop::run(const fs::path& traces, const fs::path& log) const {
  stop_if_asked();
  remove_tree(traces);
  prepare_folder(traces);
  const fs::path folder = working_folder();
  fs::create_directories(folder);
  const Descriptor nothing = open_for_reading("/dev/null");
  replace_file(log, "", Access::owner);
  const Descriptor log_file(open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const int output = job_.shows_output ? STDERR_FILENO : log_file.get();
  const char* path = std::getenv("PATH");
  std::vector<std::string> environment{
      "CC=tacit-cc",
      "CXX=tacit-c++",
      "PWD=" + folder.string(),
      "GIT_CEILING_DIRECTORIES=" + home_.string(),
      fmt::format("PATH={}:{}", job_.programs.string(), path == nullptr ? "/usr/bin:/bin" : path),
      fmt::format("{}={}", abi::checkout_variable, tree_.string())};
  if (!job_.fuzzed.empty()) {
    environment.push_back(fmt::format("{}=1", abi::fuzz_variable));
  }
  Collected collected = collect(job_.command, job_.shared_runtime, write_to(traces, UINT64_MAX),
                                {.choose = drop_unlikely_spares,
                                 .placement = {folder, nothing.get(), output, output},
                                 .environment = environment,
                                 .wants_transfers = true});
  stop_if_asked();
  if (!collected.problem.empty()) {
    throw Error("recording stopped: {}; leave out the hottest functions in tacit.conf if the "
                "traces are too large",
                collected.problem);
  }
  return collected;
}

void Workshop::require_runs(const Collected& collected, const fs::path& log,
                            const std::string& version, std::string_view advice) const {
  if (collected.runs > 0) {
    return;
  }
  if (collected.status.succeeded()) {
    throw Error("the command ran no instrumented code in {}. It must build with $CC and $CXX, as "
                "'make CC=tacit-cc check' does, and then run the tests. Files that are named as "
                "tests are not instrumented.{}",
                version, end_of(log));
  }
  throw Error(
      "{} does not build: the command {} before any test ran. {}{}", version,
      collected.status.describe(),
      empty_submodules_.empty()
          ? std::string(advice)
          : fmt::format("The submodule {} is empty; run 'git submodule update --init --recursive'.",
                        printable(empty_submodules_[0])),
      end_of(log));
}

std::array<Recording, 2> Workshop::record_base(const std::string& name, const std::string& commit) {
  base_ = commit;
  const fs::path kept = home_ / "bases" / key_of(commit);
  const fs::path log = home_ / "base.log";
  const std::string version =
      fmt::format("the base, {} ({}),", printable(name), commit.substr(0, 10));
  if (job_.reuses_base && fs::exists(kept / "succeeded")) {
    job_.tell(fmt::format("{} has been recorded before", version));
    fs::last_write_time(kept, fs::file_time_type::clock::now());
    return {{{kept / "1", log, {}, kept / "binaries"}, {kept / "2", log}}};
  }
  ExitStatus status;
  const fs::path fresh = home_ / "unfinished";
  with_scratch({tree_, fresh}, [&] {
    job_.tell(fmt::format("building and testing {} twice", version));
    check_out(commit);
    const Collected first = run(fresh / "1", log);
    require_runs(
        first, log, version.substr(0, version.size() - 1),
        "Name a revision that does, or a command that builds both versions from a clean checkout.");
    status = first.status;
    keep_binaries(fresh / "binaries");
    // A clock that counts seconds must show another time.
    std::this_thread::sleep_until(
        std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()) +
        std::chrono::milliseconds(20));
    // Some commands work only once in a checkout, or skip the tests that have passed.
    if (const Collected second = run(fresh / "2", home_ / "again.log");
        second.runs != first.runs || second.status.describe() != status.describe()) {
      check_out(commit);
      run(fresh / "2", home_ / "again.log");
    }
    // What failed may only have lacked something that is then installed.
    if (status.succeeded()) {
      replace_file(fresh / "succeeded", "");
    }
    remove_tree(kept);
    fs::rename(fresh, kept);
  });
  forget_old_bases();
  return {{{kept / "1", log, status, kept / "binaries"}, {kept / "2", log, status}}};
}

Recording Workshop::record_working_tree() {
  Recording recording{home_ / "new", home_ / "new.log", {}, home_ / "binaries"};
  with_scratch({tree_}, [&] {
    job_.tell("building and testing a copy of the working tree");
    check_out("");
    const Collected collected = run(recording.traces, recording.log);
    require_runs(collected, recording.log, "the working tree",
                 "It ran in a copy that lacks the files that git ignores.");
    recording.status = collected.status;
    keep_binaries(recording.binaries);
  });
  return recording;
}

std::string Workshop::relative(const std::string& file) const {
  return file.starts_with(tree_.string() + "/") ? file.substr(tree_.string().size() + 1) : file;
}

} // namespace tacit::compare
