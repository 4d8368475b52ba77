// A line is a fact about the code only if the code could have made it true. Each rule here
// recognises one way in which a line that held describes the tests instead. The rules go by what
// the code does with a value, and by what the runs show of it, never by its name.
#include "inference/search/exclusions.h"

#include "base/text.h"
#include "inference/search/constants.h"
#include "inference/search/protocols.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

template <typename Test>
bool names_any(const LineFacts& line, const Test& test) {
  return std::ranges::any_of(line.columns, test) ||
         (line.is_conditional() && std::ranges::any_of(columns_of(line.candidate.premise), test));
}

bool is_of_the_environment(const LineFacts& line) {
  // The code may say something of a path, as of any text.
  const bool is_from_code = line.candidate.is_in_code || line.candidate.reason != Reason::samples;
  return names_any(line, [&](size_t column) {
    return line.roles.is_command_line(column) || (!is_from_code && line.roles.is_a_path(column));
  });
}

/// What an output parameter holds before the call is garbage, and so is what a call leaves in it
/// when it stores nothing.
bool is_of_stale_contents(const LineFacts& line) {
  const auto is_stale = [&](size_t column) {
    const bool is_only_framed = line.topic == Topic::frame &&
                                std::ranges::binary_search(line.columns, column) &&
                                !line.point.variables[column].path.has(Path::Move::subscript);
    return !is_only_framed && line.roles.is_unread(column) && !line.is_output(column);
  };
  return names_any(line, is_stale);
}

/// Whether one is a field of a node, as `p->next->x` is of those of `p[->next].x`.
bool is_of_a_node_of(const Variable& field, const Variable& list) {
  const std::span<const Path::Step> steps = list.path.steps();
  const auto chain = std::ranges::find(steps, Path::Move::chain, &Path::Step::move);
  if (steps.end() - chain < 2 || field.original != list.original) {
    return false;
  }
  Path node = list.path.first_steps(static_cast<size_t>(chain - steps.begin()));
  for (; node.steps().size() < field.path.steps().size();
       node = node.then(Path::Move::arrow, chain->name)) {
    Path path = node.then(Path::Move::arrow, chain[1].name);
    std::for_each(chain + 2, steps.end(),
                  [&](const Path::Step& step) { path = path.then(step.move, step.name); });
    if (path == field.path) {
      return true;
    }
  }
  return false;
}

/// An element is in its array or its list, and equal subscripts give equal elements.
bool is_tautology(const LineFacts& line) {
  if (const std::vector<Expr>& sides = line.claim->operands;
      line.claim->op == Op::member && sides[0]->op == Op::variable &&
      sides[1]->op == Op::variable &&
      is_of_a_node_of(line.point.variables[sides[0]->column],
                      line.point.variables[sides[1]->column])) {
    return true;
  }
  const auto is_trivial_pair = [&](const Variable* element, const Variable* other) {
    const bool is_a_move = element->original && line.has_output && line.claim->op == Op::equal;
    return other != element && is_one_element(*element, line.point) &&
           covers(other->path, element->path) &&
           (other->original == element->original || (other->is_sequence() && !is_a_move));
  };
  return std::ranges::any_of(line.variables, [&](const Variable* element) {
    return std::ranges::any_of(line.variables, std::bind_front(is_trivial_pair, element));
  });
}

/// A return statement already shows its result and its condition. An argument that is returned has
/// the same fields under two names. Under `x == 0`, an `x` can be added to any sum.
bool repeats_the_obvious(const LineFacts& line) {
  const bool is_of_the_result = line.is_of_one_value() && line.subject().path.is(result_root);
  const Expr& premise = line.candidate.premise;
  const bool uses_a_fixed_value =
      premise != nullptr && premise->op == Op::equal && premise->operands[1]->op == Op::integer &&
      line.topic == Topic::equation && has_node(line.claim, [&](const Node& node) {
        return node.op == Op::variable && premise->operands[0]->op == Op::variable &&
               node.column == premise->operands[0]->column;
      });
  return uses_a_fixed_value ||
         (line.candidate.source == PremiseSource::site && (!line.has_output || is_of_the_result)) ||
         names_any(line, [&](size_t column) { return line.roles.is_alias(column); });
}

