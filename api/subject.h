// Prepares the library under test for a search: finds its interface, builds its drivers, and learns
// how its tests use it.
#pragma once

#include "api/driver/build.h"
#include "api/model/seeds.h"
#include "api/search/explorer.h"

#include <memory>

namespace tacit::api {

struct Settings {
  BuildSettings build;
  std::vector<std::string> words; ///< from the user's dictionaries, for string arguments
  uint32_t seed = 1;
  bool is_blind = false; ///< see Exploration
  IsSecret is_secret;
  std::function<void(const std::string&)> progress;
};

/// What a search has covered.
struct Coverage {
  uint64_t tried = 0;
  size_t functions = 0;
  size_t called = 0;
  /// The public functions that were not called, grouped by the reason.
  std::map<std::string, std::set<std::string>> uncalled;
  size_t blocks = 0;
  size_t blocks_of_tests = 0;
  size_t blocks_covered = 0; ///< by the tests or the search

  /// One sentence for each figure. Unless `is_verbose`, long lists are cut short.
  [[nodiscard]] std::vector<std::string> describe(bool is_verbose) const;
};

class Subject {
public:
  /// `recordings` are of one version, or of the old and the new one. The first is the reference
  /// that decides what is valid use. Throws an Error if nothing can be called.
  Subject(std::span<const Recording> recordings, const Settings& settings);

  [[nodiscard]] const Library& library() const { return *library_; }
  [[nodiscard]] Exploration& exploration() { return *exploration_; }
  [[nodiscard]] Build& build(size_t version) { return builds_[version]; }
  /// Each thread has a runner of its own for each version.
  [[nodiscard]] Runner& runner(size_t thread, size_t version) {
    return runners_[thread * builds_.size() + version];
  }
  [[nodiscard]] Explorer& explorer(size_t thread) { return explorers_[thread]; }
  [[nodiscard]] size_t threads() const { return explorers_.size(); }
  [[nodiscard]] Coverage reach() const;

private:
  void find_common_interface(const Settings& settings);
  void make_drivers();
  void start_runners();
  [[nodiscard]] std::vector<Replay> replay_tests(std::span<const Sequence> processes);
  void collect_vocabulary(const Settings& settings);
  void make_explorers(const Settings& settings);

  std::span<const Recording> recordings_;
  Interface interface_;
  std::optional<Stubs> stubs_;
  std::optional<Usage> usage_;
  std::optional<Library> library_;
  std::deque<Build> builds_;
  std::deque<Runner> runners_;
  std::vector<Sequence> seeds_;
  Vocabulary vocabulary_;
  std::optional<Grammar> grammar_;
  std::optional<Exploration> exploration_;
  std::deque<Explorer> explorers_;
};

} // namespace tacit::api
