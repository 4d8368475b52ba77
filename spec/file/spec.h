// A spec: the invariants of a program, as they are stored, shown and enforced.
#pragma once

#include "spec/expr/expr.h"

#include <compare>
#include <map>

namespace tacit::spec {

/// Names a point in a way that survives edits and moves.
struct Place {
  /// "program", "type", "table" or "function".
  [[nodiscard]] std::string_view section() const;
  /// "entry", "exit", "loop while (i < n)".
  [[nodiscard]] std::string point() const;
  /// "on exit from ring_put", "in type Ring".
  [[nodiscard]] std::string describe() const;
  /// The owner, as the source calls it.
  [[nodiscard]] const std::string& name() const { return alias.empty() ? owner : alias; }

  trace::PointKind kind = trace::PointKind::entry;
  std::string owner;
  std::string file; ///< the end of its path; set only if another file could define the same name
  std::string label;
  std::string alias; ///< a type's typedef, which is only for people to read

  bool operator==(const Place& other) const { return std::is_eq(*this <=> other); }
  /// The order of a spec: types, the program, tables, and then functions by name.
  std::strong_ordering operator<=>(const Place& other) const;
};

/// The result's file is the whole path, or empty if the name needs no file.
Place place_of(const trace::Point& point);
/// The place that heads its section of a spec. For any point of a function, that is the entry.
Place heading_of(const Place& place);

/// Whether `path` ends with the components of `ending`.
bool path_ends_with(std::string_view path, std::string_view ending);

/// Why inference enforced a line, or did not.
enum class Justification : uint8_t {
  supported,
  thin,       ///< its support is too weak for the false-alarm budget
  incidental, ///< it looks like the range that the inputs happened to have
  chance,     ///< chance would explain it
};
inline constexpr std::array<std::string_view, 4> justification_words{"", "thin", "incidental",
                                                                     "chance"};

inline constexpr size_t id_digits = 10;

struct Invariant {
  Place place;
  Expr expr; ///< not bound to a point
  bool enforced = true;
  bool written = false; ///< by a person, so it has no evidence
  uint64_t runs = 0;
  uint64_t samples = 0;
  Justification justification = Justification::supported;
  bool has_gaps = false; ///< a value that it names was sometimes unset or freed
  bool accepted = false; ///< by a reviewer, so it is enforced whatever its justification
  std::string note;      ///< the comment lines above it
  size_t line = 0;       ///< in the spec's file
  size_t column = 0;
  bool is_detail = false;  ///< nobody would write it as an assertion, so it is set apart
  bool asserted = false;   ///< the source has it as an assertion
  bool is_guarded = false; ///< every caller tests it before the call

  /// Depends only on the place and the expression.
  [[nodiscard]] std::string id() const;
  /// Whether a person put `observed` before a line that inference enforced.
  [[nodiscard]] bool is_demoted() const {
    return !enforced && justification == Justification::supported;
  }
  /// Whether a person wrote, accepted, annotated or demoted it, so that inferring again keeps it.
  [[nodiscard]] bool is_kept() const {
    return written || accepted || !note.empty() || is_demoted();
  }
};

/// The words that may follow a line's evidence and justification in its comment.
inline constexpr std::array<std::pair<std::string_view, bool Invariant::*>, 4> line_marks{
    {{"gaps", &Invariant::has_gaps},
     {"asserted", &Invariant::asserted},
     {"guarded", &Invariant::is_guarded},
     {"detail", &Invariant::is_detail}}};

/// The chance that a new correct run, drawn like the training runs, breaks an enforced line.
struct FalseAlarms {
  double budget = 0;
  double estimate = 0;
  double upper = 0; ///< with 95% confidence
};

/// A variable that differed between runs on one input, such as a clock.
struct Unsteady {
  Place place;
  trace::Path path;
  auto operator<=>(const Unsteady&) const = default;
};

/// How much of the program the runs covered. A total is 0 if the traces do not say what was
/// instrumented.
struct Reached {
  uint64_t functions = 0;
  uint64_t all_functions = 0;
  uint64_t exits = 0;
  uint64_t all_exits = 0;

  /// "5 of 6 functions, 9 of 11 exits".
  [[nodiscard]] std::string describe() const;
};

/// What a spec was learned from.
struct Provenance {
  std::map<std::string, uint64_t> programs; ///< with the number of runs of each
  Reached reached;
  std::vector<std::string> sources; ///< each as the shortest unique suffix of its path
  std::vector<std::string> to_test;
  /// Names that the training runs had, which checking depends on and no inferred line mentions.
  std::vector<std::string> known;
};

/// A mutant that some lines caught.
struct Fault {
  std::string id;
  bool is_missed = false;         ///< whether the tests' own assertions miss it
  std::vector<std::string> lines; ///< by id
  std::string change;             ///< "queue_put: >= became >"
};

inline constexpr unsigned spec_version = 3;

struct Spec {
  std::string path; ///< for messages
  unsigned version = spec_version;
  uint64_t runs = 0;     ///< the number of distinct runs
  uint32_t sampling = 1; ///< above 1, only one in this many calls of a busy function was seen
  std::optional<FalseAlarms> false_alarms;
  /// If not 0, `false_alarms` was measured on this many random edits of the training inputs.
  uint64_t edits = 0;
  std::vector<Fault> faults;
  bool is_guided_by_mutants = false; ///< whether `faults` influenced what is enforced
  std::vector<Invariant> invariants;
  std::vector<Unsteady> unsteady;
  /// These are neither enforced nor shown as facts, and inference does not add them again.
  std::vector<Invariant> rejected;
  Provenance provenance;
  std::string comment;                         ///< a person's comment on the whole spec
  std::map<std::string, std::string> typedefs; ///< the alias of each type that has one
  /// The values that the lines' macros and constants had. A build that defines the name overrides
  /// its value here.
  std::map<std::string, int64_t> constants;
};

/// Gives each type's lines their alias, from `typedefs`.
void apply_typedefs(Spec& spec);

/// Sorts the lines by place. Lines of one place keep their order.
void sort_invariants(Spec& spec);

} // namespace tacit::spec