bool has_arithmetic_not_in_code(const LineFacts& line) {
  const auto has = [&](std::initializer_list<Op> ops) {
    return has_node(line.claim, [&](const Node& node) { return is_among(node.op, ops); });
  };
  const bool masks = has({Op::bit_and, Op::bit_or, Op::bit_xor, Op::shift_left, Op::shift_right});
  const bool scales = has({Op::multiply, Op::divide, Op::remainder});
  const bool adds = has({Op::add, Op::subtract, Op::sum, Op::sorted, Op::descending});
  const bool treats_as_numbers = masks || scales || adds || line.has_order();
  const bool has_categories = line.has_kind(Kind::enumeration) || line.has_kind(Kind::boolean) ||
                              (line.has_characters() && !masks);
  if (treats_as_numbers && has_categories) {
    return true;
  }
  if (!is_in_function(line.point.kind)) {
    // A heap's order is between elements whose indices are halves of each other.
    return masks || (has({Op::divide, Op::remainder}) && !has({Op::position}));
  }
  const bool has_fields = std::ranges::any_of(line.variables, [](const Variable* each) {
    return each->path.has_fields() || each->origin == Origin::member;
  });
  if (line.topic == Topic::arithmetic && has({Op::remainder})) {
    return has_fields || !line.all_are(in_steps) || line.claim->op == Op::not_equal ||
           (line.any_is(as_bits) && !line.has_output);
  }
  // A loop can multiply by adding, but hardly so the fields of an object.
  return (masks && !line.all_are(as_bits)) ||
         (scales && has_fields && !line.any_is(in_steps) && !line.has_kind(Kind::real));
}

/// Such as `count == max(items[].count)`, which only code that searches for that element makes
/// true.
bool orders_scalar_against_elements(const LineFacts& line) {
  const bool has_fields_of_elements = std::ranges::any_of(line.variables, [](const Variable* each) {
    return each->path.has_elements() && !each->path.ends_with(Path::Move::elements) &&
           !each->path.ends_with(Path::Move::chain);
  });
  const bool computes_a_scalar = std::ranges::any_of(line.columns, [&](size_t column) {
    return !line.point.variables[column].is_sequence() && line.is_output(column);
  });
  const bool is_shared_field = std::ranges::any_of(line.variables, [&](const Variable* each) {
    return !each->is_sequence() && each->path.has_fields() && (each->touches & read) != 0;
  });
  return has_fields_of_elements && line.has_order() && !has_op(line.claim, Op::size) &&
         (!computes_a_scalar || is_shared_field);
}

bool relates_unrelated_values(const LineFacts& line) {
  if (!line.relates_paths()) {
    return false;
  }
  const bool is_loose = is_among(line.topic, {Topic::order, Topic::bound});
  const bool are_comparable_here = std::ranges::all_of(line.variables, [&](const Variable* each) {
    return groups_meet(each->own_group, line.subject().own_group);
  });
  const bool has_length_of_a_list =
      line.has_step(Path::Move::chain) && has_op(line.claim, Op::size);
  return (is_loose && has_length_of_a_list) || orders_scalar_against_elements(line) ||
         (is_in_function(line.point.kind) &&
          ((is_loose && !are_comparable_here) || (!line.has_output && !line.all_are(read_here))));
}

/// The code's own tests of a text are premises already. Any other test just finds the words that
/// the tests use.
bool has_invented_test_of_text(const LineFacts& line) {
  return line.candidate.source == PremiseSource::data &&
         std::ranges::any_of(columns_of(line.candidate.premise), [&](size_t column) {
           const Variable& variable = line.point.variables[column];
           return holds_characters(variable) && !variable.by_value;
         });
}

/// Tests are written in printable characters, so only a function that produces the text can
/// guarantee that.
bool is_printable_by_accident(const LineFacts& line) {
  return line.claim->op == Op::printable &&
         !(line.has_output && line.all_are(written_here) && is_in_function(line.point.kind));
}

/// Tests end each line with a line feed, the last one too. Real texts have carriage returns, or
/// just end, so a place in a text that the function is given need not hold one.
bool expects_a_line_feed(const LineFacts& line) {
  const auto names = [&](char character) {
    return has_node(line.claim, [&](const Node& node) {
      return node.op == Op::integer && node.integer == character;
    });
  };
  return line.topic == Topic::value && line.is_of_one_value() && line.has_characters() &&
         (line.subject().is_sequence() || is_one_element(line.subject(), line.point)) &&
         !line.any_is(written) && names('\n') && !names('\r');
}

/// Small tests meet `size + more > room` only the first time, while `room` is still 0.
bool has_premise_met_by_one_value(const LineFacts& line) {
  const Expr& premise = line.candidate.premise;
  if (premise == nullptr || !is_comparison(premise->op) ||
      is_among(premise->op, {Op::equal, Op::not_equal}) || columns_of(premise).size() < 2) {
    return false;
  }
  const RowSet met = line.tester.rows_where(premise) & line.training.rows;
  return std::ranges::any_of(columns_of(premise), [&](size_t column) {
    return (line.point.variables[column].touches & written) != 0 &&
           line.tester.distinct_values({&column, 1}, met, 2) == 1;
  });
}

