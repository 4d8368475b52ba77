// What the user tells inference to look at, and which cases to tell apart.
#pragma once

#include "trace/model/name_pattern.h"
#include "trace/model/projection.h"

#include <filesystem>
#include <list>

namespace tacit::inference {

/// Regular expressions. An empty list to select selects all.
struct Patterns {
  std::vector<std::string> selected;
  std::vector<std::string> omitted;
};

/// It notes what it has applied, so only one thread may use it at a time.
class Focus {
public:
  Focus() = default;
  Focus(const Patterns& points, const Patterns& variables);

  /// Adds the premises in a file of Daikon's `.spinfo` format.
  void read_premises(const std::filesystem::path& path);
  /// For the points whose owners' names hold `owner`. `place` is where the user wrote it.
  void add_premise(std::string_view text, std::string_view owner, const std::string& place);

  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool has(const trace::Point& point) const;
  /// With the premises that fit it, and without what is omitted.
  [[nodiscard]] trace::Projection narrow(const trace::PointPtr& point, bool keeps_spares) const;
  /// A message for each pattern and premise that has applied to nothing so far.
  [[nodiscard]] std::vector<std::string> unused() const;

private:
  class Filter {
  public:
    Filter() = default;
    explicit Filter(const Patterns& patterns);
    [[nodiscard]] bool is_empty() const { return rules_.empty(); }
    /// Of something that goes by each of these names.
    [[nodiscard]] bool passes(std::initializer_list<std::string> names) const;
    void list_unused(std::string_view noun, std::vector<std::string>& messages) const;

  private:
    struct Rule {
      Rule(const std::string& written, bool omitting)
          : text(written), pattern(written), omits(omitting) {}
      std::string text;
      trace::NamePattern pattern;
      bool omits;
      mutable bool was_used = false;
    };
    std::list<Rule> rules_;
  };

  struct UserPremise {
    std::string text;
    std::string owner;
    std::string place;
    mutable bool was_used = false;
  };

  Filter points_;
  Filter variables_;
  std::vector<UserPremise> premises_;
};

} // namespace tacit::inference
