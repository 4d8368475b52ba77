// The calls that a stream is within, as far as its records show, with their values on entry.
#pragma once

#include "trace/native/kept_calls.h"

#include <algorithm>
#include <concepts>
#include <span>

namespace tacit::trace {

class CallStack {
public:
  struct Object {
    uint64_t type;
    int64_t address;
    bool operator==(const Object&) const = default;
  };
  /// Stands for the address of an object that a call returns.
  static constexpr int64_t unborn = -1;

  [[nodiscard]] size_t depth() const { return levels_.size(); }
  [[nodiscard]] size_t bytes() const {
    return words_.size() * sizeof(int64_t) + elements_.size() + depth() * sizeof(Level);
  }
  [[nodiscard]] OpenCall* top() const { return levels_.empty() ? nullptr : &levels_.back().call; }
  [[nodiscard]] std::span<const int64_t> top_words() const {
    return {words_.data() + levels_.back().first_word, words_.data() + words_.size()};
  }
  [[nodiscard]] std::span<const char> top_elements() const {
    return {elements_.data() + levels_.back().first_element, elements_.data() + elements_.size()};
  }

  /// Visits the calls that have not written before.
  void note_output(const std::invocable<const Layout&> auto& visit) {
    for (size_t i = depth(); i > 0 && !levels_[i - 1].call.has_written; --i) {
      levels_[i - 1].call.has_written = true;
      visit(*levels_[i - 1].call.layout);
    }
  }

  /// An object's invariants may be broken while a call is at work on it.
  [[nodiscard]] bool is_in_use(Object object) const {
    const Object* end = objects_.data() + objects_.size();
    return std::find(end - std::min(objects_.size(), abi::nesting_horizon), end, object) != end;
  }

  [[gnu::always_inline]] void push(const OpenCall& call, std::span<const int64_t> words,
                                   std::span<const char> elements) {
    *levels_.extend(1) = {call, words_.size(), elements_.size(), objects_.size()};
    append(words_, words);
    append(elements_, elements);
    for (const Layout::Object& object : call.layout->objects) {
      *objects_.extend(1) = {object.type,
                             object.address && !words.empty() ? words[*object.address] : unborn};
    }
  }

  void pop() {
    const Level& level = levels_.back();
    words_.truncate(level.first_word);
    elements_.truncate(level.first_element);
    objects_.truncate(level.first_object);
    levels_.truncate(depth() - 1);
    kept_depth_ = std::min(kept_depth_, depth());
    shared_depth_ = std::min(shared_depth_, depth());
    first_revived_ = first_revived_ < depth() ? first_revived_ : none;
  }

  /// Moves the calls above `depth` to `kept`.
  void set_aside(size_t depth, KeptCalls& kept);
  /// Sets aside the calls above this one, if it is among the innermost `reach`.
  bool return_to(abi::Call id, size_t reach, KeptCalls& kept);
  /// Puts a kept call and its callers on top, in place of the fiber that was revived before.
  void revive(abi::Call id, KeptCalls& kept);
  /// Copies every call, for another stream to find.
  void keep_all(KeptCalls& kept);
  /// The same for a forked child, where each ends once more.
  void share_all(KeptCalls& kept);

private:
  static constexpr size_t none = SIZE_MAX;

  struct Level {
    OpenCall call;
    size_t first_word;
    size_t first_element;
    size_t first_object;
  };

  void keep(size_t index, KeptCalls& kept);

  Buffer<Level> levels_;
  Buffer<int64_t> words_;
  Buffer<char> elements_;
  Buffer<Object> objects_; ///< that the calls are working on
  size_t kept_depth_ = 0;  ///< the calls below have been kept
  size_t shared_depth_ = 0;
  size_t first_revived_ = none;
};

} // namespace tacit::trace