/// Whether the code would go wrong on a negative value, or on 0: it is a subscript, a length or a
/// divisor, or is counted down.
bool has_sign_that_matters(const LineFacts& line) {
  const Variable& subject = line.subject();
  const bool is_a_size = has_op(line.claim, Op::size);
  const bool is_a_position = std::ranges::any_of(line.point.variables, [&](const Variable& each) {
    return each.length == subject.path ||
           (each.is_sequence() && subject.group != any_group && each.size_group == subject.group) ||
           std::ranges::any_of(each.path.steps(), [&](const Path::Step& step) {
             return step.move == Path::Move::subscript &&
                    split(step.name, ' ')[0] == subject.path.text();
           });
  });
  const bool is_counted = line.all_are(written_here) && line.all_are(read_here);
  if (is_a_size) {
    return subject.shape != Shape::text && subject.parent.empty() &&
           !subject.path.has(Path::Move::chain);
  }
  return (is_a_position && subject.is_signed) ||
         (!subject.is_sequence() && (is_counted || line.all_are(in_steps)));
}

bool is_sign_of_the_data(const LineFacts& line) {
  const bool is_a_sign =
      line.topic == Topic::bound && line.is_of_one_value() &&
      (has_op(line.claim, Op::greater) || has_op(line.claim, Op::greater_equal) ||
       has_op(line.claim, Op::not_equal));
  if (!is_a_sign) {
    return line.topic == Topic::order && line.claim->op == Op::not_equal;
  }
  const Variable& subject = line.subject();
  // A function or a type is responsible for its own numbers, but not for the data that it is given.
  const bool is_own_number =
      !subject.is_sequence() && !is_one_element(subject, line.point) && subject.is_signed &&
      (is_shared(line.point.kind) ? subject.parent.empty() : line.has_output);
  // Tests pass 0 readily, if it is allowed, and seldom think of negative numbers.
  const bool is_a_cause =
      subject.by_value &&
      (line.is_conditional() || (subject.is_signed && line.claim->op == Op::greater));
  return !is_own_number && !is_a_cause && !has_sign_that_matters(line);
}

/// `x == 3`, `x in {1, 2}`, `x <= 8` or `p == NULL`.
bool bounds_one_value(const LineFacts& line) {
  const bool is_open_above = has_op(line.claim, Op::greater) ||
                             has_op(line.claim, Op::greater_equal) ||
                             has_op(line.claim, Op::not_equal) || has_op(line.claim, Op::finite);
  return line.is_of_one_value() && !is_open_above &&
         is_among(line.topic, {Topic::value, Topic::null, Topic::bound});
}

bool is_range_of_the_inputs(const LineFacts& line) {
  if (!bounds_one_value(line) || line.has_output) {
    return false;
  }
  const Variable& subject = line.subject();
  const bool is_a_quantity = !line.has_characters() && subject.kind != Kind::enumeration;
  // Tests that give a function the same character each time do so because it needs that one.
  const bool never_varied = line.roles.variety(line.columns[0]) == 1 &&
                            !(line.has_characters() && is_in_function(line.point.kind));
  return never_varied || (is_a_quantity && !line.is_conditional()) ||
         (is_in_function(line.point.kind) && !line.all_are(read_here));
}

/// What the code adds to, or doubles, stays small only while the tests do.
bool bounds_a_growing_value(const LineFacts& line) {
  if (line.topic == Topic::bound && line.variables.size() > 1 && !line.relates_paths()) {
    return true; // it limits how much one call changes the value
  }
  if (!bounds_one_value(line) || !line.has_output) {
    return false;
  }
  const Variable& subject = line.subject();
  const Expr& limit = line.claim->operands.back();
  const bool is_cleared =
      line.claim->op == Op::equal && limit->op == Op::integer && limit->integer <= 0;
  const bool is_capped = line.topic == Topic::bound && is_tested_against(line, limit);
  return subject.kind == Kind::integer && subject.origin != Origin::result &&
         !line.has_characters() && line.all_are(read) && !is_cleared && !is_capped;
}

