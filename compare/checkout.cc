#include "compare/checkout.h"

#include "abi/api.h"
#include "abi/checkout.h"
#include "abi/fuzzing.h"
#include "abi/wire.h"
#include "base/error.h"
#include "base/text.h"
#include "compare/engine/comparison.h"
#include "compare/git_command.h"
#include "trace/record/collector.h"
#include "trace/record/folder.h"

#include <algorithm>
#include <ranges>

#include <fcntl.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_file = "tacit.conf";
/// Traces only explain a verdict, so they may be cut short.
constexpr uint64_t max_trace_bytes = uint64_t{256} << 20U;
volatile std::sig_atomic_t stopped_by = 0;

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

std::string contents_of(const fs::path& file) {
  return fs::is_regular_file(file) ? read_file(file) : "";
}

std::map<std::string, uint64_t> digest_files(const fs::path& tree) {
  std::map<std::string, uint64_t> files;
  for (fs::recursive_directory_iterator entry(tree), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (!entry->is_symlink() && entry->is_regular_file()) {
      files[entry->path().lexically_relative(tree)] = digest_of_file(*entry);
    }
  }
  return files;
}

} // namespace

Checkout::Checkout(const Repository& repository, Job job)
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
  for (size_t i = 0; i < stop_signals.size(); ++i) {
    former_handlers_[i] = std::signal(stop_signals[i], [](int number) { stopped_by = number; });
    if (former_handlers_[i] == SIG_IGN) {
      (void)std::signal(stop_signals[i], SIG_IGN);
    }
  }
  scratch_.emplace(home_ / "scratch");
}

Checkout::~Checkout() {
  remove_tree(tree_);
  scratch_.reset();
  for (size_t i = 0; i < stop_signals.size(); ++i) {
    (void)std::signal(stop_signals[i], former_handlers_[i]);
  }
}

void Checkout::stop_if_asked() {
  if (const int signal = stopped_by != 0 ? stopped_by : Child::interruption(); signal != 0) {
    throw Interrupted{signal};
  }
}

fs::path Checkout::scratch(const std::string& name) const {
  return scratch_->path() / name;
}

fs::path Checkout::log_of(Side side) const {
  return home_ / (side == Side::before ? "base.log" : "new.log");
}

std::string Checkout::describe(Side side) const {
  return side == Side::before
             ? fmt::format("the base, {} ({})", printable(job_.revision), job_.commit.substr(0, 10))
             : "the working tree";
}

fs::path Checkout::baseline_file() const {
  const char* named_settings = std::getenv("TACIT_CONFIG");
  std::vector parts{job_.commit,
                    repository_.fingerprint_of_copy(job_.commit),
                    job_.compiler,
                    tree_.string(),
                    fs::current_path().string(),
                    contents_of(repository_.root() / settings_file),
                    named_settings == nullptr ? "" : contents_of(named_settings)};
  for (const char* name : {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "TACIT_CONFIG"}) {
    parts.emplace_back(std::getenv(name) == nullptr ? "" : std::getenv(name));
  }
  parts.insert(parts.end(), job_.command.begin(), job_.command.end());
  return home_ / "bases" / fmt::format("{:016x}", hash_text(join(parts, std::string(1, '\0'))));
}

std::optional<Baseline> Checkout::load_baseline() const {
  try {
    const fs::path file = baseline_file();
    Baseline baseline = decode_baseline(read_file(file));
    fs::last_write_time(file, fs::file_time_type::clock::now());
    return baseline;
  } catch (const Error&) {
    return std::nullopt; // the base can be run again
  }
}

void Checkout::store_baseline(const Baseline& baseline) const {
  constexpr size_t most_kept = 3;
  replace_file(baseline_file(), encode_baseline(baseline), Access::owner);
  std::vector<fs::directory_entry> bases(fs::directory_iterator(home_ / "bases"), {});
  std::ranges::sort(bases, std::greater(),
                    [](const fs::directory_entry& each) { return each.last_write_time(); });
  std::ranges::for_each(bases | std::views::drop(most_kept), remove_tree);
}

bool Checkout::has_other_settings() const {
  const Git git(repository_.root());
  return git.ask({"cat-file", "blob", fmt::format("{}:{}", job_.commit, settings_file)}).output !=
         contents_of(repository_.root() / settings_file);
}

void Checkout::check_out(Side side) {
  stop_if_asked();
  remove_tree(tree_);
  empty_submodules_ = side == Side::after ? repository_.copy_working_tree(tree_, job_.commit)
                                          : repository_.copy_commit(job_.commit, tree_);
  // Both versions must be instrumented alike.
  fs::remove(tree_ / settings_file);
  if (fs::exists(repository_.root() / settings_file)) {
    fs::copy_file(repository_.root() / settings_file, tree_ / settings_file);
  }
}

fs::path Checkout::working_folder() const {
  return (tree_ / fs::relative(fs::current_path(), repository_.root()) / "")
      .lexically_normal()
      .parent_path();
}

