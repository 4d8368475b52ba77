// Mines how the tests use the library, which is the best available guide to valid use.
#pragma once

#include "api/model/outcome.h"
#include "api/model/sequence.h"

namespace tacit::api {

struct ParameterUsage {
  std::vector<Argument> literals; ///< a sample of the distinct literals that it was given
  /// The named constants that it was given, and their siblings.
  std::vector<std::pair<std::string, int64_t>> constants;
  bool takes_flags = false; ///< those constants are bit flags
  bool takes_null = false;
  /// To the call's other objects, as seen in the tests: see abi::EncodedArgument.
  uint8_t relations = 0;
  /// Those in which the call changed something. A test may also check that misuse is refused.
  uint8_t effective_relations = 0;
  uint64_t objects = 0;    ///< how often it was given the product of a call
  uint64_t owned = 0;      ///< of those, how often the object was created without any other object
  uint64_t final_uses = 0; ///< of those, how often the object was never used again
};

struct OperationUsage {
  uint64_t calls = 0;
  std::vector<ParameterUsage> parameters;
};

/// A part of a test, and its outcome in the driver.
struct Replay {
  Sequence test;
  Outcome outcome;
};

class Usage {
public:
  Usage(const Interface& interface, std::span<const Sequence> processes);
  /// A copy that also knows what only a replay shows: which calls free, and how a call's objects
  /// are related.
  [[nodiscard]] Usage refined_by(std::span<const Replay> replays) const;

  [[nodiscard]] const OperationUsage& of(size_t operation) const { return operations_[operation]; }
  /// Whether it could be a destructor: it takes only the object, and returns at most a status.
  [[nodiscard]] bool may_dispose(size_t operation) const;
  /// Whether the tests use it to destroy their objects.
  [[nodiscard]] bool disposes(size_t operation) const;
  /// Whether the tests never touch an object again once they have passed it there.
  [[nodiscard]] bool consumes(size_t operation, size_t parameter) const;
  /// Whether each struct that the sequence declares is first passed to a function that the tests
  /// also call first.
  [[nodiscard]] bool initializes_structs_first(const Sequence& sequence) const;

  /// Whether the call may link that object with another of its arguments, or unlink it.
  [[nodiscard]] bool may_link(size_t operation, size_t parameter) const;
  /// The mask for abi::EncodedArgument::relations. If no replay has shown an effect, all are
  /// allowed but those that may give an object two owners.
  [[nodiscard]] uint8_t allowed_relations(size_t operation, size_t parameter) const;
  /// Whether the call's objects were related as in a call of the tests that had an effect. If there
  /// is no such call, it must have linked objects that had nothing to do with each other.
  [[nodiscard]] bool is_vouched_for(const Call& call, const CallOutcome& made) const;
  /// Whether the first object held all the others both before and after, which no test has shown.
  [[nodiscard]] bool may_add_twice(const Call& call, const CallOutcome& made) const;

private:
  void add(const Sequence& process);
  void learn(const Sequence& test, const Outcome& outcome);
  [[nodiscard]] bool is_linked_by_hand(const Sequence& test, const Call& call) const;
  void add_literal(ParameterUsage& usage, const Value& parameter, const Argument& argument);
  /// Visits each declared struct at its first use other than through a field.
  void for_each_first_use(
      const Sequence& sequence,
      const std::function<void(const std::string& type, uint32_t, size_t parameter)>& visit) const;

  const Interface& interface_;
  std::vector<OperationUsage> operations_;
  std::vector<bool> frees_;
  bool has_replays_ = false;
  /// For each type, the ids of the functions that may be called first. An empty set allows any.
  std::map<std::string, std::set<uint64_t>> initializers_;
  uint64_t literals_seen_ = 0;
};

} // namespace tacit::api
