// All that was seen in one run of the user's command, test by test.
#pragma once

#include "base/child.h"
#include "compare/observe/supervisor.h"
#include "trace/model/entities.h"

namespace tacit::compare {

/// A call's index among those of its test.
using CallIndex = int32_t;
inline constexpr CallIndex no_call = -1;
/// The calls of other threads have indices that count down from `no_call`. This converts between
/// those and positions in `other_calls`, in either direction.
inline constexpr CallIndex other_index(CallIndex index) {
  return no_call - 1 - index;
}

/// A call into the library, or a callback out of it.
struct Call {
  const abi::Event* entry;
  const abi::Event* exit = nullptr; ///< null if it never ended
  CallIndex parent = no_call;
  CallIndex end = 0; ///< the calls nested in it end just before this index
  /// A digest of the files that it reads, that are open, or that were read last.
  uint64_t reads = 0;

  [[nodiscard]] abi::Name function() const { return entry->name; }
  [[nodiscard]] abi::Name entity() const { return entry->second; }
  [[nodiscard]] uint32_t signature() const { return entry->number; }
  [[nodiscard]] uint64_t inputs() const { return entry->first; }
  /// The first call that involved any of the objects that it was given.
  [[nodiscard]] CallIndex birth() const { return static_cast<CallIndex>(entry->third) - 1; }
  [[nodiscard]] uint64_t work() const { return exit == nullptr ? 0 : exit->first; }
  [[nodiscard]] uint64_t depth() const { return exit == nullptr ? 0 : exit->second; }
  /// A digest of the allocations that the test's allocator failed within it, or 0. That counts as
  /// an input.
  [[nodiscard]] uint64_t failed_allocations() const { return exit == nullptr ? 0 : exit->third; }
  [[nodiscard]] bool has(abi::Event::Flag flag) const {
    return ((entry->flags | (exit == nullptr ? 0 : exit->flags)) & flag) != 0;
  }
  /// What the library gave: the results of a call, or the arguments of a callback.
  [[nodiscard]] std::span<const abi::Facet> facets() const;
  /// The public variables, as a call into the library found them.
  [[nodiscard]] std::span<const abi::Facet> variables_before() const;
};

/// A standard stream, or a file.
struct Output {
  struct Piece {
    std::string_view bytes;
    CallIndex call; ///< the call during which it was written
    uint32_t mode;  ///< for a file, whose pieces are its successive states
  };
  std::string name;
  bool is_file = false;
  std::vector<Piece> pieces;
};

struct Leak {
  abi::Name entity;
  CallIndex call;
  uint64_t bytes;
};

/// The values that the runtime was told to log.
struct Values {
  std::vector<const abi::Event*> at_entry;
  std::vector<const abi::Event*> at_exit;
};

/// One test: a process, a test case that it names, or what it does between two test cases.
struct Test {
  std::string title;
  abi::Name name = 0; ///< as the runtime knows it
  uint64_t key = 0;   ///< equal for the same test in both versions, unless its command varies
  uint64_t program = 0;
  bool is_whole_process = false;
  bool is_child = false;     ///< of a fork
  bool is_framework = false; ///< it is what a process does outside its named test cases
  /// Digests of the sources of its process that are no part of the library.
  uint64_t test_sources = 0;
  uint64_t program_sources = 0;
  std::map<std::string, uint64_t> reads; ///< files of the checkout
  std::span<const abi::Name> view;
  uint64_t calls_digest = 0; ///< a digest of the calls that it makes, and of their inputs
  std::optional<LogFile> log;

  std::vector<Call> calls;       ///< those of the thread that began it
  std::vector<Call> other_calls; ///< those of other threads
  std::vector<const abi::Event*> folded;
  std::vector<Output> outputs;
  Ending ending;
  CallIndex last_open_call = no_call;
  std::vector<Leak> leaks;

  std::vector<std::pair<abi::Name, CallIndex>> ran; ///< entities, in order
  std::map<abi::Name, uint64_t> work;               ///< by entity
  std::set<std::pair<abi::Name, abi::Name>>
      observer_runs; ///< an observer, and a suspect that it ran
  uint64_t depth = 0;
  abi::Name deepest = 0;
  double seconds = 0;
  std::map<CallIndex, Values> values;

  [[nodiscard]] const Call& call(CallIndex index) const {
    return index >= 0 ? calls[index] : other_calls[other_index(index)];
  }
  [[nodiscard]] uint64_t total_work() const;
  /// See LogFile.
  void release_pages() const;
  /// It ran none of the product's code.
  [[nodiscard]] bool is_idle() const { return ran.empty(); }
};

/// What a version is made of.
struct Build {
  trace::Entities entities;
  std::map<std::string, uint64_t> files; ///< of the checkout, before it was built
};

struct Observation {
  std::vector<Test> tests;
  Build build;
  Supervised supervised; ///< it owns the logs that the tests refer to
  base::ExitStatus status;
  std::map<abi::Unseen, std::set<abi::Name>> unseen;

  [[nodiscard]] bool has_runs() const;
  /// Raises each test's cost to at least what it took in this run.
  void add_costs(Costs& costs) const;
  void release_pages() const;
};

/// Paths become relative to the checkout.
Observation read_observation(Supervised supervised, const std::filesystem::path& folder,
                             const std::filesystem::path& checkout);

} // namespace tacit::compare