bool misses_a_case(const LineFacts& line) {
  const bool fixes_the_result = line.is_of_one_value() && line.subject().path.is(result_root) &&
                                !line.is_conditional() &&
                                is_among(line.topic, {Topic::value, Topic::null});
  return fixes_the_result ? line.roles.has_untaken_exit()
                          : !line.has_output && line.roles.has_one_sided_branch(line.columns);
}

/// `modifies` says what never changes. Whether a pointer stays is often up to the allocator.
bool is_a_needless_frame(const LineFacts& line) {
  return line.topic == Topic::frame &&
         (!line.is_conditional() || !line.has_output || line.has_kind(Kind::pointer) ||
          line.subject().is_sequence() || !line.all_are(written_here));
}

/// What a private function's few callers pass, or what only a callee depends on, is better stated
/// there.
bool belongs_to_caller_or_callee(const LineFacts& line) {
  if (line.point.kind == PointKind::object) {
    const ProgramFacts& program = line.program_facts;
    return !program.is_shared_type(line.point.owner) ||
           (line.is_of_one_value() &&
            !program.types.at(line.point.owner).touched.contains(line.subject().path));
  }
  if (line.point.kind != PointKind::entry) {
    return false;
  }
  const bool is_unchecked_pointer =
      line.topic == Topic::null && !line.subject().is_sequence() &&
      (line.subject().by_value ? line.point.file_local
                               : !line.program_facts.tested_pointers.contains(line.subject().path));
  return !line.all_are(read_here) || is_unchecked_pointer;
}

struct Exclusion {
  bool (*applies)(const LineFacts&);
  std::string_view reason;
};

constexpr std::array exclusions{
    Exclusion{is_of_stale_contents, "it speaks of contents that the function never reads"},
    Exclusion{is_a_needless_frame, "it adds nothing to what the function may modify"},
    Exclusion{has_constant_without_reason, "the code gives no reason for a constant in it"},
    Exclusion{has_arithmetic_not_in_code, "the code does no such arithmetic with its values"},
    Exclusion{relates_unrelated_values, "the code never brings its values together"},
    Exclusion{is_range_of_the_inputs, "it only says what the tests happened to pass"},
    Exclusion{is_sign_of_the_data, "it only says what the tests happened to pass"},
    Exclusion{is_printable_by_accident, "it only says what the tests happened to pass"},
    Exclusion{expects_a_line_feed, "it only says what the tests happened to pass"},
    Exclusion{has_invented_test_of_text, "the code makes no such test of the text"},
    Exclusion{has_premise_met_by_one_value, "the runs met its premise in only one way"},
    Exclusion{bounds_a_growing_value, "it limits a value that the code lets grow"},
    Exclusion{misses_a_case, "the code provides for another case, which no run reached"},
    Exclusion{is_tautology, "it holds of any data"},
    Exclusion{repeats_the_obvious, "it repeats a return statement, or another line"},
    Exclusion{belongs_to_caller_or_callee, "it is the business of a caller or a callee"},
};

/// That a function leaves things unchanged is informative only if it could have changed them.
bool is_vacuous_frame(const LineFacts& line) {
  const bool could = std::ranges::any_of(columns_of(line.claim), [&](size_t column) {
    const Variable& variable = line.point.variables[column];
    return !variable.read_only && variable.origin != Origin::global;
  });
  const std::vector<Path>& writes = line.point.footprint.writes;
  return writes.empty() ? !could || line.point.owner.ends_with("const")
                        : !could && std::ranges::none_of(writes, &Path::has_fields);
}

} // namespace

std::string_view why_excluded(const LineFacts& line) {
  const Point& point = line.point;
  const bool is_main = bounds_a_call(point.kind) && function_name(point.owner) == "main";
  if (line.candidate.is_incidental ||
      (is_main && (point.kind == PointKind::entry || point.footprint.is_known))) {
    return "it says more of the tests than of the code";
  }
  if (point.footprint.is_known && is_of_the_environment(line)) {
    return "it speaks of a path or of the command line";
  }
  if (!point.footprint.is_known || line.candidate.is_in_code ||
      line.candidate.reason != Reason::samples) {
    return {};
  }
  if (line.claim->op == Op::calls) {
    return may_be_a_protocol(*line.claim, point, line.program_facts)
               ? ""
               : "its functions are private, or neither set the object up nor finish with it";
  }
  if (line.topic == Topic::modifies || line.variables.empty()) {
    return line.topic != Topic::modifies || is_vacuous_frame(line) ? "it holds of any data" : "";
  }
  const auto* found =
      std::ranges::find_if(exclusions, [&](const Exclusion& each) { return each.applies(line); });
  return found == exclusions.end() ? "" : found->reason;
}

} // namespace tacit::inference
