// How the tests use the library, which is the best guide to valid use that there is.
#pragma once

#include "api/model/outcome.h"
#include "api/model/sequence.h"

namespace tacit::api {

struct ParameterUsage {
  std::vector<Argument> literals; ///< some of those that it was given, each once
  std::vector<std::pair<std::string, int64_t>> constants; ///< the family of those that it was given
  bool takes_flags = false;                               ///< which are bits
  bool takes_null = false;
  uint8_t relations = 0;   ///< those that the tests have shown: see abi::EncodedArgument
  uint64_t objects = 0;    ///< how often it was given the product of a call
  uint64_t owned = 0;      ///< of those, how often one that was made from nothing
  uint64_t final_uses = 0; ///< of those, how often that was never used again
};

struct OperationUsage {
  uint64_t calls = 0;
  std::vector<ParameterUsage> parameters;
};

/// A part of a test, and what it did in the driver.
struct Replay {
  Sequence test;
  Outcome outcome;
};

class Usage {
public:
  Usage(const Interface& interface, std::span<const Sequence> processes);
  /// With what only a replay shows: what frees, and how the objects of a call are related.
  [[nodiscard]] Usage refined_by(std::span<const Replay> replays) const;

  [[nodiscard]] const OperationUsage& of(size_t operation) const { return operations_[operation]; }
  /// Whether it may be what ends an object: it takes nothing else, and gives at most a status.
  [[nodiscard]] bool may_dispose(size_t operation) const;
  /// Whether the tests end their objects with it.
  [[nodiscard]] bool disposes(size_t operation) const;
  /// Whether the tests never touch an object again once they have passed it there.
  [[nodiscard]] bool consumes(size_t operation, size_t parameter) const;
  /// Whether each struct that it declares is first given to a function that the tests begin with.
  [[nodiscard]] bool begins_rightly(const Sequence& sequence) const;

  /// Whether the call may link that object with another of its arguments, or unlink it.
  [[nodiscard]] bool may_link(size_t operation, size_t parameter) const;
  /// For abi::EncodedArgument::relations. Any is allowed if no replay has shown one.
  [[nodiscard]] uint8_t allowed_relations(size_t operation, size_t parameter) const;

private:
  void add(const Sequence& process);
  void learn(const Sequence& test, const Outcome& outcome);
  void add_literal(ParameterUsage& usage, const Value& parameter, const Argument& argument);
  /// Visits each declared struct at its first use other than through a field.
  void for_each_first_use(
      const Sequence& sequence,
      const std::function<void(const std::string& type, uint32_t, size_t parameter)>& visit) const;

  const Interface& interface_;
  std::vector<OperationUsage> operations_;
  std::vector<bool> frees_;
  /// By type, the ids of the functions that come first. An empty set allows any.
  std::map<std::string, std::set<uint64_t>> initializers_;
  uint64_t literals_seen_ = 0;
};

} // namespace tacit::api
