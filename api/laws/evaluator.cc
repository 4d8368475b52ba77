#include "api/laws/evaluator.h"

#include <cstring>
#include <ranges>

#include <cassert>

namespace tacit::api {
namespace {

using DatumKind = Datum::Kind;

constexpr size_t calls_per_process = 600;

const Note* find_note(std::span<const Note> notes, std::initializer_list<abi::Note> kinds) {
  const auto found = std::ranges::find_first_of(notes, kinds, {}, &Note::kind);
  return found == notes.end() ? nullptr : &*found;
}

/// The first call that gave the object which that one gave.
Datum identity_of(CallIndex call, const Outcome& outcome) {
  if (outcome.calls[call].status != Status::made) {
    return {DatumKind::missing};
  }
  const std::vector<Note> notes = notes_of(outcome.calls[call]);
  const abi::Note last = notes.empty() ? abi::Note::number : notes.back().kind;
  if (last == abi::Note::object && notes.back().number() < call) {
    return identity_of(static_cast<CallIndex>(notes.back().number()), outcome);
  }
  return last == abi::Note::null ? Datum{DatumKind::null}
                                 : Datum{DatumKind::object, static_cast<long double>(call)};
}

Datum number_in_bytes(std::string_view bytes, const Value& type) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return number_of(number_from_memory(word, type), type);
}

/// What a call has written to its parameter `output`.
Datum written_by(const Operation& operation, const Call& call, size_t output,
                 std::span<const Note> notes) {
  std::vector<std::string_view> written(call.arguments.size());
  auto note = notes.begin();
  for (size_t i = 0; i < written.size(); ++i) {
    if (is_output_array(operation.parameters[i], call.arguments[i])) {
      note = std::ranges::find(note, notes.end(), abi::Note::output, &Note::kind);
      written[i] = note == notes.end() ? "" : (note++)->bytes;
    }
  }
  const Value& buffer = operation.parameters[output];
  if (!buffer.is_text) {
    return number_in_bytes(written[output], buffer);
  }
  auto size = static_cast<long double>(written[output].find_last_not_of('\0') + 1);
  const Extent extent = extent_of(operation, output);
  if (extent == Extent::cell) {
    size = number_in_bytes(written[output + 1], operation.parameters[output + 1]).number;
  } else if (extent == Extent::result && !notes.empty() && notes[0].number() != 0) {
    size = number_of(notes[0].number(), operation.result).number;
  }
  const bool may_be_cut = buffer.count == 0 && size >= output_room - 1;
  return size < 0 ? Datum{DatumKind::failed}
         : may_be_cut || size > static_cast<long double>(written[output].size())
             ? Datum{DatumKind::missing}
             : Datum{DatumKind::text, 0,
                     std::string(written[output].substr(0, static_cast<size_t>(size)))};
}

Datum result_in(std::span<const Note> notes, const Typed& type) {
  using enum abi::Note;
  const Note* note = type.sort == Sort::text ? find_note(notes, {text, null})
                                             : find_note(notes, {number, real, null});
  if (note == nullptr || note->kind == null) {
    return {note == nullptr ? DatumKind::missing : DatumKind::null};
  }
  return note->kind == text ? Datum{DatumKind::text, 0, std::string(note->bytes)}
                            : number_of(note->number(), *type.value);
}

/// Nothing if the parameter cannot hold it.
std::optional<Argument> literal_argument(const Datum& datum, const Value& parameter) {
  if (datum.kind == DatumKind::text) {
    const bool is_cut = parameter.kind == Kind::array && parameter.length < 0 &&
                        parameter.count == 0 && datum.bytes.find('\0') != std::string::npos;
    const bool has_wrong_size =
        parameter.count != 0 && datum.bytes.size() != size_t{parameter.count} * parameter.bytes;
    return is_cut || has_wrong_size ? std::nullopt : std::optional(Argument{.bytes = datum.bytes});
  }
  const std::optional<int64_t> bits =
      datum.kind == DatumKind::number ? bits_for(datum.number, parameter) : std::nullopt;
  const bool is_no_item = parameter.kind == Kind::token && bits >= item_count;
  return bits && !is_no_item ? std::optional(Argument{*bits}) : std::nullopt;
}

/// Gives a blank parameter its room, or the length of its array.
void fill_blank(const Operation& operation, size_t index, Call& call) {
  const Value& parameter = operation.parameters[index];
  Argument& argument = call.arguments[index];
  if (const std::optional<size_t> array = array_measured_by(operation, index)) {
    argument.number = static_cast<int64_t>(call.arguments[*array].bytes.size() /
                                           std::max(operation.parameters[*array].bytes, 1U));
  } else if (parameter.kind == Kind::array && is_input(parameter)) {
    const uint64_t start = is_size_cell(operation, index) ? output_room : 0;
    argument.bytes = parameter.is_text
                         ? std::string(room_for(parameter), '\0')
                         : std::string(reinterpret_cast<const char*>(&start), parameter.bytes);
  }
}

} // namespace

