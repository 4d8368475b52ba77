#include "checker/why.h"

#include "base/binomial.h"
#include "base/text.h"
#include "base/tokens.h"
#include "checker/checker.h"
#include "checker/diff/claims.h"
#include "inference/omission.h"
#include "spec/expr/binder.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"
#include "spec/logic/prover.h"
#include "spec/match/names.h"
#include "trace/model/title.h"

#include <set>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr uint64_t least_runs = 10;

struct Question {
  Expr expr;
  std::optional<PointKind> kind;
};

Question parse_question(std::string_view text) {
  Question question;
  const std::string_view word = text.substr(0, text.find(' '));
  if (is_one_of(word, "requires ensures throws")) {
    question.kind = word == "requires"  ? PointKind::entry
                    : word == "ensures" ? PointKind::exit
                                        : PointKind::thrown;
    text.remove_prefix(word.size());
  } else if (is_one_of(word, "invariant order relation") && text.size() > word.size() + 1 &&
             std::isalpha(static_cast<unsigned char>(text[word.size() + 1])) != 0 &&
             !text.substr(word.size()).starts_with(" in ")) {
    text.remove_prefix(word.size());
  }
  try {
    question.expr = parse_expr(text);
  } catch (const ExprError& error) {
    throw Error("{}: column {}: {}", quote(text, '\''), error.offset() + 1, error.what());
  }
  return question;
}

bool speaks_of_the_exit(const Expr& expr) {
  return expr->original || expr->op == Op::unchanged || expr->op == Op::modifies ||
         expr->op == Op::at || expr->path.root() == result_root ||
         std::ranges::count(expr->path.ends(), result_root, &Path::root) > 0 ||
         std::ranges::any_of(expr->operands, speaks_of_the_exit);
}

std::set<Place> places_named(const Spec& spec, const std::string& name, const Question& question) {
  std::set<Place> places;
  const auto add_function = [&](const Place& place) {
    for (const PointKind kind :
         {PointKind::entry, PointKind::exit, question.kind.value_or(PointKind::entry)}) {
      places.insert({kind, place.owner, place.file});
    }
    places.insert(place);
  };
  for (const Invariant& invariant : spec.invariants) {
    const Place& place = invariant.place;
    if (place.owner == name || place.alias == name || function_name(place.owner) == name ||
        (!is_in_function(place.kind) && place.section() == name)) {
      is_in_function(place.kind) ? add_function(place) : void(places.insert(place));
    }
  }
  if (places.empty()) {
    add_function({PointKind::entry, name});
    places.insert({{PointKind::object, name}, {PointKind::table, name}});
  }
  if (question.expr->op == Op::calls) {
    std::set<Place> spanning;
    for (const Place& place : places) {
      const Place wanted{kind_for(*question.expr), place.owner, place.file};
      if (heading_of(wanted) == heading_of(place)) {
        spanning.insert(wanted);
      }
    }
    return spanning;
  }
  std::erase_if(places, [&](const Place& place) {
    if (spans_calls(place.kind)) {
      return true;
    }
    return question.kind ? place.kind != question.kind
                         : place.kind == PointKind::entry && speaks_of_the_exit(question.expr);
  });
  return places;
}

std::string cite(const Spec& spec, const Invariant& line) {
  const std::string evidence =
      line.written ? "written by hand"
                   : count_of(line.runs, "run") + ", " + count_of(line.samples, "sample");
  return fmt::format("  {}:{}: {}  ({})\n", spec.path, line.line, print_line(line), evidence);
}

/// Empty if the spec does not say so.
std::string proof_of(const Spec& spec, const Place& place, const Point& point, const Expr& goal) {
  Claims claims = claims_at(Lines(spec), place, point);
  for (size_t i = 0; i < claims.own; ++i) {
    if (are_same(claims.exprs[i], goal) || print(claims.lines[i]->expr) == print(goal)) {
      return "holds, and the spec states it\n" + cite(spec, *claims.lines[i]);
    }
  }
  std::ranges::copy(type_facts(point, goal), std::back_inserter(claims.exprs));
  const std::optional<std::vector<size_t>> needed = Prover().explain(claims.exprs, goal);
  std::set<const Invariant*> cited;
  for (const size_t index : needed.value_or(std::vector<size_t>())) {
    if (index < claims.lines.size()) {
      cited.insert(claims.lines[index]);
    }
  }
  std::string text = !needed         ? ""
                     : cited.empty() ? "holds, and follows from the types alone\n"
                                     : "holds, and follows from\n";
  for (const Invariant* line : cited) {
    text += cite(spec, *line);
  }
  return text;
}