ExitStatus Checkout::run(Side side, std::vector<std::string> environment,
                         const fs::path& traces) const {
  stop_if_asked();
  const fs::path folder = working_folder();
  fs::create_directories(folder);
  const Descriptor nothing = open_for_reading("/dev/null");
  replace_file(log_of(side), "", Access::owner);
  const Descriptor log_file(open(log_of(side).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const int output = job_.shows_output ? STDERR_FILENO : log_file.get();
  const Placement placement{folder, nothing.get(), output, output};
  const char* path = std::getenv("PATH");
  environment.insert(
      environment.begin(),
      {fmt::format("{}={}", abi::checkout_variable, tree_.string()), "CC=tacit-cc", "CXX=tacit-c++",
       "PWD=" + folder.string(), "GIT_CEILING_DIRECTORIES=" + home_.string(),
       fmt::format("PATH={}:{}", job_.programs.string(), path == nullptr ? "/usr/bin:/bin" : path),
       fmt::format("{}={}", abi::objects_variable, scratch("objects").string())});
  ExitStatus status;
  if (traces.empty()) {
    environment.push_back(
        fmt::format("{}={}", abi::runtime_variable, job_.shared_runtime.string()));
    status = Child(job_.command, environment, placement).wait();
  } else {
    prepare_folder(traces);
    status = collect(job_.command, job_.shared_runtime, write_to(traces, max_trace_bytes),
                     {.choose = drop_unlikely_spares,
                      .placement = placement,
                      .environment = environment,
                      .wants_transfers = true,
                      .checkout = tree_})
                 .status;
  }
  stop_if_asked();
  return status;
}

Observation Checkout::observe(Side side, const RunPlan& plan) {
  check_out(side);
  if (!file_digests_.contains(side)) {
    file_digests_[side] = digest_files(tree_);
  }
  const fs::path logs = scratch("logs");
  remove_tree(logs);
  fs::create_directories(logs);
  replace_file(logs / abi::plan_file, {reinterpret_cast<const char*>(plan.instructions.data()),
                                       plan.instructions.size() * sizeof(abi::Instruction)});
  Supervisor supervisor(logs, tree_, plan.usual);
  const ExitStatus status = run(
      side,
      {fmt::format("{}={}", abi::observation_variable, logs.string()),
       fmt::format("{}={}", abi::observe_variable, plan.traces.empty() ? "alone" : "with-probes")},
      plan.traces.empty() ? "" : scratch(plan.traces));
  Observation observation = read_observation(supervisor.finish(), logs, tree_);
  if (!observation.supervised.problem.empty()) {
    throw Error("{}", observation.supervised.problem);
  }
  observation.build.files = file_digests_[side];
  observation.status = status;
  return observation;
}

void Checkout::require_runs(Side side, const Observation& run) const {
  if (run.has_runs()) {
    return;
  }
  const std::string version = describe(side) + (side == Side::before ? "," : "");
  if (run.status.succeeded()) {
    throw Error("the command ran no instrumented code in {}. It must build with $CC and $CXX, as "
                "'make CC=tacit-cc check' does, and then run the tests. Files that are named as "
                "tests are not instrumented.{}",
                describe(side), end_of(log_of(side)));
  }
  const std::string advice =
      !empty_submodules_.empty()
          ? fmt::format("The submodule {} is empty; run 'git submodule update --init --recursive'.",
                        printable(empty_submodules_[0]))
      : side == Side::before ? "Name a revision that does, or a command that builds both versions "
                               "from a clean checkout."
                             : "It ran in a copy that lacks the files that git ignores.";
  throw Error("{} does not build: the command {} before any test ran. {}{}", version,
              run.status.describe(), advice, end_of(log_of(side)));
}

fs::path Checkout::build_for_fuzzing(Side side, const fs::path& program) {
  job_.tell(fmt::format("building {} for fuzzing", describe(side)));
  check_out(side);
  run(side, {fmt::format("{}=1", abi::fuzz_variable)}, "");
  if (!fs::is_regular_file(working_folder() / program)) {
    throw Error("{}: the command did not build this program, which is to be fuzzed",
                program.string());
  }
  const fs::path to = scratch(side == Side::before ? "old-binaries" : "new-binaries");
  fs::create_directories(to);
  fs::copy_file(working_folder() / program, to / program.filename());
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(tree_)) {
    if (const std::string name = each.path().filename();
        each.is_regular_file() &&
        (name.ends_with(".so") || name.find(".so.") != std::string::npos)) {
      fs::copy_file(each, to / name, fs::copy_options::skip_existing);
    }
  }
  return to;
}

fs::path Checkout::build_for_calls(Side side) {
  job_.tell(fmt::format("building {} to call it", describe(side)));
  const fs::path logs = scratch(side == Side::before ? "old-calls" : "new-calls");
  fs::create_directories(logs);
  const fs::path usual = std::exchange(tree_, tree_for_calls(side));
  const auto restore = [&](void* /*nothing*/) { tree_ = usual; };
  const std::unique_ptr<void, decltype(restore)> restorer(this, restore);
  check_out(side);
  run(side,
      {fmt::format("{}=1", abi::fuzz_variable),
       fmt::format("{}={}", abi::call_log_variable, logs.string()),
       fmt::format("{}={}={}", abi::prefix_map_variable, tree_.string(),
                   tree_for_calls(Side::before).string())},
      "");
  return logs;
}

fs::path Checkout::tree_for_calls(Side side) const {
  return scratch(side == Side::before ? "old-checkout" : "new-checkout");
}

std::string Checkout::relative(const std::string& file) const {
  for (const fs::path& tree : {tree_, tree_for_calls(Side::before)}) {
    if (file.starts_with(tree.string() + "/")) {
      return file.substr(tree.string().size() + 1);
    }
  }
  return file;
}

} // namespace tacit::compare
