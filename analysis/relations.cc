#include "analysis/relations.h"

#include "base/text.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

namespace tacit::analysis {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t first_blocks = 4;
constexpr size_t block_interval = 128;
constexpr size_t max_parameters = 4;
constexpr size_t max_calls = 256;
constexpr size_t least_pairs = 3;

using Hashes = std::vector<uint64_t>;

bool is_number(const Variable& variable) {
  return !variable.is_sequence() && (variable.kind == Kind::integer || variable.kind == Kind::real);
}

} // namespace

/// The calls in one block.
class Relations::Pairing {
public:
  Pairing(Function& function, const Block& block, bool with_examples, bool with_spares)
      : function_(function), point_(*function.point), block_(block), with_examples_(with_examples) {
    find_roles(with_spares);
  }

  [[nodiscard]] bool has_roles() const { return subject_ && !outputs_.empty(); }

  void run() {
    if (!has_roles() || block_.rows() == 0) {
      return;
    }
    inputs_.resize(block_.rows());
    for (const size_t column : input_columns_) {
      add_to(inputs_, column, 1);
    }
    results_.resize(block_.rows());
    std::ranges::for_each(outputs_, [&](size_t column) { add_to(results_, column, 1); });
    for (uint32_t row = 0; row < block_.rows(); ++row) {
      by_inputs_.try_emplace(inputs_[row], row);
    }
    varies_ = std::ranges::count(results_, results_[0]) < std::ssize(results_);

    match(call_form(CallForm::deterministic, {}), [&](size_t row) { return inputs_[row]; });
    for (const size_t a : parameters_) {
      find_monotony(a);
      for (const size_t b : parameters_) {
        if (a < b && point_.variables[a].kind == point_.variables[b].kind &&
            point_.variables[a].shape == point_.variables[b].shape) {
          match(call_form(CallForm::symmetric, {name_of(a), name_of(b)}),
                [&](size_t row) { return replaced(replaced(inputs_[row], row, a, b), row, b, a); });
        }
      }
    }
    for (const size_t output : outputs_) {
      if (point_.variables[output].kind == point_.variables[*subject_].kind &&
          point_.variables[output].shape == point_.variables[*subject_].shape) {
        match(
            call_form(CallForm::idempotent, {name_of(*subject_)}),
            [&](size_t row) { return replaced(inputs_[row], row, *subject_, output); }, output);
        break;
      }
    }
    keep_calls();
  }

private:
  void find_roles(bool with_spares) {
    std::optional<size_t> filled;
    for (size_t column = 0; column < point_.variables.size(); ++column) {
      const Variable& variable = point_.variables[column];
      if (variable.is_spare && !with_spares) {
        continue;
      }
      const bool is_input = variable.original || variable.by_value;
      const bool is_direct = !variable.hidden && variable.kind != Kind::pointer &&
                             variable.width != 0 && !variable.path.has_fields() &&
                             !is_one_element(variable, point_);
      if (is_input && !variable.hidden) {
        input_columns_.push_back(column);
      }
      if (is_direct && is_input && variable.origin == Origin::parameter &&
          parameters_.size() < max_parameters) {
        parameters_.push_back(column);
      } else if (is_direct && variable.origin == Origin::result && outputs_.empty()) {
        outputs_.push_back(column);
      } else if (is_direct && variable.origin == Origin::parameter && !is_input &&
                 variable.is_sequence() && !variable.read_only && !filled) {
        filled = column;
      }
    }
    // What a buffer held before it was filled is no input, unless the function works in place.
    const std::optional<size_t> before =
        filled ? point_.find(point_.variables[*filled].path, true) : std::nullopt;
    if (before && !parameters_.empty() && parameters_[0] != *before) {
      std::erase(parameters_, *before);
      std::erase(input_columns_, *before);
    }
    if (filled) {
      outputs_.push_back(*filled);
    }
    subject_ = parameters_.empty() ? std::nullopt : std::optional(parameters_[0]);
  }

  [[nodiscard]] std::string name_of(size_t column) const {
    return point_.variables[column].path.container().text();
  }

  const Hashes& hashes_of(size_t column) {
    Hashes& hashes = hashes_[column];
    if (hashes.empty()) {
      hashes.resize(block_.rows());
      if (point_.variables[column].kind != Kind::pointer) {
        hash_column(block_.columns[column], hashes);
      } else if (!point_.variables[column].is_sequence()) {
        std::ranges::transform(block_.columns[column].values, hashes.begin(),
                               [](int64_t address) { return address == 0 ? 0 : 1; });
      }
    }
    return hashes;
  }

