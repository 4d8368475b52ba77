#include "review/plot.h"

#include "analysis/profile.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"
#include "spec/logic/call_truths.h"

#include <algorithm>
#include <cmath>

namespace tacit::review {

using namespace base;
using namespace analysis;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

namespace json = boost::json;
using Rows = std::vector<uint32_t>;

constexpr size_t max_bins = 32;
constexpr size_t max_closest = 3;

bool is_constant(const Expr& expr) {
  return columns_of(expr).empty();
}

/// The claim as a comparison of two numbers, or null. A bound on all elements is one on an extreme.
Expr as_comparison(const Expr& claim) {
  if (claim->op == Op::approx) {
    return make(Op::equal, {claim->operands[0], claim->operands[1]});
  }
  const Expr& test = claim->op == Op::all ? claim->operands[0] : claim;
  if (!is_comparison(test->op) || test->operands[0]->type == Type::address) {
    return nullptr;
  }
  const Expr& left = test->operands[0];
  const Expr& right = test->operands[1];
  if (is_constant(left) && !is_constant(right)) { // the lower end of a range
    const Expr turned = make(mirrored(test->op), {right, left});
    return as_comparison(claim->op == Op::all ? make(Op::all, {turned}) : turned);
  }
  if (claim->op != Op::all) {
    return left->is_sequence ? nullptr : claim;
  }
  if (!left->is_sequence || varies_by_element(right)) {
    return nullptr;
  }
  return make(
      test->op,
      {make(is_among(test->op, {Op::less, Op::less_equal}) ? Op::max : Op::min, {left}), right});
}

std::vector<Expr> comparisons_in(const Expr& claim) {
  std::vector<Expr> found;
  for (const Expr& part : simple_claims(claim->op == Op::all ? claim->operands[0] : claim)) {
    if (const Expr comparison =
            as_comparison(claim->op == Op::all ? make(Op::all, {part}) : part)) {
      found.push_back(comparison);
    }
  }
  return found;
}

json::object histogram(const Expr& term, const Samples& samples, Rows rows,
                       const json::array& bounds) {
  const std::vector<double> numbers = numbers_of(term, samples.block);
  std::erase_if(rows, [&](uint32_t row) { return !std::isfinite(numbers[row]); });
  if (rows.empty()) {
    return {};
  }
  const auto [low, high] =
      std::ranges::minmax(rows, {}, [&](uint32_t row) { return numbers[row]; });
  const double range = numbers[high] - numbers[low];
  const bool is_whole = term->type != Type::real;
  const double width = is_whole                            ? std::ceil((range + 1) / max_bins)
                       : range > 0 && std::isfinite(range) ? range / (max_bins - 1)
                                                           : 1;
  std::vector<uint64_t> counts;
  for (const uint32_t row : rows) {
    const auto bin =
        static_cast<size_t>(std::min((numbers[row] - numbers[low]) / width, double{max_bins - 1}));
    counts.resize(std::max(counts.size(), bin + 1));
    counts[bin] += samples.counts[row];
  }
  return {
      {"kind", "histogram"},  {"x", print(term) + (term->type == Type::address ? " != NULL" : "")},
      {"from", numbers[low]}, {"width", width},
      {"whole", is_whole},    {"counts", json::array(counts.begin(), counts.end())},
      {"bounds", bounds}};
}

/// `rows` begin with those that must be drawn.
json::object scatter(const Expr& comparison, const Block& block, const Rows& rows,
                     size_t max_points) {
  const std::vector<double> y = numbers_of(comparison->operands[0], block);
  const std::vector<double> x = numbers_of(comparison->operands[1], block);
  std::set<std::pair<double, double>> seen;
  std::vector<std::pair<double, double>> distinct;
  for (const uint32_t row : rows) {
    if (std::isfinite(x[row]) && std::isfinite(y[row]) && seen.emplace(x[row], y[row]).second) {
      distinct.emplace_back(x[row], y[row]);
    }
  }
  json::array points;
  for (size_t i = 0; i < distinct.size();
       i += i < max_closest ? 1 : distinct.size() / max_points + 1) {
    points.push_back(json::array{distinct[i].first, distinct[i].second});
  }
  return {{"kind", "scatter"},
          {"x", print(comparison->operands[1])},
          {"y", print(comparison->operands[0])},
          {"relation", entry_for(operators, comparison->op)->text},
          {"points", std::move(points)}};
}

/// How far each row is from breaking the nearest inequality. Empty if there is none.
std::vector<double> margins_of(std::span<const Expr> comparisons, const Block& block) {
  std::vector<double> margins;
  for (const Expr& each : comparisons) {
    if (each->op != Op::equal) {
      const std::vector<double> a = numbers_of(each->operands[0], block);
      const std::vector<double> b = numbers_of(each->operands[1], block);
      margins.resize(a.size(), HUGE_VAL);
      for (size_t row = 0; row < a.size(); ++row) {
        margins[row] = std::fmin(margins[row], std::abs(a[row] - b[row]));
      }
    }
  }
  return margins;
}

/// The first few rows that differ in what the line names.
Rows first_distinct(const Expr& line, const Block& block, const Rows& rows) {
  std::vector<uint64_t> hashes(block.rows());
  for (const size_t column : columns_of(line)) {
    hash_column(block.columns[column], hashes);
  }
  Rows chosen;
  for (size_t i = 0; i < rows.size() && chosen.size() < max_closest; ++i) {
    if (std::ranges::none_of(chosen,
                             [&](uint32_t row) { return hashes[row] == hashes[rows[i]]; })) {
      chosen.push_back(rows[i]);
    }
  }
  return chosen;
}

json::object drawing_of(const Expr& claim, std::span<const Expr> comparisons,
                        const Samples& samples, const Rows& rows, size_t max_points) {
  json::array bounds;
  for (const Expr& each : comparisons) {
    if (!is_constant(each->operands[0]) && !is_constant(each->operands[1])) {
      return scatter(each, samples.block, rows, max_points);
    }
    const double bound = numbers_of(each->operands[1], samples.block)[0];
    if (are_same(each->operands[0], comparisons[0]->operands[0]) ||
        each->operands[0]->op == Op::max || each->operands[0]->op == Op::min) {
      if (std::isfinite(bound)) {
        bounds.push_back(json::array{entry_for(operators, each->op)->text, bound});
      }
    }
  }
  Expr term = comparisons.empty() ? nullptr : comparisons[0]->operands[0];
  for_each_variable(claim, [&](const Node& variable) {
    term = term != nullptr        ? term
           : variable.is_sequence ? make(Op::size, {make(variable)})
                                  : make(variable);
  });
  return term == nullptr ? json::object() : histogram(term, samples, rows, bounds);
}

/// A state is the function that was called last.
json::object diagram(const Expr& line, const Block& block) {
  std::set<std::pair<std::string, std::string>> steps;
  for (size_t row = 0; row < block.rows(); ++row) {
    const std::vector<std::string> before = earlier_calls(block, row);
    if (const std::string call = block.columns[0].text(row); !is_note(call, before)) {
      steps.emplace(before.empty() ? "(new)" : before[0], call);
    }
  }
  json::array edges;
  for (const auto& [from, to] : steps) {
    edges.push_back(json::array{from, to});
  }
  const std::vector<std::string> names = names_in(*line);
  return {{"kind", "diagram"},
          {"edges", std::move(edges)},
          {"named", json::array(names.begin(), names.end())}};
}

} // namespace

