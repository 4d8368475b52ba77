// Earlier annotations are removed in memory, and the source is parsed as if it never had them. The
// new asserts are then compiled, and those that Clang rejects, as for a private field, are dropped.
#include "annotate/annotate.h"

#include "annotate/claim.h"
#include "annotate/selection.h"
#include "annotate/walk_claims.h"
#include "base/among.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"
#include "spec/match/inheritance.h"
#include "spec/match/matching.h"
#include "spec/match/walks.h"

#include <algorithm>
#include <ranges>

namespace tacit::annotate {

using namespace base;
using namespace instrumenter;
using namespace spec;
using namespace trace;

namespace {

namespace fs = std::filesystem;

/// Prints the line so that nothing in it can end a comment or begin another.
std::string commented(const Expr& expr) {
  std::string text = print(expr);
  for (const auto& [from, to] : {std::pair("*/", "*\\057"), {"/*", "\\057*"}, {"??", "?\\?"}}) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; ++at) {
      text.replace(at, 2, to);
    }
  }
  return text;
}

/// The user chose the files, so a line with this cause gets no note.
constexpr std::string_view elsewhere = "its function or type is not in these sources";

constexpr std::string_view has_gaps = "a value that it names was at times unset, freed or too long";

/// Whether the claim only says that `const` values are unchanged, which the compiler enforces.
bool is_implied_by_const(const Expr& claim, const Point& point) {
  const std::vector<size_t> columns = columns_of(claim);
  return is_among(claim->op, {Op::unchanged, Op::modifies}) &&
         std::ranges::all_of(columns, [&](size_t each) {
           return point.variables[each].read_only || point.variables[each].original ||
                  point.variables[each].by_value;
         });
}

class Annotator {
public:
  Annotator(const Spec& spec, std::string style, bool is_choosy,
            std::span<const SourceCommand> commands, const fs::path& library)
      : spec_(spec), matcher_(spec, Matcher::Elements::of_sequences), style_(std::move(style)),
        is_choosy_(is_choosy), commands_(commands), options_{library},
        causes_(spec.invariants.size(), std::string(elsewhere)) {}

  Annotation run() {
    find_functions();
    if (!options_.texts.empty()) {
      find_functions();
    }
    if (style_ == "comment") {
      add_comments();
    } else {
      find_claims();
      if (style_ == "assert") {
        find_type_claims();
      }
      add_code();
      while (style_ == "assert" && drop_claims_with_errors()) {
        add_code();
      }
      if (is_choosy_) {
        drop_spare_suggestions();
        add_code();
      }
    }
    return result();
  }

private:
  struct Function {
    FunctionText text;
    std::vector<Claim> claims;
    std::vector<Claim> type_claims; ///< of its first object, for a function that checks those
  };

  /// Whether the line is only tacit's suggestion, which is left out without a note.
  [[nodiscard]] bool is_optional(const Invariant& line) const {
    return is_choosy_ && is_a_suggestion(line);
  }

  [[nodiscard]] bool may_change(const std::string& path) const {
    return !fs::path(display_path(path)).is_absolute() ||
           std::ranges::any_of(commands_, [&](const SourceCommand& each) {
             std::error_code ignored;
             return fs::equivalent(fs::path(each.directory) / each.file, path, ignored);
           });
  }

  void open(const std::string& path) {
    if (files_.contains(path) || !may_change(path)) {
      return;
    }
    const std::string text = read_file(path);
    try {
      if (const Edits& edits = files_.try_emplace(path, text, style_).first->second;
          edits.clean() != text) {
        options_.texts[path] = edits.clean();
      }
    } catch (const Error& error) {
      throw Error("{}:{}", display_path(path), error.what());
    }
  }

  void find_functions() {
    functions_.clear();
    for (const SourceCommand& command : commands_) {
      const auto add = [&](const Outline& outline, const FunctionSchema& schema) {
        functions_.try_emplace({schema.file, schema.signature}, Function{text_of(outline, schema)});
      };
      if (!parse_source(command, options_, add)) {
        throw Error("{}: it does not compile; name compile_commands.json with -p, or give its "
                    "flags after --",
                    command.file);
      }
    }
    for (const auto& [key, function] : functions_) {
      open(key.first);
      for (const auto& [name, where] : function.text.types) {
        open(where.first);
      }
    }
  }