/// How far the evaluation of one case has come.
class Evaluator::Progress {
public:
  Progress(const Evaluator& evaluator, const Plan& plan, const Case& each, Evaluation& result)
      : evaluator_(evaluator), library_(evaluator.library_), plan_(plan), case_(each),
        result_(result), values_(result.values), calls_(plan.nodes.size()) {
    values_.resize(plan.nodes.size());
  }

  /// Appends the state, and the calls up to the first that needs a result which is still pending.
  void lay_out(Sequence& sequence) {
    for (size_t side = 0; side < (plan_.has_two_sides ? 2 : 1); ++side) {
      const auto start = starts_.at(side) = static_cast<CallIndex>(sequence.size());
      for (const Call& call : case_.state) {
        for (Argument& each : sequence.emplace_back(call).arguments) {
          each.object += each.object == no_call ? 0 : start;
          each.carried += each.carried == no_call ? 0 : start;
        }
      }
      // The interpreter would run two adjacent loops as one.
      if (start > 0 && start < sequence.size() && sequence[start].iterations != 0 &&
          sequence[start].iterations == sequence[start - 1].iterations) {
        is_lost_ = true;
      }
    }
    std::ranges::fill(calls_, no_call);
    is_laid_out_ =
        std::ranges::all_of(plan_.order, [&](NodeId id) { return lay_out(id, sequence); });
    end_ = sequence.size();
  }

  void read(const Sequence& sequence, const Outcome& outcome) {
    for (const NodeId id : plan_.order) {
      const Node& node = plan_.nodes[id];
      if (node.kind == Node::Kind::variable && calls_[id] != no_call) {
        const Datum object = identity_of(calls_[id], outcome);
        values_[id] = object.kind == DatumKind::object ? object : Datum{DatumKind::missing};
      } else if (calls_[id] != no_call) {
        values_[id] = value_of_call(id, sequence, outcome);
      } else if (node.kind > Node::Kind::call) {
        values_[id] = value_of_operator(node);
      }
    }
    is_lost_ = is_lost_ || has_aliases(outcome) || may_be_spoiled(outcome);
    is_complete_ = is_laid_out_;
    is_lost_ ? give_up() : void();
  }

  void give_up() {
    values_.clear();
    is_complete_ = true;
  }

  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Whether that call of the last sequence is one of this case, or of an earlier one.
  [[nodiscard]] bool reaches(size_t call) const { return call < end_; }

private:
  /// Two variables are two objects.
  [[nodiscard]] bool has_aliases(const Outcome& outcome) const {
    std::set<long double> seen;
    return std::ranges::any_of(case_.values, [&](const Argument& each) {
      return each.object != no_call &&
             !seen.insert(identity_of(starts_[0] + each.object, outcome).number).second;
    });
  }

