// All that was seen in one run of the user's command, test by test.
#pragma once

#include "base/child.h"
#include "compare/observe/supervisor.h"
#include "trace/model/entities.h"

namespace tacit::compare {

/// A call's place among those of its test.
using CallIndex = int32_t;
inline constexpr CallIndex no_call = -1;
/// The calls of other threads are counted down from there. This maps either way.
inline constexpr CallIndex other_index(CallIndex index) {
  return no_call - 1 - index;
}

/// A call into the library, or a callback out of it.
struct Call {
  const abi::Event* entry;
  const abi::Event* exit = nullptr; ///< null if it never ended
  CallIndex parent = no_call;
  CallIndex end = 0;  ///< the calls within it are those up to here
  uint64_t reads = 0; ///< a digest of the files that it reads, that are open, or were read last

  [[nodiscard]] abi::Name function() const { return entry->name; }
  [[nodiscard]] abi::Name entity() const { return entry->second; }
  [[nodiscard]] uint32_t signature() const { return entry->number; }
  [[nodiscard]] uint64_t inputs() const { return entry->first; }
  /// The first call of the history of the objects that it was given.
  [[nodiscard]] CallIndex birth() const { return static_cast<CallIndex>(entry->third) - 1; }
  [[nodiscard]] uint64_t work() const { return exit == nullptr ? 0 : exit->first; }
  [[nodiscard]] uint64_t depth() const { return exit == nullptr ? 0 : exit->second; }
  /// Where the test's allocator failed it, or 0. That is an input too.
  [[nodiscard]] uint64_t refusals() const { return exit == nullptr ? 0 : exit->third; }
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
    CallIndex call; ///< that was open
    uint32_t mode;  ///< of a file, whose pieces are the states that it was in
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

/// A process, a test that it names, or what it does between two of those.
struct Test {
  std::string title;
  abi::Name name = 0; ///< as the runtime knows it
  uint64_t key = 0;   ///< the same for the same test of both versions, unless its command varies
  uint64_t program = 0;
  bool is_whole_process = false;
  bool is_child = false;     ///< of a fork
  bool is_framework = false; ///< it is what a process does outside the tests that it names
  /// Digests of the sources of its process that are no part of the library.
  uint64_t test_sources = 0;
  uint64_t program_sources = 0;
  std::map<std::string, uint64_t> reads; ///< files of the checkout
  std::span<const abi::Name> view;
  uint64_t script = 0; ///< a digest of the calls that it makes, and of their inputs
  std::optional<LogFile> log;

  std::vector<Call> calls;       ///< of the thread that began it
  std::vector<Call> other_calls; ///< of the others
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
  void set_aside() const;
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
  Supervised supervised; ///< whose logs the tests refer to
  base::ExitStatus status;
  std::map<abi::Unseen, std::set<abi::Name>> unseen;

  [[nodiscard]] bool has_runs() const;
  /// Raises each test's to what it took here.
  void add_costs(Costs& costs) const;
  void set_aside() const;
};

/// Paths become relative to the checkout.
Observation read_observation(Supervised supervised, const std::filesystem::path& folder,
                             const std::filesystem::path& checkout);

} // namespace tacit::compare