  [[nodiscard]] std::string obstacle_in(const FunctionText& function) const {
    return files_.contains(function.schema.file) ? function.no_text
                                                 : "its file is outside this folder";
  }

  void add_comment(const std::string& file, size_t offset, const std::vector<size_t>& indices) {
    std::vector<AddedLine> lines{{"/**"}};
    for (const size_t index : indices) {
      const Invariant& line = spec_.invariants[index];
      const PointKind kind = line.place.kind;
      if (line.enforced && (!is_optional(line) || optional_comments_.contains(index))) {
        const std::string_view tag = kind == PointKind::entry    ? "@pre"
                                     : kind == PointKind::exit   ? "@post"
                                     : kind == PointKind::thrown ? "@note If it throws:"
                                                                 : "@invariant";
        lines.push_back({fmt::format(" * {} `{}`", tag, commented(line.expr))});
        causes_[index].clear();
      } else {
        causes_[index] = "better lines fill the patch";
      }
    }
    if (lines.size() > 1) {
      lines.push_back({" */"});
      files_.at(file).add_above(offset, lines);
    }
  }

  void add_comments() {
    std::map<std::string, std::pair<std::string, size_t>> types;
    std::map<std::pair<std::string, size_t>, std::vector<size_t>> comments; // by file and offset
    for (const auto& [key, function] : functions_) {
      std::vector<size_t> indices;
      for (const PointPtr& point : make_points(function.text.schema)) {
        for (const BoundLine& line : matcher_.lines_at(point)) {
          causes_[line.index] = point->label.empty() ? obstacle_in(function.text)
                                                     : "it is about a point inside the function";
          if (causes_[line.index].empty()) {
            indices.push_back(line.index);
          }
        }
      }
      std::ranges::copy(indices, std::back_inserter(comments[{key.first, function.text.begin}]));
      types.insert(function.text.types.begin(), function.text.types.end());
    }
    for (size_t i = 0; i < spec_.invariants.size(); ++i) {
      const Place& place = spec_.invariants[i].place;
      if (place.kind == PointKind::object && types.contains(place.owner) &&
          files_.contains(types[place.owner].first)) {
        comments[types[place.owner]].push_back(i);
      }
    }
    for (const size_t index : comments | std::views::values | std::views::join) {
      if (is_optional(spec_.invariants[index])) {
        optional_comments_.insert(index);
      }
    }
    while (optional_comments_.size() > most_suggestions) {
      optional_comments_.erase(std::prev(optional_comments_.end()));
    }
    for (const auto& [where, indices] : comments) {
      add_comment(where.first, where.second, indices);
    }
  }

  void find_claims() {
    for (auto& [key, function] : functions_) {
      for (const PointPtr& point : make_points(function.text.schema)) {
        for (const BoundLine& bound : matcher_.lines_at(point)) {
          const Invariant& line = spec_.invariants[bound.index];
          causes_[bound.index].clear();
          const std::string skip_reason = !is_entry_or_exit(point->kind)
                                              ? "it is not about an entry or a return"
                                          : line.has_gaps ? std::string(has_gaps)
                                                          : obstacle_in(function.text);
          for (const Expr& claim :
               line.enforced ? separate_claims(bound.expr) : std::vector<Expr>()) {
            if (style_ != "assert" || !is_implied_by_const(claim, *point)) {
              function.claims.push_back(
                  {claim_count_++, &line, point, claim, skip_reason, is_optional(line)});
            }
          }
        }
      }
    }
  }

  /// The claims about the type of the function's first object, in that function's variables.
  std::vector<Claim> type_claims_in(const FunctionText& function) {
    const std::vector<ObjectUse>& objects = function.schema.objects;
    if (objects.empty() || objects[0].origin != Origin::parameter ||
        !obstacle_in(function).empty()) {
      return {};
    }
    const PointPtr entry = make_points(function.schema)[0];
    const bool is_only_one = std::ranges::count(objects, objects[0].type, &ObjectUse::type) == 1;
    std::vector<Claim> claims;
    for (const Invariant& line : spec_.invariants) {
      if (!line.enforced || line.place.kind != PointKind::object ||
          line.place.owner != objects[0].type) {
        continue;
      }
      for (const auto& [claim, skip_reason] : claims_of_walk(line.expr, objects[0], *entry)) {
        claims.push_back({claim_count_++, &line, entry, claim, skip_reason, is_optional(line)});
      }
      for (const Expr& claim :
           is_only_one ? inherit(line.expr, line.place, *entry) : std::vector<Expr>()) {
        claims.push_back({claim_count_++, &line, entry, claim,
                          line.has_gaps ? std::string(has_gaps) : "", is_optional(line)});
      }
    }
    return claims;
  }