  /// Misuse can spoil an object without a trace, and so break any law. A loop that was cut short
  /// has done what no test could repeat.
  [[nodiscard]] bool may_be_spoiled(const Outcome& outcome) const {
    for (size_t i = 0; i < case_.state.size(); ++i) {
      const CallOutcome& made = outcome.calls[starts_[0] + i];
      const bool is_cut_short = case_.state[i].iterations != 0 && made.status != Status::made;
      if (is_cut_short || !library_.usage.is_vouched_for(case_.state[i], made)) {
        return true;
      }
    }
    return false;
  }

  bool lay_out(NodeId id, Sequence& sequence) {
    const Node& node = plan_.nodes[id];
    switch (node.kind) {
    case Node::Kind::variable: {
      const Argument& value = case_.values[node.index];
      calls_[id] = value.object == no_call ? no_call : starts_.at(node.side) + value.object;
      values_[id] = node.type.sort == Sort::object ? values_[id]
                    : node.type.sort == Sort::text ? Datum{DatumKind::text, 0, value.bytes}
                                                   : number_of(value.number, *node.type.value);
      return true;
    }
    case Node::Kind::call:
      return lay_out_call(id, sequence);
    default:
      values_[id] = node.kind > Node::Kind::call ? value_of_operator(node) : node.constant;
      return true;
    }
  }

  /// Sets the argument, or says why the call cannot be made.
  [[nodiscard]] std::optional<DatumKind> give(NodeId id, const Value& parameter,
                                              Argument& argument) const {
    const Node& node = plan_.nodes[id];
    const Datum& value = values_[id];
    if (node.kind == Node::Kind::blank || node.type.sort == Sort::null) {
      argument.is_null = node.type.sort == Sort::null;
      return std::nullopt;
    }
    if (node.type.sort == Sort::object && calls_[id] != no_call) {
      argument.object = calls_[id];
      return std::nullopt;
    }
    if (value.kind <= DatumKind::null) {
      return std::min(value.kind, DatumKind::failed);
    }
    const std::optional<Argument> literal = literal_argument(value, parameter);
    argument = literal.value_or(argument);
    return literal ? std::nullopt : std::optional(DatumKind::missing);
  }

  bool lay_out_call(NodeId id, Sequence& sequence) {
    const Node& node = plan_.nodes[id];
    const Operation& operation = library_.interface.operations[node.index];
    Call call{node.index, std::vector<Argument>(node.operands.size())};
    for (size_t i = 0; i < node.operands.size(); ++i) {
      if (const auto obstacle =
              give(node.operands[i], operation.parameters[i], call.arguments[i])) {
        values_[id] = {*obstacle};
        return *obstacle != DatumKind::pending;
      }
    }
    for (const bool are_lengths : {false, true}) {
      for (size_t i = 0; i < node.operands.size(); ++i) {
        if (plan_.nodes[node.operands[i]].kind != Node::Kind::blank ||
            array_measured_by(operation, i).has_value() != are_lengths) {
          continue;
        }
        fill_blank(operation, i, call);
        if (is_output_stream(operation.parameters[i])) {
          call.arguments[i].object = static_cast<CallIndex>(sequence.size());
          sequence.push_back({evaluator_.new_stream_});
        }
      }
    }
    if (!stays_within_arrays(operation, call)) {
      values_[id] = {DatumKind::missing};
      return true;
    }
    calls_[id] = static_cast<CallIndex>(sequence.size());
    const CallIndex stream = node.output ? call.arguments[*node.output].object : no_call;
    sequence.push_back(std::move(call));
    if (stream != no_call) {
      sequence.push_back({evaluator_.text_of_stream_, {{.object = stream}}});
    }
    return true;
  }

