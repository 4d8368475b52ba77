// How a variable is reached: a root, and steps from there. Text becomes a Path in `parse`, a Path
// becomes text in `text`, and nothing else takes a variable's name apart.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tacit::trace {

/// Immutable and cheap to copy. Two are equal if they are written alike.
class Path {
public:
  enum class Move : uint8_t {
    field,     ///< `s.name`
    arrow,     ///< `p->name`
    target,    ///< `*p`
    address,   ///< `&r`
    elements,  ///< `a[]`
    chain,     ///< `head[->name]`: the nodes of a linked list
    first,     ///< `a[].p[0]`, which is how Kvasir names what a sequence's pointers point to
    subscript, ///< `a[name]`: one element, which is recorded by itself
  };
  struct Step {
    Move move;
    std::string name;

    bool operator==(const Step&) const = default;
  };

  /// Stands for no variable.
  Path() = default;
  /// Whatever `root` holds, it is one name.
  static Path named(std::string root);
  /// A text that has no such form, as a table's heading may not, is a root.
  static Path parse(std::string_view text);
  /// `distance(from, to)`, in elements. It has two ends, and no root or steps of its own.
  static Path distance(const Path& from, const Path& to);

  [[nodiscard]] Path then(Move move, std::string name = "") const;
  /// With another path in place of the root, or of each end's.
  [[nodiscard]] Path rerooted(const std::function<Path(const std::string& root)>& start) const;

  // A prefix is a path whose last step is to a field that has no name yet, such as `r->`. The empty
  // path is the prefix of an object's fields in its own methods.

  /// `*r->p`, for `*p` and `r->`.
  [[nodiscard]] Path within(const Path& prefix) const;
  /// The opposite of `within`. Nothing if it does not begin with that prefix.
  [[nodiscard]] std::optional<Path> below(const Path& prefix) const;
  /// Up to the step with that number.
  [[nodiscard]] Path first_steps(size_t count) const;
  /// `a[]` for `a`. A path with elements stays as it is.
  [[nodiscard]] Path contents() const { return has_elements() ? *this : then(Move::elements); }
  /// `a` for `a[]`. Any other stays as it is.
  [[nodiscard]] Path container() const;

  [[nodiscard]] bool empty() const { return parts_ == nullptr; }
  [[nodiscard]] const std::string& root() const;
  [[nodiscard]] std::span<const Step> steps() const;
  /// Two for a distance, and none otherwise.
  [[nodiscard]] std::span<const Path> ends() const;
  /// Whether it is just that root.
  [[nodiscard]] bool is(std::string_view name) const { return steps().empty() && root() == name; }
  [[nodiscard]] bool has(Move move) const;
  [[nodiscard]] bool ends_with(Move move) const {
    return !steps().empty() && steps().back().move == move;
  }
  [[nodiscard]] bool has_elements() const { return has(Move::elements) || has(Move::chain); }
  [[nodiscard]] bool has_fields() const;

  /// As C would write it.
  [[nodiscard]] const std::string& text() const;
  /// `a[3].x`, for `a[].x` and "3".
  [[nodiscard]] std::string text_at(std::string_view index) const;
  /// About how much memory it holds.
  [[nodiscard]] size_t bytes() const;

  bool operator==(const Path& other) const {
    return parts_ == other.parts_ || text() == other.text();
  }
  auto operator<=>(const Path& other) const { return text() <=> other.text(); }

private:
  struct Parts;

  [[nodiscard]] const Parts& parts() const;
  [[nodiscard]] Path then(std::span<const Step> steps) const;

  std::shared_ptr<const Parts> parts_;
};

/// The roots that mean something of their own.
inline constexpr std::string_view result_root = "return";
inline constexpr std::string_view self_root = "this";

/// `this->`.
Path self_prefix();

/// `::g->x` for `g->x`: how a global is written where something else has its name.
Path as_global(const Path& path);
/// `g`, for `::g->x` and for `g->x`.
std::string global_of(const Path& path);
/// Whether `inner` is `outer` or is reached through it. All ways to an element or a target are
/// alike.
bool covers(const Path& outer, const Path& inner);

} // namespace tacit::trace