  /// A type's line must hold when a call comes from outside: from another file or, for a line on
  /// links, from none of these sources. A function relies on the line if it reads all of its
  /// values, which must therefore be set by then.
  [[nodiscard]] bool relies_on(const FunctionText& function, const Claim& claim) const {
    const auto is_read = [&](size_t column) {
      const Variable& variable = claim.point->variables[column];
      return variable.by_value || (variable.touches & trace::read) != 0;
    };
    const std::string name(function_name(function.schema.signature));
    const auto calls_it_at_work = [&](const Function& other) {
      const FunctionSchema& caller = other.text.schema;
      return other.text.named_functions.contains(name) &&
             (caller.file == function.schema.file || needs_walk(claim.line->expr));
    };
    return claim.skip_reason.empty() && !function.schema.file_local &&
           std::ranges::all_of(columns_of(claim.expr), is_read) &&
           std::ranges::none_of(functions_ | std::views::values, calls_it_at_work);
  }

  /// A suggestion becomes an assert in the first function that relies on it. Lines that the user
  /// asked for go into a checking function, placed above the function that can express most of
  /// them.
  void find_type_claims() {
    std::map<std::string, std::pair<Function*, std::vector<Claim>>> best;
    std::set<std::pair<const Invariant*, size_t>> suggested;
    for (auto& [key, function] : functions_) {
      std::vector<Claim> asked_for;
      std::map<const Invariant*, size_t> parts;
      for (Claim& claim : type_claims_in(function.text)) {
        const size_t part = parts[claim.line]++;
        if (!claim.is_optional) {
          asked_for.push_back(std::move(claim));
        } else if (relies_on(function.text, claim) && suggested.emplace(claim.line, part).second) {
          function.claims.push_back(std::move(claim));
        }
      }
      if (!asked_for.empty() &&
          asked_for.size() > best[asked_for[0].line->place.owner].second.size()) {
        best[asked_for[0].line->place.owner] = {&function, asked_for};
      }
    }
    for (auto& [type, found] : best) {
      for (Claim& claim : found.second) {
        causes_[static_cast<size_t>(claim.line - spec_.invariants.data())].clear();
        found.first->type_claims.push_back(std::move(claim));
      }
    }
  }

  void add_code() {
    std::set<std::string> changed;
    for (auto& [path, edits] : files_) {
      edits.clear();
    }
    for (auto& [key, function] : functions_) {
      if (files_.contains(key.first) && (style_ == "acsl" ? add_acsl : add_asserts)(
                                            function.text, function.claims, files_.at(key.first))) {
        changed.insert(key.first);
      }
      if (!function.type_claims.empty() &&
          add_type_check(function.text, function.text.schema.objects[0], function.type_claims,
                         files_.at(key.first))) {
        changed.insert(key.first);
      }
    }
    for (const std::string& path : style_ == "assert" ? changed : std::set<std::string>()) {
      files_.at(path).add_includes();
    }
  }

  std::vector<Claim*> all_claims() {
    std::vector<Claim*> all;
    for (auto& [key, function] : functions_) {
      for (std::vector<Claim>* claims : {&function.claims, &function.type_claims}) {
        std::ranges::transform(*claims, std::back_inserter(all), [](Claim& each) { return &each; });
      }
    }
    return all;
  }

  /// The best lines are the first in the spec.
  void drop_spare_suggestions() {
    std::vector<Claim*> claims = all_claims();
    std::erase_if(
        claims, [](const Claim* each) { return !each->is_optional || !each->skip_reason.empty(); });
    std::ranges::stable_sort(claims, {}, &Claim::line);
    for (Claim* claim : claims | std::views::drop(most_suggestions)) {
      claim->skip_reason = "better lines fill the patch";
    }
  }

