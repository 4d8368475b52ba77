// Changes to a source file that can be taken out again, so that annotating twice changes nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacit::annotate {

/// What stands in place of `return` in a function with postconditions.
inline constexpr std::string_view return_macro = "TACIT_RETURN";

/// A line to insert. If it does not compile, the claims with these numbers are dropped.
struct AddedLine {
  std::string text;
  std::vector<size_t> claims;
};

class Edits {
public:
  /// `style` marks the blocks. Those that `text` has in that style are removed first.
  Edits(std::string_view text, std::string_view style);

  /// Offsets are in this text.
  [[nodiscard]] const std::string& clean() const { return clean_; }

  /// At `offset`, in the body that begins at `body`.
  void add_in_body(size_t body, size_t offset, std::vector<AddedLine> lines);
  /// Before the last `return`, or the closing brace, which is at `offset`.
  void add_at_end(size_t body, size_t offset, std::vector<AddedLine> lines);
  /// Above the line that holds `offset`.
  void add_above(size_t offset, std::vector<AddedLine> lines);
  /// Adds the includes that the new lines need and the file lacks, next to its first include.
  void add_includes();
  void replace_return(size_t keyword, size_t end, const std::vector<size_t>& claims);
  void clear() { edits_.clear(); }

  struct Result {
    std::string text;
    std::vector<std::vector<size_t>> claims; ///< for each line, from 0
  };
  [[nodiscard]] Result apply() const;

private:
  struct Edit {
    size_t offset;
    size_t removed;
    std::vector<AddedLine> lines; ///< with a line end between each two
  };

  [[nodiscard]] std::string indent_at(size_t offset) const;
  [[nodiscard]] std::string indent_within(size_t body) const;
  void add_block(size_t offset, const std::string& indent, std::vector<AddedLine> lines,
                 bool is_at_line_start);

  std::string clean_;
  std::string opening_;
  std::string line_end_;
  std::vector<Edit> edits_;
};

} // namespace tacit::annotate
