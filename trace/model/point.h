// A point is a place where samples are taken, with the variables that each sample holds.
#pragma once

#include "trace/model/schema.h"

#include <memory>
#include <optional>
#include <set>
#include <span>

namespace tacit::trace {

struct Point;
using PointPtr = std::shared_ptr<const Point>;

/// Some of a point's columns, seen as a sample of their type.
struct ObjectView {
  PointPtr type;
  std::vector<size_t> columns;
  Path prefix; ///< of the fields' paths at the point
  bool always_due = false;
  bool operator==(const ObjectView&) const = default;
};

/// Whether many functions give samples of such a point, each with its own comparability.
inline bool is_shared(PointKind kind) {
  return kind == PointKind::object || kind == PointKind::program;
}

/// The hidden variable that numbers an exit's return site.
Variable site_variable();

struct Point {
  PointKind kind = PointKind::entry;
  std::string owner; ///< a function's signature, or the name of a type or table
  std::string label;
  std::string file;
  bool file_local = false;
  int line = 0;
  std::vector<Variable> variables;
  std::vector<ReturnSite> sites;
  std::vector<std::string> conditions;
  std::vector<std::string> subscripts;
  std::vector<int64_t> constants;
  /// Bit i of `Event::objects` says whether view i counts in a sample.
  std::vector<ObjectView> objects;
  Footprint footprint; ///< of its function; a shared point has only `is_known`
  std::string alias;   ///< of a type: see ObjectUse
  /// Points with one identity differ at most in their lines and, for types, in comparability and in
  /// the names that they know.
  uint64_t identity = 0;

  [[nodiscard]] std::optional<size_t> find(const Path& path, bool original = false) const;
  /// Of `site_variable`.
  [[nodiscard]] std::optional<size_t> site_column() const;
};

/// Whether a compiler described it, so that its constants are all that the code compares with.
inline bool knows_constants(const Point& point) {
  return is_in_function(point.kind) && !point.file.empty();
}

/// The values that enumerators of that name have in the types of these variables.
std::set<int64_t> enumerator_values(std::span<const Variable> variables, std::string_view name);

/// The value of the constant of that name, if these variables know of one and agree on it.
std::optional<int64_t> constant_value(std::span<const Variable> variables, std::string_view name);

/// Whether the instrumenter recorded it by its subscript, as `text[beg]`.
inline bool is_one_element(const Variable& variable, const Point& point) {
  return point.footprint.is_known && variable.path.has(Path::Move::subscript);
}

/// See Point::identity.
uint64_t identity_of(const Point& point);
/// Gives a complete point its identity.
PointPtr share(Point point);

/// As a summary stores it. Decoding throws an Error that says what is wrong, but not where.
std::string encode_point(const Point& point);
PointPtr decode_point(std::string_view text);

/// Appends the variables of an entry, as a later point of the same call sees them.
void add_entry_variables(Point& point, const std::vector<Variable>& entry);
/// `count` for `q->count`. Empty for what is no field of the object.
Path path_in_type(const Path& path, const ObjectUse& use);
/// The view of the variables from `origin` whose paths start with `prefix`, if there are any.
std::optional<ObjectView> view_object(const Point& point, const ObjectUse& use);
/// An entry's or an exit's globals are also a sample of the whole program.
void add_view_of_globals(Point& point);
/// The objects whose types get samples from this function.
std::span<const ObjectUse> objects_of(const FunctionSchema& schema);

/// Equal for the functions that may break an object's invariants for one another: those of a C++
/// class, or those of one file that take a C struct.
uint64_t encapsulation_of(const FunctionSchema& schema, const ObjectUse& use);

/// One point for each probe. A later point's own variables come first, then the entry's.
std::vector<PointPtr> make_points(const FunctionSchema& schema);

/// Two texts. For an order, a function, and those called before it, latest first and each once. For
/// a relation, its form, and the calls that broke it or nothing.
std::vector<Variable> variables_across_calls(PointKind kind);
inline constexpr std::string_view end_of_life = "(end)";
inline constexpr std::string_view call_separator = ", ";

std::string_view name_of(PointKind kind);
/// "ns::Ring::put" of "ns::Ring::put(int v) const".
std::string_view function_name(std::string_view signature);

} // namespace tacit::trace