  /// Compiles the edited sources, and drops the claims that cause errors. Returns whether there
  /// were any.
  bool drop_claims_with_errors() {
    std::map<std::string, Edits::Result> results;
    ParseOptions trial{options_.library};
    for (const auto& [path, edits] : files_) {
      trial.texts[path] = (results[path] = edits.apply()).text;
    }
    // An error within a macro is first reported at its definition, whose line identifies one claim.
    std::set<size_t> certain;
    std::set<size_t> suspect;
    trial.on_error = [&](const std::string& file, int line) {
      if (const auto found = results.find(file);
          found != results.end() && line <= std::ssize(found->second.claims)) {
        const std::vector<size_t>& claims = found->second.claims[static_cast<size_t>(line) - 1];
        (claims.size() == 1 ? certain : suspect).insert(claims.begin(), claims.end());
      }
    };
    for (SourceCommand command : commands_) {
      command.words.emplace_back("-UNDEBUG");
      if (!parse_source(command, trial, {}) && certain.empty() && suspect.empty()) {
        throw Error("{}: it would not compile with asserts, so nothing was changed", command.file);
      }
    }
    for (Claim* claim : all_claims()) {
      claim->skip_reason = (certain.empty() ? suspect : certain).contains(claim->number)
                               ? "it does not compile there"
                               : claim->skip_reason;
    }
    return !certain.empty() || !suspect.empty();
  }

  Annotation result() {
    Annotation annotation;
    std::multimap<size_t, std::string> left_out;
    const auto leave_out = [&](const Invariant& line, const Expr& expr, const std::string& cause) {
      if (!is_optional(line)) {
        left_out.emplace(line.line, fmt::format("{}:{}: note: left out {}: {}", spec_.path,
                                                line.line, print(expr), cause));
      }
    };
    for (const auto& [index, cause] : matcher_.stale_lines()) {
      causes_[index] = causes_[index].empty() ? "" : printable(cause);
    }
    for (size_t i = 0; i < causes_.size(); ++i) {
      const Invariant& line = spec_.invariants[i];
      const bool is_general = line.place.kind == PointKind::program ||
                              spans_calls(line.place.kind) ||
                              (line.place.kind == PointKind::object && style_ != "comment");
      const bool is_here = line.place.kind == PointKind::program ||
                           std::ranges::any_of(functions_, [&](const auto& each) {
                             return is_general
                                        ? each.first.second == line.place.owner ||
                                              each.second.text.types.contains(line.place.owner)
                                        : causes_[i] != elsewhere;
                           });
      if (line.enforced && !causes_[i].empty() && is_here) {
        leave_out(line, line.expr, is_general ? "it belongs to no one call" : causes_[i]);
      }
      annotation.added_count += line.enforced && causes_[i].empty() && style_ == "comment" ? 1 : 0;
    }
    for (const Claim* claim : all_claims()) {
      if (claim->skip_reason.empty()) {
        ++annotation.added_count;
      } else {
        leave_out(*claim->line, claim->expr, claim->skip_reason);
      }
    }
    for (const auto& [line, text] : left_out) {
      annotation.left_out.push_back(text);
    }
    for (const auto& [path, edits] : files_) {
      if (Annotation::File file{display_path(path), read_file(path), edits.apply().text};
          file.before != file.after) {
        annotation.files.push_back(std::move(file));
      }
    }
    return annotation;
  }

  const Spec& spec_;
  Matcher matcher_;
  std::string style_;
  bool is_choosy_;
  std::span<const SourceCommand> commands_;
  ParseOptions options_;
  std::vector<std::string> causes_; ///< why each whole line is left out
  std::map<std::string, Edits> files_;
  std::map<std::pair<std::string, std::string>, Function> functions_; ///< by file and signature
  size_t claim_count_ = 0;
  std::set<size_t> optional_comments_; ///< the lines that there is room for
};

} // namespace

Annotation annotate(Spec spec, const std::string& style, bool with_all,
                    std::span<const SourceCommand> commands, const fs::path& library) {
  const bool is_choosy = !with_all && style != "acsl";
  if (is_choosy) {
    choose_lines(spec);
  }
  return Annotator(spec, style, is_choosy, commands, library).run();
}

} // namespace tacit::annotate