std::string weigh(const LineUse& use, const std::function<std::string()>& reason) {
  const std::string evidence = count_of(use.samples, "sample") + " of " + count_of(use.runs, "run");
  if (use.runs < least_runs) {
    return use.runs == 0 ? "has too little evidence: no sample tests it\n"
                         : "has too little evidence: it held, but only in " + evidence + "\n";
  }
  return fmt::format("holds in all {}, so a new run breaks it with a chance of at most {:.1f}%\n"
                     "  The spec leaves it out: {}.\n",
                     evidence, 100 * upper_bound_on_rate(0, use.runs), reason());
}

/// Passes on the samples of one function or type.
class OwnerFilter : public RunConsumer {
public:
  OwnerFilter(std::unique_ptr<RunConsumer> next, const std::string& owner)
      : next_(std::move(next)), owner_(owner) {}

  void add(const PointPtr& point, const Block& block) override {
    if (point->owner == owner_) {
      next_->add(point, block);
    }
  }
  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return next_->watchers(entry, use);
  }
  void finish(const Run& run) override { next_->finish(run); }

private:
  std::unique_ptr<RunConsumer> next_;
  const std::string& owner_;
};

std::string reason_for_omission(const Spec& spec, const Invariant& line, const Point& point,
                                const Sources& traces) {
  const auto is_it = [&](const Invariant& each) {
    return each.place == line.place && print(each.expr) == print(line.expr);
  };
  if (std::ranges::any_of(spec.rejected, is_it)) {
    return "a reviewer rejected it";
  }
  inference::Evidence evidence;
  traces.read_all(
      [&] { return std::make_unique<OwnerFilter>(evidence.consumer()(), point.owner); });
  return inference::why_left_out(evidence, point, line.expr);
}

bool has_section(const Spec& spec, const Place& place) {
  return std::ranges::any_of(spec.invariants, [&](const Invariant& line) {
    return heading_of(line.place) == heading_of(place);
  });
}

std::string answer_from_spec(const Spec& spec, const Place& place, const Expr& question) {
  const Lines lines(spec);
  std::vector<Expr> own = lines_around(lines, place);
  own.push_back(question);
  const Point point = stand_in_with(std::array{&lines}, place, own);
  const Expr goal = try_bind(question, point);
  const std::string proof = goal == nullptr ? "" : proof_of(spec, place, point, goal);
  return proof.empty() ? "does not follow from the spec; name the traces to test it on them\n"
                       : proof;
}

std::string refutation(const Report& report, size_t line) {
  for (const RunReport& run : report.runs) {
    if (const auto found = std::ranges::find(run.violations, line, &Violation::line);
        found != run.violations.end()) {

      return fmt::format("was refuted by this sample\n{}  in run {}\n", print_sample(*found, {}),
                         printable(title_of(run.run)));
    }
  }
  return "";
}

} // namespace

std::string explain_why(const Spec& spec, const std::string& name, std::string_view question_text,
                        const Sources* traces) {
  const Question question = parse_question(question_text);
  Spec trial;
  for (const Place& place : places_named(spec, name, question)) {
    trial.invariants.push_back({place, question.expr});
  }
  Checker checker(trial, true);
  if (traces != nullptr) {
    traces->read_all(checker.consumer());
  }
  const Report report = checker.report();
  std::string text;
  for (size_t i = 0; i < trial.invariants.size(); ++i) {
    const Place& place = trial.invariants[i].place;
    const PointPtr point = checker.matcher().point_of(i);
    const Expr goal = point == nullptr ? nullptr : try_bind(question.expr, *point);
    std::string answer = refutation(report, i);
    if (answer.empty() && goal != nullptr) {
      answer = proof_of(spec, place, *point, goal);
    }
    if (answer.empty() && (goal != nullptr || report.lines[i].runs > 0)) {
      answer = weigh(report.lines[i], [&] {
        return goal == nullptr ? "only some of the functions have its variables"
                               : reason_for_omission(spec, trial.invariants[i], *point, *traces);
      });
    } else if (answer.empty() && point == nullptr && has_section(spec, place)) {
      answer = answer_from_spec(spec, place, question.expr);
    }
    text += answer.empty() ? ""
                           : fmt::format("{}: {} {}", printable(place.describe()),
                                         print(question.expr), answer);
  }
  if (text.empty() && report.stale.empty() && learned_names(spec).contains(name)) {
    return fmt::format("{}: {} does not follow from the spec, which has no such line on it\n",
                       printable(name), print(question.expr));
  }
  if (text.empty()) {
    throw report.stale.empty()
        ? Error("{}: no function, type or table is called {}", spec.path, quote(name, '\''))
        : Error("{}, {}", trial.invariants[report.stale[0].index].place.describe(),
                report.stale[0].cause);
  }
  return text;
}

} // namespace tacit::checker
