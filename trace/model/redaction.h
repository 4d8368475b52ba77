// Finds text that came from outside the project, so that a report can name its source in its place.
// Such text is known by its bytes, whatever variable holds it and however it got there.
#pragma once

#include "trace/model/run.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::trace {

class ExcerptIndex {
public:
  static constexpr size_t usual_window = 6;

  struct Match {
    size_t excerpt;
    size_t offset; ///< in its text
    size_t size;
  };

  /// A match has at least `window` bytes, which is 6 to 8, or is the whole of a shorter excerpt.
  explicit ExcerptIndex(size_t window = usual_window) : window_(window) {}

  /// One without text stands for a source that was too long to look at.
  void add(Excerpt excerpt);
  /// The first such source, or the first for which the index had no room.
  [[nodiscard]] const std::string& unseen_source() const { return unseen_source_; }
  [[nodiscard]] const std::vector<Excerpt>& excerpts() const { return excerpts_; }
  [[nodiscard]] std::vector<Match> matches_in(std::string_view bytes) const;

private:
  struct Place {
    uint32_t excerpt;
    uint32_t offset;
  };

  [[nodiscard]] uint64_t key_at(std::string_view bytes, size_t at) const;
  /// Returns where the next window that may add to the matches begins.
  size_t try_window(std::string_view bytes, size_t at, std::vector<Match>& matches) const;

  size_t window_;
  size_t bytes_ = 0;
  std::string unseen_source_;
  std::vector<Excerpt> excerpts_;
  std::vector<size_t> short_ones_;
  boost::unordered_flat_map<uint64_t, Place> places_; ///< the first of each window
  std::vector<bool> filter_;                          ///< rules out most other windows quickly
};

/// Whether its values may be text, as those of a buffer of bytes may.
inline bool holds_bytes(const Variable& variable) {
  return variable.is_sequence() && (variable.shape == Shape::text || variable.width == 1);
}

/// The variable of tacit's own environment that shares text with `bytes`, as `$NAME`, or nothing.
/// A script may have passed it on, so it counts whether or not the program asked for it.
std::string inherited_source_of(std::string_view bytes);

class Redactor {
public:
  void add(const Run& run);
  void add(Excerpt excerpt) { index_.add(std::move(excerpt)); }

  /// `shown`, unless the `bytes` that it stands for came from outside: "<text from $TOKEN>".
  [[nodiscard]] std::string redact(std::string shown, std::string_view bytes) const;
  /// For a number or an argument, which is hidden only if it is known to come from outside.
  [[nodiscard]] std::string redact_word(std::string word) const;
  /// With its arguments redacted, and without its excerpts.
  [[nodiscard]] Run redact(Run run) const;

private:
  [[nodiscard]] std::string source_of(std::string_view bytes) const;

  ExcerptIndex index_;
};

} // namespace tacit::trace