Plot plot_of(const Expr& line, const Samples& samples, size_t max_points) {
  const Expr claim = claim_of(line);
  const std::vector<Truth> truths = evaluate_condition(line, samples.block);
  const std::vector<Expr> comparisons = comparisons_in(claim);
  const std::vector<double> margins = margins_of(comparisons, samples.block);
  Rows rows;
  for (uint32_t row = 0; row < truths.size(); ++row) {
    if (truths[row] != Truth::unknown) {
      rows.push_back(row);
    }
  }
  std::ranges::stable_sort(rows, {}, [&](uint32_t row) {
    return std::tuple(truths[row], margins.empty() ? 0 : margins[row],
                      -static_cast<double>(samples.counts[row]));
  });
  const bool is_broken = !rows.empty() && truths[rows[0]] == Truth::violated;
  Rows closest = first_distinct(line, samples.block, rows);
  std::erase_if(closest, [&](uint32_t row) { return is_broken && truths[row] != Truth::violated; });
  json::object drawing = samples.point->kind == PointKind::order
                             ? diagram(line, samples.block)
                             : drawing_of(claim, comparisons, samples, rows, max_points);
  return {drawing.empty() ? json::value() : std::move(drawing), closest,
          is_broken         ? "broken"
          : margins.empty() ? "examples"
                            : "closest"};
}

} // namespace tacit::review
