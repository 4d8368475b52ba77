#include "checker/typing_errors.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/call_forms.h"
#include "spec/file/laws.h"
#include "spec/match/names.h"
#include "spec/match/renaming.h"
#include "spec/match/templates.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

namespace tacit::checker {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

class Proofreader {
public:
  Proofreader(const Spec& spec, const Matcher& matcher, const Coverage& coverage)
      : spec_(spec), matcher_(matcher), coverage_(coverage), learned_(learned_names(spec)),
        has_all_functions_(coverage.reached().all_functions > 0),
        has_all_names_(has_all_functions_ && !coverage.globals.empty()) {
    for (const auto& [key, function] : coverage.functions) {
      functions_.emplace(function_name(key.second));
      definitions_.emplace(function_name(key.second), key);
      if (const std::string general = template_of(key.second); !general.empty()) {
        functions_.emplace(function_name(general));
        definitions_.emplace(function_name(general), std::pair(key.first, general));
      }
    }
    for (const Invariant& line : spec.invariants) {
      if (!line.written) {
        learned_sections_.insert(heading_of(line.place));
      }
    }
  }

  void read(const Invariant& line) {
    line_ = &line;
    if (line.place.kind == PointKind::program) {
      read_globals();
    } else if (line.place.section() == "function") {
      read_function();
    } else {
      Names owners = matcher_.owners_seen();
      owners.insert(coverage_.types.begin(), coverage_.types.end());
      require(owners.contains(line.place.owner) || learned_.contains(line.place.owner),
              line.place.section(), line.place.owner, owners, has_all_names_);
    }
    if (line.expr->op == Op::calls) {
      read_rule();
    }
  }

private:
  /// Where `names` may not be all that there are, only a slip of the finger is refused.
  void require(bool is_known, std::string_view noun, const std::string& name, const Names& names,
               bool are_all) const {
    const std::string near = is_known ? "" : nearest(name, names);
    if (!is_known && (are_all || is_near_miss(name, near))) {
      throw Error("{}:{}: there is no {} {}{}", spec_.path, line_->line, noun, quote(name, '\''),
                  near.empty() ? "" : "; did you mean " + quote(near, '\'') + "?");
    }
  }

  /// The files and signatures of the functions that the line's heading could mean.
  [[nodiscard]] auto namesakes() const {
    const auto [first, last] =
        definitions_.equal_range(std::string(function_name(line_->place.owner)));
    return std::ranges::subrange(first, last) | std::views::values;
  }

  void read_function() const {
    const Place& place = line_->place;
    const std::string name(function_name(place.owner));
    if (learned_sections_.contains(heading_of(place)) ||
        (!functions_.contains(name) && learned_.contains(name))) {
      return;
    }
    require(functions_.contains(name), "function", name, functions_, has_all_functions_);
    Names signatures;
    Names files;
    bool has_file = false;
    for (const auto& [file, signature] : namesakes()) {
      signatures.insert(signature);
      if (place.owner == name || renaming_between(place.owner, signature)) {
        files.insert(std::filesystem::path(file).filename());
        has_file = has_file || path_ends_with(file, place.file);
      }
    }
    require(signatures.empty() || !files.empty(), "function", place.owner, signatures,
            has_all_functions_);
    require(files.empty() || has_file, name + " in a file", place.file, files, has_all_functions_);
  }

  void read_rule() const {
    const Node& rule = *line_->expr;
    const std::string& owner = line_->place.owner;
    const bool names_functions =
        line_->place.kind == PointKind::order || form_of(rule) == CallForm::inverse;
    Names parameters;
    for (const auto& [file, signature] : namesakes()) {
      const std::vector<std::string> words =
          tokens_of(std::string_view(signature).substr(function_name(signature).size()));
      for (size_t i = 0; i + 1 < words.size(); ++i) {
        if (is_one_of(words[i + 1], ", ) [")) {
          parameters.insert(words[i]);
        }
      }
    }
    for (const std::string& name : functions_in(rule)) {
      if (names_functions) {
        require(has_function(functions_, owner, name) || has_function(learned_, owner, name),
                "function", name, functions_, has_all_functions_);
      } else {
        require(parameters.empty() || parameters.contains(name), "parameter", name, parameters,
                has_all_functions_);
      }
    }
  }

  void read_globals() const {
    const Point& seen = matcher_.globals_seen();
    Names names = coverage_.globals;
    Names roots_seen;
    for (const Variable& variable : seen.variables) {
      names.insert(variable.path.text());
      roots_seen.insert(global_of(variable.path));
    }
    names.erase("");
    // The fields and the enumerators of a global are known only once a function that uses it runs.
    for (const std::string& root : names_in(*line_)) {
      if (!roots_seen.contains(root) &&
          (coverage_.globals.contains(root) || learned_.contains(root))) {
        return;
      }
    }
    for_each_variable(line_->expr, [&](const Node& variable) {
      const Path& path = variable.path;
      const bool is_known = seen.find(path) || seen.find(path.contents()) ||
                            seen.find(as_global(path)) || seen.find(as_global(path.contents())) ||
                            !enumerator_values(seen.variables, path.text()).empty() ||
                            (path.is("index") && has_op(line_->expr, Op::all));
      require(is_known, "global", path.text(), names, has_all_names_);
    });
  }

  const Spec& spec_;
  const Matcher& matcher_;
  const Coverage& coverage_;
  Names learned_;
  bool has_all_functions_;
  bool has_all_names_;
  Names functions_;
  std::multimap<std::string, std::pair<std::string, std::string>> definitions_;
  std::set<Place> learned_sections_;
  const Invariant* line_ = nullptr;
};

} // namespace

void refuse_unknown_names(const Spec& spec, const Matcher& matcher, const Coverage& coverage) {
  Proofreader proofreader(spec, matcher, coverage);
  for (const Invariant& line : spec.invariants) {
    if (line.written && !is_law(line.place)) {
      proofreader.read(line);
    }
  }
}

} // namespace tacit::checker