  // The hash of several columns is a sum, so that one can be taken out or replaced.
  static uint64_t weight_of(size_t column) { return mix_hash(1, column) | 1U; }

  void add_to(Hashes& sums, size_t column, uint64_t times) {
    std::ranges::transform(sums, hashes_of(column), sums.begin(),
                           [factor = times * weight_of(column)](uint64_t sum, uint64_t hash) {
                             return sum + factor * hash;
                           });
  }

  uint64_t replaced(uint64_t sum, size_t row, size_t column, size_t by) {
    return sum + weight_of(column) * (hashes_of(by)[row] - hashes_of(column)[row]);
  }

  [[nodiscard]] std::string text_of(size_t row) const {
    const auto values = [&](const std::vector<size_t>& columns) {
      std::vector<std::string> texts(columns.size());
      std::ranges::transform(columns, texts.begin(), [&](size_t each) {
        return print_value(point_.variables[each], block_.columns[each], row);
      });
      return join(texts, ", ");
    };
    return with_examples_ ? fmt::format("{}({}) gave {}", function_name(point_.owner),
                                        values(parameters_), values(outputs_))
                          : "?";
  }

  void count(Outcome& outcome, size_t a, size_t b, bool holds, bool is_evidence) {
    outcome.pairs += holds && is_evidence ? 1 : 0;
    if (!holds && outcome.failure.empty()) {
      outcome.failure =
          with_examples_ ? text_of(std::min(a, b)) + ", and " + text_of(std::max(a, b)) : "?";
      outcome.event = block_.events[std::max(a, b)];
    }
  }

  /// The call whose inputs `wanted` gives must have the same result, or the same in one column.
  template <typename Wanted>
  void match(const Expr& form, Wanted wanted, std::optional<size_t> column = std::nullopt) {
    Outcome& outcome = function_.outcomes[print(form)];
    const Hashes& results = column ? hashes_of(*column) : results_;
    for (size_t row = 0; row < block_.rows() && outcome.failure.empty(); ++row) {
      const uint64_t inputs = wanted(row);
      const auto other = by_inputs_.find(inputs);
      if (other != by_inputs_.end() && other->second != row &&
          (inputs != inputs_[row] || form->operands.empty())) {
        count(outcome, row, other->second, results[row] == results[other->second], varies_);
      }
    }
  }

  [[nodiscard]] long double number(size_t column, size_t row) const {
    const int64_t bits = block_.columns[column].values[row];
    const Variable& variable = point_.variables[column];
    return block_.columns[column].presence[row] != Presence::present ? NAN
           : variable.kind == Kind::real                             ? std::bit_cast<double>(bits)
           : variable.is_signed ? static_cast<long double>(bits)
                                : static_cast<long double>(static_cast<uint64_t>(bits));
  }

  void find_monotony(size_t parameter) {
    const size_t result = outputs_[0];
    if (!is_number(point_.variables[parameter]) || !is_number(point_.variables[result])) {
      return;
    }
    Outcome& rising =
        function_.outcomes[print(call_form(CallForm::increasing, {name_of(parameter)}))];
    Outcome& falling =
        function_.outcomes[print(call_form(CallForm::decreasing, {name_of(parameter)}))];
    if (!rising.failure.empty() && !falling.failure.empty()) {
      return;
    }
    Hashes others = inputs_;
    add_to(others, parameter, UINT64_MAX);
    std::vector<std::tuple<uint64_t, long double, size_t>> rows;
    for (size_t row = 0; row < block_.rows(); ++row) {
      if (!std::isnan(number(parameter, row)) && !std::isnan(number(result, row))) {
        rows.emplace_back(others[row], number(parameter, row), row);
      }
    }
    std::ranges::sort(rows);
    for (size_t i = 1; i < rows.size(); ++i) {
      const auto& [rest, value, row] = rows[i];
      if (const auto& [last_rest, last_value, last] = rows[i - 1];
          rest == last_rest && value != last_value) {
        const long double step = number(result, row) - number(result, last);
        count(rising, last, row, !(step < 0), step > 0);
        count(falling, last, row, !(step > 0), step < 0);
      }
    }
  }