  static bool stays_within_arrays(const Operation& operation, const Call& call) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Value& array = operation.parameters[i];
      const int64_t length = array.length < 0 ? 0 : call.arguments[array.length].number;
      const size_t most = call.arguments[i].bytes.size() / std::max(array.bytes, 1U);
      if (array.length >= 0 && (length < 0 || std::cmp_greater(length, most) ||
                                !bits_for(length, operation.parameters[array.length]))) {
        return false;
      }
    }
    return true;
  }

  Datum value_of_call(NodeId id, const Sequence& sequence, const Outcome& outcome) {
    const Node& node = plan_.nodes[id];
    const CallIndex index = calls_[id];
    const CallOutcome& made = outcome.calls[index];
    if (made.status != Status::made) {
      const bool lacks_a_result = std::ranges::any_of(node.operands, [&](NodeId each) {
        return plan_.nodes[each].kind == Node::Kind::call &&
               (values_[each].kind == DatumKind::null || values_[each].kind == DatumKind::failed);
      });
      return {made.status == Status::threw || lacks_a_result ? DatumKind::failed
                                                             : DatumKind::missing};
    }
    if (library_.usage.may_add_twice(sequence[index], made)) {
      return {DatumKind::missing};
    }
    result_.has_written = result_.has_written || made.has_written;
    result_.has_new_block = result_.has_new_block || made.is_new_block;
    const Operation& operation = library_.operation_of(sequence[index]);
    if (node.output && is_output_stream(operation.parameters[*node.output])) {
      return result_in(notes_of(outcome.calls[index + 1]), node.type);
    }
    if (node.output) {
      return written_by(operation, sequence[index], *node.output, notes_of(made));
    }
    return node.type.sort == Sort::object    ? identity_of(index, outcome)
           : node.type.sort == Sort::nothing ? Datum::of(0)
                                             : result_in(notes_of(made), node.type);
  }

  [[nodiscard]] Datum value_of_operator(const Node& node) const {
    const Datum& first = values_[node.operands[0]];
    if (node.kind == Node::Kind::binary) {
      return apply_operator(node.text, first, values_[node.operands[1]]);
    }
    if (!first.is_known()) {
      return first;
    }
    if (node.kind == Node::Kind::unary) {
      return Datum::of(node.text == "-" ? -first.number : first.is_true() ? 0 : 1);
    }
    const Value* array = plan_.nodes[node.operands[0]].type.value;
    const size_t count =
        first.bytes.size() / (array != nullptr && array->kind == Kind::array ? array->bytes : 1);
    return first.kind == DatumKind::null ? Datum{DatumKind::failed} : Datum::of(count);
  }

  const Evaluator& evaluator_;
  const Library& library_;
  const Plan& plan_;
  const Case& case_;
  Evaluation& result_;
  std::vector<Datum>& values_;
  std::vector<CallIndex> calls_;      ///< by node, in the last sequence
  std::array<CallIndex, 2> starts_{}; ///< of the state, for each side
  size_t end_ = 0;
  bool is_laid_out_ = false;
  bool is_complete_ = false;
  bool is_lost_ = false;
};

Evaluator::Evaluator(const Library& library, Runner& runner)
    : library_(library), runner_(runner), records_(library.interface.operations.size()) {
  for (uint32_t i = 0; const Operation& each : library.interface.operations) {
    new_stream_ = each.callee == "std::ostringstream" ? i : new_stream_;
    text_of_stream_ = each.callee == "str" && each.header.empty() &&
                              each.parameters[0].type == "std::ostringstream"
                          ? i
                          : text_of_stream_;
    ++i;
  }
}

void Evaluator::note_calls(const Sequence& sequence, const Outcome& outcome) {
  constexpr uint64_t crashes_per_hang = 8;
  for (const Call& call : sequence | std::views::take(outcome.calls.size() + 1)) {
    ++records_[call.operation].calls;
  }
  if (outcome.calls.size() < sequence.size()) {
    records_[sequence[outcome.calls.size()].operation].waste +=
        outcome.is_too_costly ? crashes_per_hang : 1;
  }
}

