// Findings are added greedily, simplest and strongest first, and each is dropped if it follows from
// those before it. A second pass, in reverse, drops those that the later ones made redundant. Each
// query first looks for a cheap counterexample, and only then goes to the prover.
#include "inference/select/redundancy.h"

#include "inference/select/counterexamples.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_findings = 240;

struct Line {
  Finding finding;
  std::vector<size_t> columns;
  RowSet present; ///< where all its variables are
};

size_t size_of(const Expr& expr) {
  size_t size = expr->op == Op::variable && expr->is_sequence ? 2 : 1;
  for (const Expr& operand : expr->operands) {
    size += size_of(operand);
  }
  return size;
}

class Pruner {
public:
  Pruner(const PointFindings& point, Prover& prover)
      : point_(point), prover_(prover), counterexamples_(*point.point, point.examples) {}

  [[nodiscard]] Line line_of(const Finding& finding) const {
    Line line{finding, columns_of(finding.expr)};
    for (const size_t column : line.columns) {
      line.present = column == line.columns[0] ? point_.presence[column]
                                               : line.present & point_.presence[column];
    }
    return line;
  }

  /// A line is not evaluated where one of its variables is missing, so it can imply only a goal
  /// that is not evaluated there either.
  bool follows(const Line& goal, std::span<const Line> lines) {
    std::vector<Expr> premises = type_facts(*point_.point, goal.finding.expr);
    std::set<size_t> mentioned;
    bool is_alone = true;
    const size_t rows = goal.present.count();
    for (const Line& line : lines) {
      if (&line == &goal || (goal.finding.enforced && !line.finding.enforced) ||
          line.present.common(goal.present) != rows) {
        continue;
      }
      if (are_same(line.finding.expr, goal.finding.expr)) {
        return true;
      }
      // A conditional line seldom helps to prove one that has no premise, and makes it slow.
      if (line.finding.expr->op != Op::implies || goal.finding.expr->op == Op::implies) {
        premises.push_back(line.finding.expr);
        mentioned.insert(line.columns.begin(), line.columns.end());
        is_alone = false;
      }
    }
    const Expr claim = claim_of(goal.finding.expr);
    const std::vector<size_t> tested = claim == goal.finding.expr
                                           ? std::vector<size_t>()
                                           : columns_of(goal.finding.expr->operands[0]);
    // Nothing follows about a variable that no other line mentions.
    const bool is_spoken_of = std::ranges::all_of(columns_of(claim), [&](size_t column) {
      const Variable& variable = point_.point->variables[column];
      return mentioned.contains(column) || std::ranges::binary_search(tested, column) ||
             !variable.length.empty();
    });
    return is_spoken_of && (!is_alone || !tested.empty()) &&
           !counterexamples_.refute(premises, goal.finding.expr) &&
           prover_.follows_from_facts(premises, goal.finding.expr);
  }

private:
  const PointFindings& point_;
  Prover& prover_;
  Counterexamples counterexamples_;
};

} // namespace

bool remove_redundant(PointFindings& point, std::span<const Finding> inherited, Prover& prover) {
  std::vector<Finding>& findings = point.findings;
  const auto is_modifies = [](const Finding& each) { return each.topic == Topic::modifies; };
  std::vector<Finding> modifies;
  std::ranges::copy_if(findings, std::back_inserter(modifies), is_modifies);
  std::erase_if(findings, is_modifies);
  const auto others = std::ranges::stable_partition(
      findings, [](const Finding& each) { return each.topic == Topic::frame; });
  const bool has_too_many = others.size() > max_findings;
  std::ranges::stable_sort(others, std::greater(), [](const Finding& each) { return each.score; });
  findings.resize(findings.size() - (has_too_many ? others.size() - max_findings : 0));
  // What is kept first makes later lines redundant, so plain and strong lines go first.
  std::ranges::stable_sort(findings, {}, [](const Finding& each) {
    return std::tuple(!each.enforced, !each.kind.is_in_code, each.expr->op == Op::implies,
                      each.topic != Topic::frame, each.topic, size_of(each.expr));
  });
  Pruner pruner(point, prover);
  std::vector<Line> lines;
  for (const Finding& finding : inherited) {
    lines.push_back(pruner.line_of(finding));
  }
  for (const Finding& finding : findings) {
    Line line = pruner.line_of(finding);
    if (!pruner.follows(line, lines)) {
      lines.push_back(std::move(line));
    }
  }
  for (size_t i = lines.size(); i-- > inherited.size();) {
    if (lines[i].finding.topic != Topic::frame && !lines[i].finding.kind.is_in_code &&
        pruner.follows(lines[i], lines)) {
      lines.erase(lines.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  findings = std::move(modifies);
  std::ranges::transform(std::span(lines).subspan(inherited.size()), std::back_inserter(findings),
                         &Line::finding);
  return has_too_many;
}

} // namespace tacit::inference
