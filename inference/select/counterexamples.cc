#include "inference/select/counterexamples.h"

#include "inference/evidence/packed_rows.h"
#include "spec/logic/evaluator.h"

#include <algorithm>
#include <array>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t changes = 5;

int64_t changed(int64_t value, size_t change, const Variable& variable) {
  if (variable.kind == Kind::real) {
    const auto real = std::bit_cast<double>(value);
    return real_bits(std::array{real + 1, real - 1, 0.0, 1e9, -1e9}.at(change));
  }
  const Wide step = std::array{1, -1, 0, 4099, -4099}.at(change);
  const auto [least, greatest] = range_of(variable);
  const Wide old = variable.is_signed ? Wide{value} : Wide{static_cast<uint64_t>(value)};
  return step == 0 ? 0 : static_cast<int64_t>(std::clamp(old + step, least, greatest));
}

void change_row(Column& column, size_t row, size_t change, const Variable& variable) {
  if (!variable.is_sequence()) {
    column.values[row] = column.presence[row] == Presence::present
                             ? changed(column.values[row], change, variable)
                             : 0;
    return;
  }
  const std::span<const int64_t> old = column.sequence(row);
  std::vector<int64_t> elements(old.begin(), old.end());
  if (change == 2 && column.presence[row] != Presence::missing) {
    elements.push_back(elements.empty() ? 1 : elements.back());
    column.values[row] += 1;
  } else if (!elements.empty()) {
    int64_t& element = change < 2 ? elements.front() : elements.back();
    element = changed(element, change, variable);
  }
  column.starts[row] = column.elements.size();
  column.elements.insert(column.elements.end(), elements.begin(), elements.end());
}

bool are_alike(const Column& a, const Column& b) {
  bool alike =
      a.values == b.values && a.presence == b.presence && a.starts.size() == b.starts.size();
  for (size_t row = 0; alike && row < a.starts.size(); ++row) {
    alike = std::ranges::equal(a.sequence(row), b.sequence(row));
  }
  return alike;
}

} // namespace

// Each row comes once for each change and each choice of what else changes with the column.
enum class Changed : uint8_t { alone, with_same_variable, with_equals };
constexpr std::array choices{Changed::alone, Changed::with_same_variable, Changed::with_equals};

Counterexamples::Counterexamples(const Point& point, std::span<const std::string> rows)
    : point_(point) {
  RowUnpacker unpacker(point);
  for (const std::string& row : rows) {
    for (size_t copy = 0; copy < changes * choices.size(); ++copy) {
      unpacker.add(row);
    }
  }
  copies_ = unpacker.take();
}

Counterexamples::Mutants& Counterexamples::mutants_of(size_t column) {
  const auto [entry, is_new] = mutants_.try_emplace(column);
  Mutants& mutants = entry->second;
  const Variable& variable = point_.variables[column];
  for (size_t other = 0; is_new && other < point_.variables.size(); ++other) {
    if (point_.variables[other].kind != variable.kind ||
        !are_alike(copies_.columns[other], copies_.columns[column])) {
      continue;
    }
    const bool is_same_variable = point_.variables[other].path == variable.path;
    mutants.columns.push_back(other);
    Column& copy = mutants.changed.emplace_back(copies_.columns[other]);
    for (size_t row = 0; row < copies_.rows(); ++row) {
      const Changed choice = choices.at(row / changes % choices.size());
      if (other == column || choice == Changed::with_equals ||
          (is_same_variable && choice == Changed::with_same_variable)) {
        change_row(copy, row, row % changes, variable);
      }
    }
  }
  return mutants;
}

const RowSet& Counterexamples::broken_in(Mutants& mutants, const Expr& line) {
  const auto [entry, is_new] = mutants.broken.try_emplace(line);
  if (is_new) {
    const auto exchange = [&] {
      for (size_t i = 0; i < mutants.columns.size(); ++i) {
        std::swap(copies_.columns[mutants.columns[i]], mutants.changed[i]);
      }
    };
    bool is_affected = false;
    for_each_variable(line, [&](const Node& each) {
      is_affected = is_affected || std::ranges::binary_search(mutants.columns, each.column);
    });
    exchange();
    const std::vector<Truth> truths =
        is_affected ? evaluate_condition(line, copies_) : std::vector<Truth>(copies_.rows());
    exchange();
    entry->second = {truths.size(), [&](size_t row) { return truths[row] == Truth::violated; }};
  }
  return entry->second;
}

bool Counterexamples::refute(std::span<const Expr> premises, const Expr& goal) {
  return std::ranges::any_of(columns_of(claim_of(goal)), [&](size_t column) {
    Mutants& mutants = mutants_of(column);
    RowSet rows = broken_in(mutants, goal);
    for (size_t i = 0; i < premises.size() && rows.count() > 0; ++i) {
      rows = rows.without(broken_in(mutants, premises[i]));
    }
    return rows.count() > 0;
  });
}

} // namespace tacit::inference