double Evaluator::risk_of(uint32_t operation) const {
  // A crash takes about as long as this many cases that end well.
  constexpr double cases_per_crash = 10;
  constexpr double prior_calls = 100;
  const Record& record = records_[operation];
  const double cost = cases_per_crash * static_cast<double>(record.waste);
  return cost / (cost + static_cast<double>(record.calls) + prior_calls);
}

bool Evaluator::advance(std::span<Progress> batch, Trial trial) {
  // Misuse often loops for ever, so the time is only what these calls should need.
  constexpr size_t least_milliseconds = 12;
  constexpr size_t calls_per_millisecond = 25;
  Sequence sequence;
  std::vector<Progress*> active;
  for (Progress& each : batch) {
    if (!each.is_complete()) {
      active.push_back(&each);
      each.lay_out(sequence);
    }
  }
  if (active.empty()) {
    return false;
  }
  trial.limit =
      std::chrono::milliseconds((least_milliseconds + sequence.size() / calls_per_millisecond) *
                                (trial.watches_writes ? 4 : 1));
  const Outcome outcome = runner_.run(sequence, trial);
  note_calls(sequence, outcome);
  const auto culprit = std::ranges::find_if(active, [&](const Progress* each) {
    return active.size() == 1 || each->reaches(outcome.calls.size());
  });
  if (outcome.ended_well()) {
    std::ranges::for_each(active, [&](Progress* each) { each->read(sequence, outcome); });
  } else if (culprit != active.end()) {
    std::for_each(active.begin(), culprit, [&](Progress* each) { each->read(sequence, outcome); });
    (*culprit)->give_up();
  } else { // a fault in the heap shows only at the end
    for (const std::span half : {batch.first(batch.size() / 2), batch.subspan(batch.size() / 2)}) {
      while (advance(half, trial)) {
      }
    }
  }
  return true;
}

std::vector<Evaluation> Evaluator::evaluate(const Plan& plan, std::span<const Case> cases,
                                            Trial trial) {
  // To watch for writes costs the size of the heap, at each call.
  const size_t most_calls = calls_per_process / (trial.watches_writes ? 10 : 1);
  const size_t own_calls = std::ranges::count(plan.nodes, Node::Kind::call, &Node::kind);
  std::vector<Evaluation> results(cases.size());
  for (size_t next = 0; next < cases.size();) {
    std::vector<Progress> batch;
    for (size_t calls = 0; next < cases.size() && calls < most_calls; ++next) {
      assert(cases[next].values.size() >= plan.variables.size() && "each variable has a value");
      calls += cases[next].state.size() * (plan.has_two_sides ? 2 : 1) + own_calls + 1;
      batch.emplace_back(*this, plan, cases[next], results[next]);
    }
    while (advance(batch, trial)) {
    }
  }
  return results;
}

Sequence Evaluator::calls_of(const Plan& plan, const Case& each, Evaluation evaluation) const {
  Sequence sequence;
  Progress(*this, plan, each, evaluation).lay_out(sequence);
  return sequence;
}

Verdict verdict_of(const Plan& plan, const Evaluation& evaluation) {
  using Role = spec::LawPart::Role;
  if (evaluation.values.empty()) {
    return Verdict::untested;
  }
  assert(!plan.parts.empty() && "a plan ends with its claim");
  assert(evaluation.values.size() == plan.nodes.size() &&
         "an evaluation has a value for each node");
  for (const Plan::Part& part : plan.parts) {
    const Datum& value = evaluation.values[part.node];
    if ((part.role == Role::step && !value.is_known()) ||
        (part.role == Role::premise && !value.is_true())) {
      return Verdict::untested;
    }
  }
  const Datum& claim = evaluation.values[plan.parts.back().node];
  return claim.kind < DatumKind::failed ? Verdict::untested
         : claim.is_true()              ? Verdict::held
                                        : Verdict::broken;
}

} // namespace tacit::api
