// Mutates sequences: changes values, and inserts, drops, repeats and splices calls.
#pragma once

#include "api/search/values.h"

namespace tacit::api {

/// Which operations can follow which. It does not change during a search.
struct Grammar {
  Grammar(const Library& library, std::span<const Sequence> seeds);

  [[nodiscard]] bool fits(uint32_t producer, uint32_t operation, size_t parameter) const {
    return std::ranges::binary_search(producers[operation][parameter], producer);
  }

  std::vector<uint32_t> callable;
  std::vector<std::vector<std::vector<uint32_t>>> producers; ///< by operation and parameter
  // The next three are indexed by the operation that produces their first argument.
  std::vector<std::vector<uint32_t>> users;
  std::vector<std::vector<uint32_t>> observers; ///< they take nothing else, and return something
  /// They take more, and only read the object or return text.
  std::vector<std::vector<uint32_t>> printers;
  /// For each operation, where the seeds call it. Those calls show how to prepare its product for
  /// use.
  std::vector<std::vector<std::pair<const Sequence*, CallIndex>>> examples;
};

/// Where mutations are directed.
struct Focus {
  std::span<const CallIndex> calls;     ///< of the sequence
  std::span<const uint32_t> operations; ///< to insert
};

class Generator {
public:
  Generator(const Library& library, const Grammar& grammar, const Vocabulary& vocabulary,
            Random& rng)
      : library_(library), grammar_(grammar), rng_(rng), values_(library, vocabulary, rng) {}

  void mutate(Sequence& sequence, const Sequence& other, const Focus& focus);
  /// A number of iterations for a loop, often a constant from the code.
  uint32_t repetitions() { return values_.repetitions(); }
  /// Appends calls that query the state of the latest objects, two levels deep.
  void add_observers(Sequence& sequence, const std::function<bool(uint32_t)>& is_wanted);
  /// Appends calls that destroy the objects, as the tests do.
  void add_disposals(Sequence& sequence);
  /// Appends a call, and any that are needed to produce its objects. Returns false if those cannot
  /// be produced. `receiver`, if given, is its first argument.
  bool add_call(Sequence& sequence, uint32_t operation, CallIndex receiver = no_call,
                int depth = 0);

private:
  [[nodiscard]] std::vector<bool> consumed_in(const Sequence& sequence) const;
  uint32_t pick_operation(std::span<const uint32_t> operations);
  CallIndex pick_object(const Sequence& sequence, size_t end, const Call& call, size_t parameter);
  CallIndex make_object(Sequence& sequence, uint32_t operation, size_t parameter, int depth);
  CallIndex copy_example(Sequence& sequence, uint32_t producer);
  void insert_calls(Sequence& sequence, size_t place, const std::function<void(Sequence&)>& append);
  void insert_call(Sequence& sequence, size_t place, const Focus& focus);
  void change_argument(Sequence& sequence, size_t call, const Sequence& other);
  void substitute_function(Call& call);
  void repeat(Sequence& sequence, size_t last);
  void splice(Sequence& sequence, const Sequence& other);
  void add_some(Sequence& sequence, CallIndex object, std::vector<uint32_t> operations, size_t most,
                const std::function<bool(uint32_t)>& is_wanted);

  const Library& library_;
  const Grammar& grammar_;
  Random& rng_;
  ValueMaker values_;
};

} // namespace tacit::api
