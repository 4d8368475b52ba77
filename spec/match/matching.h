// Finds the lines of a spec that apply at a point of a program that may have changed since.
#pragma once

#include "spec/file/spec.h"
#include "spec/logic/evaluator.h"

#include <map>
#include <mutex>
#include <set>

namespace tacit::spec {

struct BoundLine {
  size_t index; ///< in the spec
  Expr expr;
  std::shared_ptr<const Condition> condition;
  bool is_unsteady = false; ///< it names a variable that differs between runs on one input
};

struct StaleLine {
  size_t index;
  std::string cause;
};

class Matcher {
public:
  /// What `a[i]` refers to where both the sequence and that single element were recorded. A spec of
  /// format 1 always means the sequence's.
  enum class Elements : uint8_t { by_themselves, of_sequences };
  explicit Matcher(const Spec& spec, Elements elements = Elements::by_themselves);

  /// The lines that apply at the point, bound to it. Thread-safe.
  const std::vector<BoundLine>& lines_at(const trace::PointPtr& point);

  /// Notes that the program still has this function, so that its lines are not matched to an
  /// overload or to another function of the same name.
  void note_function(const std::string& file, const std::string& signature);

  /// The lines that no longer fit the program, wholly or in part. Throws an Error for one that was
  /// written by hand, because that is more likely a typing error.
  [[nodiscard]] std::vector<StaleLine> stale_lines() const;
  /// The point that matched the place, or null.
  [[nodiscard]] trace::PointPtr point_at(const Place& place) const;
  /// The point at which that line was bound, or else the one that matched its place.
  [[nodiscard]] trace::PointPtr point_of(size_t index) const;

  /// The names of the types and tables that were seen, and the globals.
  [[nodiscard]] const std::set<std::string>& owners_seen() const { return owners_; }
  [[nodiscard]] const trace::Point& globals_seen() const { return globals_; }

private:
  struct BindResult {
    bool is_bound = false;
    std::string cause; ///< why all or part of it did not bind
    size_t offset = 0;
    bool lacks_name = false;
    trace::PointPtr point;
  };

  void bind_lines(const Place& place, const trace::PointPtr& point, std::vector<BoundLine>& bound);
  Expr bind_line(size_t index, const Expr& expr, const trace::Point& point);

  const Spec& spec_;
  Elements elements_;
  std::map<Place, std::vector<size_t>> lines_;
  std::multimap<std::string, const Place*, std::less<>> by_name_;
  std::mutex mutex_;
  std::map<uint64_t, std::vector<BoundLine>> known_; ///< by the point's identity
  std::map<Place, trace::PointPtr> seen_;
  /// Why a point of the same name did not match the place.
  std::map<Place, std::string> near_misses_;
  std::vector<BindResult> bind_results_;
  std::set<std::string> owners_;
  trace::Point globals_{.kind = trace::PointKind::program};
};

} // namespace tacit::spec
