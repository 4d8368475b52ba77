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

/// Edits that no feedback has chosen are independent draws.
[[noreturn]] void write_edits(const Job& job) {
  constexpr size_t most_changes = 3;
  std::vector<fs::path> seeds(fs::directory_iterator(job.folders.seeds()), {});
  std::ranges::sort(seeds);
  std::mt19937 dice(job.seed);
  for (uint64_t i = 0; i < job.edits; ++i) {
    std::string input = read_file(seeds[dice() % seeds.size()]);
    for (size_t left = 1 + dice() % most_changes; left > 0; --left) {
      const size_t size = input.size();
      input.resize(size + 16);
      input.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(input.data()), size, input.size()));
    }
    save_input(job.folders.edits(), input);
  }
  std::_Exit(0);
}

/// Short inputs are quick, so a few long examples must not set the length.
uintmax_t longest_input_for(const Job& job) {
  constexpr uintmax_t least = 96;
  constexpr uintmax_t least_if_long = 4096;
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

class Worker {
public:
  explicit Worker(Job job)
      : job_(std::move(job)), home_(job_.folders.root / std::to_string(getpid())),
        program_(job_.program, home_ / "new", job_.input_name),
        old_(job_.old.command.empty()
                 ? nullptr
                 : std::make_unique<Executor>(job_.old, home_ / "old", job_.input_name)),
        feedback_(program_.block_hashes(),
                  old_ != nullptr && job_.steering != Job::Steering::coverage
                      ? old_->block_hashes()
                      : std::span<const uint64_t>()),
        count_file_(open((job_.folders.counts() / home_.filename()).c_str(),
                         O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    if (program_.block_hashes().empty()) {
      throw Error(
          "{}: this is not a program that was built with --tacit-fuzz, or it does not start",
          job_.program.program);
    }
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
    // With so many features, the entropic schedule would take half of the time.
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

  /// The engine sees only their beginnings.
  void try_long_seeds() {
    for (const fs::directory_entry& each : fs::directory_iterator(job_.folders.seeds())) {
      if (job_.edits == 0 && each.file_size() > longest_) {
        try_input(read_file(each));
      }
    }
  }

  /// Returns -1 for an input that is not to be built on.
  int try_input(std::string_view input) {
    if (job_.edits > 0) {
      write_edits(job_);
    }
    ++tried_;
    if (tried_ % 64 == 0 &&
        (pwrite(count_file_.get(), &tried_, sizeof tried_, 0) < 0 || getppid() != parent_)) {
      std::_Exit(0);
    }
    const bool in_haste = tried_ > seeds_;
    Behaviour now = program_.run(input, in_haste);
    const bool runs_old =
        old_ != nullptr && (tried_ % 16 == 0 || tried_ < seeds_ || !now.ended_well() ||
                            !feedback_.avoids_changes(program_.hits()));
    Behaviour was = runs_old ? old_->run(input, in_haste) : now;
    if (in_haste && (!now.status || !was.status) && !wait_longer(input, now, was)) {
      return -1;
    }
    const Feedback::Signs signs =
        feedback_.add(program_.hits(), runs_old ? old_->hits() : Feedback::Hits());
    if (now != was || !now.ended_well()) {
      suspect(input,
              mix_hash(signs.changes, hash_text(now.describe_ending() + was.describe_ending())),
              now, was);
    }
    on_target_ += signs.is_on_target ? 1 : 0;
    const bool is_astray =
        job_.steering == Job::Steering::only_changes && on_target_ > 0 && !signs.is_on_target;
    return is_astray || !now.ended_well() || !was.ended_well() ? -1 : 0;
  }

private:
  [[nodiscard]] std::set<std::string> words() const {
    std::set<std::string> all;
    for (const Executor* each : std::array<const Executor*, 2>{&program_, old_.get()}) {
      std::ranges::copy(each != nullptr ? each->words() : std::vector<std::string>(),
                        std::inserter(all, all.end()));
    }
    return all;
  }

  /// A program that often hangs would use up the time. So of the inputs that were cut short, ever
  /// fewer get all of theirs; and for a share of the time, those on which one version did end.
  bool wait_longer(std::string_view input, Behaviour& now, Behaviour& was) {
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

  /// One cause may show in most inputs, and so may noise. So inputs are run again only for a share
  /// of the time, and of those that run the same changed blocks, ever fewer are passed on.
  void suspect(std::string_view input, uint64_t kind, const Behaviour& now, const Behaviour& was) {
    constexpr int one_in = 8;
    const Clock::time_point start = Clock::now();
    uint64_t way = kind;
    for (const abi::Exchange::Hit hit : program_.hits()) {
      way = mix_hash(way, hit.block);
    }
    Tally& tally = kinds_[kind];
    const bool is_due = std::has_single_bit(++tally.seen);
    if (!is_due && (one_in * confirming_ > start - begun_ || !ways_.insert(way).second)) {
      return;
    }
    const std::optional<Behaviour> again = now.status ? program_.run_afresh(input, now) : now;
    const std::optional<Behaviour> old_again = old_ == nullptr ? again
                                               : was.status    ? old_->run_afresh(input, was)
                                                               : was;
    // tacit is told of a little noise too, to say that there was some.
    if (!again || !old_again ? is_due
                             : (again != old_again || !again->ended_well()) &&
                                   std::has_single_bit(++tally.confirmed)) {
      save_input(job_.folders.suspects(), input);
    }
    confirming_ += Clock::now() - start;
  }

  Job job_;
  fs::path home_;
  Executor program_;
  std::unique_ptr<Executor> old_;
  Feedback feedback_;
  Descriptor count_file_;
  uintmax_t longest_ = longest_input_for(job_);
  pid_t parent_ = getppid();
  uint64_t seeds_ =
      static_cast<uint64_t>(std::ranges::distance(fs::directory_iterator(job_.folders.seeds())));
  uint64_t tried_ = 0;
  uint64_t on_target_ = 0;
  struct Tally {
    uint64_t seen = 0;
    uint64_t confirmed = 0;
  };
  std::map<uint64_t, Tally> kinds_;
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

int main() {
  using namespace tacit::cli;
  try {
    Worker own(Job::decode(tacit::base::read_file("/dev/stdin")));
    worker = &own;
    own.try_long_seeds();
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