  void keep_calls() {
    constexpr int64_t small = 255;
    const Column& input = block_.columns[*subject_];
    for (size_t row = 0; row < block_.rows() && function_.calls.size() < max_calls; ++row) {
      if (input.presence[row] == Presence::present) {
        const bool is_distinctive = input.starts.empty()
                                        ? input.values[row] > small || input.values[row] < -small
                                        : input.values[row] >= 3;
        function_.calls.push_back(
            {hashes_of(*subject_)[row],
             {hashes_of(outputs_.front())[row], hashes_of(outputs_.back())[row]},
             is_distinctive,
             block_.events[row],
             text_of(row)});
      }
    }
  }

  Function& function_;
  const Point& point_;
  const Block& block_;
  bool with_examples_;
  std::vector<size_t> input_columns_;
  std::vector<size_t> parameters_;
  std::vector<size_t> outputs_; ///< the result, a buffer that it fills, or both
  std::optional<size_t> subject_;
  std::map<size_t, Hashes> hashes_;
  Hashes inputs_;
  Hashes results_;
  boost::unordered_flat_map<uint64_t, uint32_t> by_inputs_;
  bool varies_ = false;
};

size_t Relations::calls_wanted(const Point& exit) const {
  Function function{.point = {PointPtr(), &exit}};
  return Pairing(function, Block(), false, with_spares_).has_roles() ? first_blocks * max_block_rows
                                                                     : 0;
}

void Relations::add(const PointPtr& point, const Block& block) {
  if (point->kind != PointKind::exit || !knows_constants(*point)) {
    return;
  }
  std::unique_lock lock(mutex_);
  Function& function = functions_[point->identity];
  lock.unlock();
  function.point = point;
  if (const size_t number = function.blocks++;
      number < first_blocks || number % block_interval == 0) {
    Pairing(function, block, with_examples_, with_spares_).run();
  }
}

// A call is paired with one of another function in its file that gave its input: the call just
// before it, or any earlier one if that input is distinctive.
void Relations::find_inverses() {
  constexpr size_t max_givers = 4;
  using Giver = std::pair<const Function*, const Call*>;
  std::vector<std::pair<Function*, const Call*>> calls;
  for (auto& [identity, function] : functions_) {
    for (const Call& call : function.calls) {
      calls.emplace_back(&function, &call);
    }
  }
  std::ranges::sort(calls, {}, [](const auto& each) {
    return std::pair(each.second->event.order, each.second->event.thread);
  });
  boost::unordered_flat_map<uint64_t, std::vector<Giver>> givers;
  for (const auto& [function, call] : calls) {
    for (const auto& [other, given] : givers[call->input]) {
      const bool is_next =
          call->event.thread == given->event.thread && call->event.order == given->event.order + 2;
      if (other != function && other->point->file == function->point->file &&
          given->input != call->input && (is_next || call->is_distinctive)) {
        Outcome& outcome = function->outcomes[print(
            call_form(CallForm::inverse, {std::string(function_name(other->point->owner))}))];
        if (std::ranges::count(call->outputs, given->input) > 0) {
          ++outcome.pairs;
        } else if (outcome.failure.empty()) {
          outcome = {0, with_examples_ ? given->text + ", and " + call->text : "?", call->event};
        }
      }
    }
    for (const uint64_t output : call->outputs) {
      std::vector<Giver>& latest = givers[output];
      std::erase_if(latest, [own = function](const Giver& each) { return each.first == own; });
      latest.emplace(latest.begin(), function, call);
      latest.resize(std::min(latest.size(), max_givers));
    }
  }
}

void Relations::finish(RunConsumer& consumer) {
  find_inverses();
  for (const auto& [identity, function] : functions_) {
    Block block{.columns = std::vector<Column>(2)};
    for (const auto& [relation, outcome] : function.outcomes) {
      if (outcome.pairs >= least_pairs || !outcome.failure.empty()) {
        block.columns[0].add_text(relation);
        block.columns[1].add_text(outcome.failure);
        block.events.push_back(outcome.event);
      }
    }
    if (const Point& exit = *function.point; block.rows() > 0) {
      consumer.add(share({.kind = PointKind::relation,
                          .owner = exit.owner,
                          .file = exit.file,
                          .file_local = exit.file_local,
                          .line = exit.line,
                          .variables = variables_across_calls(PointKind::relation),
                          .footprint = {exit.footprint.is_known}}),
                   block);
    }
  }
}

} // namespace tacit::analysis
