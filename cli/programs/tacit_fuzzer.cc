// One process of the search. libFuzzer makes the inputs and chooses which to build on; the programs
// run in processes of their own, so a crash or a hang ends nothing here.
#include "base/error.h"
#include "base/text.h"
#include "fuzz/engine/feedback.h"

#include <fmt/core.h>

#include <map>
#include <random>

#include <algorithm>
#include <bit>
#include <fcntl.h>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): libFuzzer's names
extern "C" {
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*callback)(const uint8_t*, size_t));
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);
void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::cli {

using namespace base;
using namespace fuzz;

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Writes random edits without any feedback, so that they are independent draws.
[[noreturn]] void write_edits(const Job& job, const Executor::Mutate& mutate) {
  constexpr size_t most_changes = 3;
  std::vector<fs::path> seeds(fs::directory_iterator(job.folders.seeds()), {});
  std::ranges::sort(seeds);
  std::mt19937 rng(job.seed);
  for (uint64_t i = 0; i < job.edits; ++i) {
    std::string input = read_file(seeds[rng() % seeds.size()]);
    for (size_t left = 1 + rng() % most_changes; left > 0; --left) {
      const size_t size = input.size();
      input.resize(size + 16);
      input.resize(mutate(reinterpret_cast<uint8_t*>(input.data()), size, input.size()));
    }
    input.resize(job.max_length == 0 ? input.size() : std::min(input.size(), job.max_length));
    save_input(job.folders.edits(), input);
  }
  std::_Exit(0);
}

/// Short inputs are quick, so a few long examples must not set the length.
uintmax_t longest_input_for(const Job& job) {
  constexpr uintmax_t least = 96;
  constexpr uintmax_t least_if_long = 4096;
  if (job.max_length != 0) {
    return job.max_length;
  }
  std::vector<uintmax_t> sizes;
  for (const fs::directory_entry& each : fs::directory_iterator(job.folders.seeds())) {
    sizes.push_back(each.file_size());
  }
  std::ranges::sort(sizes);
  const uintmax_t usual = std::max(least, sizes[sizes.size() * 3 / 4] * 3 / 2);
  return job.makes_long_inputs
             ? std::max(usual, std::clamp<uintmax_t>(sizes.back(), least_if_long, mebibyte))
             : usual;
}

/// In a file, which tacit reads as the search goes on.
WorkerStats& map_worker_stats(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  void* memory =
      ftruncate(file.get(), sizeof(WorkerStats)) != 0
          ? MAP_FAILED
          : mmap(nullptr, sizeof(WorkerStats), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) {
    throw Error("{}: cannot write: {}", path.string(), system_error());
  }
  return *static_cast<WorkerStats*>(memory);
}

class Worker {
public:
  explicit Worker(Job job)
      : job_(std::move(job)), home_(job_.folders.root / fmt::format("job-{}", job_.seed)),
        folder_(home_ / "run", job_.input_name, job_.program),
        program_(job_.program, folder_, job_.channels),
        old_(job_.old.command.empty()
                 ? nullptr
                 : std::make_unique<Executor>(job_.old, folder_, job_.channels)),
        feedback_(program_.block_hashes(),
                  old_ != nullptr && job_.steering != Job::Steering::coverage
                      ? old_->block_hashes()
                      : std::span<const uint64_t>()),
        worker_stats_(map_worker_stats(job_.folders.stats() / home_.filename())) {
    program_.require_counters();
    __sanitizer_cov_8bit_counters_init(feedback_.counters().data(),
                                       feedback_.counters().data() + feedback_.counters().size());
  }

  [[nodiscard]] std::vector<std::string> flags() const {
    std::string dictionary;
    for (const std::string& word : words()) {
      dictionary += '"';
      std::ranges::for_each(word,
                            [&](unsigned char c) { dictionary += fmt::format("\\x{:02x}", c); });
      dictionary += "\"\n";
    }
    replace_file(home_ / "words", dictionary + "\"\\x0a\"\n");
    // With so many features, libFuzzer's entropic schedule would take half of the time.
    return {"tacit-fuzzer",
            fmt::format("-seed={}", job_.seed),
            "-dict=" + (home_ / "words").string(),
            "-verbosity=0",
            "-rss_limit_mb=0",
            "-timeout=0",
            "-print_funcs=0",
            fmt::format("-max_len={}", longest_),
            fmt::format("-len_control={}", job_.makes_long_inputs ? 0 : 100),
            "-entropic=0",
            job_.folders.corpus(),
            job_.folders.seeds()};
  }

  size_t mutate(uint8_t* data, size_t size, size_t max_size) {
    return program_.mutate(data, size, max_size, static_cast<uint32_t>(rng_()), LLVMFuzzerMutate);
  }

  /// Returns -1 for an input that libFuzzer must not add to its corpus.
  int try_input(std::string_view input) {
    if (job_.edits > 0) {
      write_edits(job_, std::bind_front(&Worker::mutate, this));
    }
    const bool with_short_timeout = ++tried_ > seeds_;
    worker_stats_.tried += with_short_timeout ? 1 : 0;
    Outcome now = program_.run(input, with_short_timeout);
    const bool runs_old =
        old_ != nullptr && (tried_ % 16 == 0 || tried_ < seeds_ || !now.ended_well() ||
                            !feedback_.avoids_changes(program_.hits()));
    Outcome was = runs_old ? old_->run(input, with_short_timeout) : now;
    if (with_short_timeout && (!now.status || !was.status) && !wait_longer(input, now, was)) {
      return -1;
    }
    const Feedback::Novelty novelty =
        feedback_.add(program_.hits(), runs_old ? old_->hits() : Feedback::Hits());
    look_for_variety(now);
    if (now != was || !now.ended_well()) {
      suspect(input,
              mix_hash(novelty.changes, hash_text(now.describe_ending() + was.describe_ending())),
              now, was);
    } else if (job_.reports_divergences && with_short_timeout && runs_old) {
      pass_on(input, novelty);
    }
    on_target_ += novelty.is_on_target ? 1 : 0;
    const bool is_astray =
        job_.steering == Job::Steering::only_changes && on_target_ > 0 && !novelty.is_on_target;
    return is_astray || !now.ended_well() || !was.ended_well() ? -1 : 0;
  }

private:
  /// The user's come first, since libFuzzer takes only so many.
  [[nodiscard]] std::vector<std::string> words() const {
    std::set<std::string> own;
    for (const Executor* each : std::array<const Executor*, 2>{&program_, old_.get()}) {
      std::ranges::copy(each != nullptr ? each->words() : std::vector<std::string>(),
                        std::inserter(own, own.end()));
    }
    std::vector<std::string> all = job_.words;
    all.insert(all.end(), own.begin(), own.end());
    return all;
  }

  void look_for_variety(const Outcome& now) {
    if (!worker_stats_.has_seen_variety) {
      const Feedback::Hits hits = program_.hits();
      const uint64_t digest =
          hash_text({reinterpret_cast<const char*>(hits.data()), hits.size_bytes()},
                    hash_text(now.describe_ending() + now.output));
      // A target may set itself up in its first input.
      worker_stats_.has_seen_variety = tried_ > 2 && digest != last_digest_;
      last_digest_ = digest;
    }
  }

  /// Hands the input to tacit, to compare the results of its calls. That takes far longer than a
  /// run here.
  void pass_on(std::string_view input, Feedback::Novelty novelty) {
    constexpr std::chrono::milliseconds between_edits(10);
    if (novelty.is_new_divergence) {
      save_input(job_.folders.divergences(), input);
    } else if ((novelty.is_on_target || on_target_ == 0) &&
               Clock::now() > last_edit_ + between_edits) {
      save_input(job_.folders.edits(), input);
      last_edit_ = Clock::now();
    }
  }

  /// A program that often hangs would use up the time. So ever fewer of the inputs that timed out
  /// early get their full time limit. Those on which one version did end also get it, within a
  /// share of the time.
  bool wait_longer(std::string_view input, Outcome& now, Outcome& was) {
    constexpr int one_in = 8;
    constexpr unsigned every_third_doubling = 3;
    const Clock::time_point start = Clock::now();
    const bool one_ended = now.status || was.status;
    const uint64_t count = ++cut_short_[one_ended ? 1 : 0];
    const bool is_due =
        std::has_single_bit(count) && std::countr_zero(count) % every_third_doubling == 0;
    if (!is_due && ((old_ != nullptr && !one_ended) || one_in * waiting_ > start - begun_)) {
      return false;
    }
    now = now.status ? now : program_.run(input);
    was = was.status ? was : old_ != nullptr ? old_->run(input) : now;
    waiting_ += Clock::now() - start;
    return true;
  }

  /// One cause, or noise, may show in most inputs. So inputs are run again only for a share of the
  /// time, and of those that run the same changed blocks, ever fewer are passed on to tacit.
  void suspect(std::string_view input, uint64_t kind, const Outcome& now, const Outcome& was) {
    constexpr int one_in = 8;
    const Clock::time_point start = Clock::now();
    uint64_t way = kind;
    for (const abi::Exchange::Hit hit : program_.hits()) {
      way = mix_hash(way, hit.block);
    }
    Kind& worker_stats = kinds_[kind];
    const bool is_due = std::has_single_bit(++worker_stats.seen);
    if (!is_due && (one_in * confirming_ > start - begun_ || !ways_.insert(way).second)) {
      return;
    }
    const std::optional<Outcome> again = now.status ? program_.run_in_new_process(input, now) : now;
    const std::optional<Outcome> old_again = old_ == nullptr ? again
                                             : was.status    ? old_->run_in_new_process(input, was)
                                                             : was;
    if (!again || !old_again) {
      // Some noisy inputs are passed on too, since noise may hide a difference.
      if (is_due) {
        save_input(job_.folders.suspects(), input);
      }
    } else if ((again != old_again || !again->ended_well()) &&
               std::has_single_bit(++worker_stats.confirmed)) {
      save_input(again != old_again ? job_.folders.suspects() : job_.folders.failures(), input);
    }
    confirming_ += Clock::now() - start;
  }

  Job job_;
  fs::path home_;
  WorkingFolder folder_;
  Executor program_;
  std::unique_ptr<Executor> old_;
  Feedback feedback_;
  WorkerStats& worker_stats_;
  std::mt19937 rng_{job_.seed};
  uint64_t last_digest_ = 0;
  Clock::time_point last_edit_;
  uintmax_t longest_ = longest_input_for(job_);
  uint64_t seeds_ =
      static_cast<uint64_t>(std::ranges::distance(fs::directory_iterator(job_.folders.seeds())));
  uint64_t tried_ = 0;
  uint64_t on_target_ = 0;
  struct Kind {
    uint64_t seen = 0;
    uint64_t confirmed = 0;
  };
  std::map<uint64_t, Kind> kinds_;
  std::set<uint64_t> ways_;
  Clock::time_point begun_ = Clock::now();
  Clock::duration confirming_{};
  Clock::duration waiting_{};
  std::array<uint64_t, 2> cut_short_{};
};

Worker* worker = nullptr;

/// Standard output is for tacit, which shows what it finds there.
[[noreturn]] void give_up(const std::exception& error) {
  fmt::print("{}", error.what());
  (void)std::fflush(stdout);
  std::_Exit(2);
}

int test_one_input(const uint8_t* data, size_t size) {
  try {
    return worker->try_input({reinterpret_cast<const char*>(data), size});
  } catch (const std::exception& error) {
    give_up(error);
  }
}

} // namespace

} // namespace tacit::cli

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's name
extern "C" [[gnu::visibility("default")]] size_t
LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned /*seed*/) {
  try {
    return tacit::cli::worker->mutate(data, size, max_size);
  } catch (const std::exception& error) {
    tacit::cli::give_up(error);
  }
}
// NOLINTEND(readability-identifier-naming)

int main() {
  using namespace tacit::cli;
  try {
    Worker own(Job::decode(tacit::base::read_file("/dev/stdin")));
    worker = &own;
    std::vector<std::string> flags = own.flags();
    std::vector<char*> words(flags.size() + 1);
    std::ranges::transform(flags, words.begin(), [](std::string& flag) { return flag.data(); });
    int count = static_cast<int>(flags.size());
    char** first = words.data();
    return LLVMFuzzerRunDriver(&count, &first, test_one_input);
  } catch (const std::exception& error) {
    give_up(error);
  }
}
