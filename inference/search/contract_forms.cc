// People assert how a few directly accessible values relate: two fields of a type, an index and a
// size, a result and its arguments. They do not assert the sign of each number, what holds at each
// `return`, or what some callee does to a list three pointers away. The rules here go by a line's
// form, and by what the code does with its values.
#include "inference/search/contract_forms.h"

#include "base/among.h"
#include "spec/match/templates.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

bool has_result(const Expr& expr) {
  return has_node(expr, [](const Node& node) { return node.path.is(result_root); });
}

class LineForm {
public:
  LineForm(const Expr& line, Reason reason, PremiseSource source, const Point& point)
      : point_(point), premise_(premise_of(line)), claim_(claim_of(line)),
        is_from_code_(reason != Reason::samples), source_(source) {
    for (const size_t column : columns_of(claim_)) {
      variables_.push_back(&point.variables[column]);
    }
  }

  [[nodiscard]] bool is_a_contract() const {
    if (variables_.empty() || !has_usual_premise() || repeats_the_entry() ||
        !std::ranges::all_of(
            variables_, [this](const Variable* each) { return is_directly_accessible(*each); })) {
      return false;
    }
    const bool compares = is_comparison(core()->op) || has_op(core(), Op::set) ||
                          is_among(core()->op, {Op::variable, Op::logical_not});
    if (!compares) {
      return is_usual_predicate();
    }
    if (!is_of_one_path()) {
      return is_usual_relation();
    }
    return variables_.size() == 1 ? is_usual_constraint() : is_usual_change();
  }

private:
  /// The claim, or what it says of each element.
  [[nodiscard]] const Expr& core() const {
    return claim_->op == Op::all ? claim_->operands[0] : claim_;
  }

  [[nodiscard]] bool is_of_one_path() const {
    return std::ranges::all_of(
        variables_, [this](const Variable* each) { return each->path == variables_[0]->path; });
  }

  [[nodiscard]] bool repeats_the_entry() const {
    const auto is_an_output = [](const Variable* each) {
      return !each->original && (each->touches & written) != 0;
    };
    return point_.kind == PointKind::exit && premise_ == nullptr &&
           std::ranges::none_of(variables_, is_an_output);
  }

  /// A doc comment says what a result means, and when it is given. A type may be empty.
  [[nodiscard]] bool has_usual_premise() const {
    if (premise_ == nullptr) {
      return true;
    }
    if (point_.kind == PointKind::object) {
      return is_comparison(premise_->op) && premise_->operands[1]->op == Op::integer &&
             premise_->operands[1]->integer == 0;
    }
    const bool is_one_test =
        !has_op(premise_, Op::logical_and) && !has_op(premise_, Op::logical_or);
    return is_one_test &&
           (has_result(premise_) || (has_result(claim_) && source_ == PremiseSource::branch));
  }

  [[nodiscard]] bool is_directly_accessible(const Variable& variable) const {
    const std::span<const Path::Step> steps = variable.path.steps();
    const auto pointers = std::ranges::count(steps, Path::Move::arrow, &Path::Step::move);
    if (is_shared(point_.kind)) {
      return pointers == 0 && !variable.path.has(Path::Move::chain);
    }
    const bool is_own = variable.by_value || (variable.touches & (read_here | written_here)) != 0;
    const auto is_at_another_index = [this](const Path::Step& step) {
      return step.move == Path::Move::subscript && !is_parameter(step.name);
    };
    return is_from_code_ ||
           (is_own && pointers <= 1 && std::ranges::none_of(steps, is_at_another_index));
  }

  [[nodiscard]] bool is_parameter(const std::string& name) const {
    const std::optional<size_t> column = point_.find(Path::named(name));
    return column && point_.variables[*column].by_value;
  }

  [[nodiscard]] bool has_list() const {
    return std::ranges::any_of(
        variables_, [](const Variable* each) { return each->path.has(Path::Move::chain); });
  }

  [[nodiscard]] bool is_usual_predicate() const {
    if (claim_->op == Op::unchanged) { // a failure leaves things as they were
      return premise_ != nullptr && has_result(premise_);
    }
    return is_from_code_ ||
           is_among(claim_->op,
                    {Op::sorted, Op::descending, Op::distinct, Op::permutation, Op::reversed}) ||
           (claim_->op == Op::approx && !is_of_one_path()) ||
           (claim_->op == Op::power_of_two && point_.kind != PointKind::exit);
  }

  /// For a claim that relates different variables.
  [[nodiscard]] bool is_usual_relation() const {
    const bool is_negative = is_among(core()->op, {Op::not_equal, Op::logical_not});
    const bool has_field_of_elements = std::ranges::any_of(variables_, [](const Variable* each) {
      return each->path.has_elements() && !each->path.ends_with(Path::Move::elements);
    });
    if (copies_a_field()) {
      return false;
    }
    return is_from_code_ ||
           !(has_list() || is_negative || has_field_of_elements || limits_a_size());
  }

  /// Code that fills in an object gives such a line for each field, and so does each of its
  /// callers.
  [[nodiscard]] bool copies_a_field() const {
    const auto is_a_scalar = [](const Expr& side) {
      return side->op == Op::variable && !side->is_sequence;
    };
    return point_.kind == PointKind::exit && claim_->op == Op::equal &&
           std::ranges::all_of(claim_->operands, is_a_scalar) &&
           std::ranges::any_of(variables_, [](const Variable* each) {
             return each->path.has_fields() && (each->touches & written) != 0;
           });
  }

  /// People bound a position by a size, but seldom bound the size of a text.
  [[nodiscard]] bool limits_a_size() const {
    const bool rises = is_among(claim_->op, {Op::less, Op::less_equal});
    const bool falls = is_among(claim_->op, {Op::greater, Op::greater_equal});
    const auto is_size_of_a_text = [](const Node& node) {
      return node.op == Op::size && node.operands[0]->is_text;
    };
    return (rises || falls) && has_node(claim_->operands[rises ? 0 : 1], is_size_of_a_text);
  }

  /// For a claim that relates a value to its value on entry. People state that it makes progress,
  /// or that a list gains or loses an element. That it only moves one way is true of most fields in
  /// most functions.
  [[nodiscard]] bool is_usual_change() const {
    return is_among(claim_->op, {Op::less, Op::greater}) ||
           (claim_->op == Op::equal && has_op(claim_, Op::size) &&
            (has_op(claim_, Op::add) || has_op(claim_, Op::subtract)));
  }

  /// For a claim about one value.
  [[nodiscard]] bool is_usual_constraint() const {
    const Variable& subject = *variables_[0];
    if (has_list() || (subject.is_sequence() && !is_from_code_)) {
      return false;
    }
    switch (point_.kind) {
    case PointKind::entry:
      return is_usual_precondition(subject);
    case PointKind::object:
      return is_from_code_ || premise_ != nullptr || has_op(claim_, Op::set) ||
             has_op(claim_, Op::remainder) ||
             (subject.kind == Kind::pointer && subject.path.steps().empty());
    case PointKind::exit:
      return subject.kind == Kind::pointer ? subject.path.is(result_root)
                                           : premise_ != nullptr && has_result(claim_);
    default:
      return false;
    }
  }

  [[nodiscard]] bool is_usual_precondition(const Variable& subject) const {
    const bool is_a_length =
        std::ranges::count(point_.variables, subject.path, &Variable::length) > 0;
    if (subject.kind == Kind::pointer) { // that it is not null is obvious from the code
      return claim_->op == Op::equal;
    }
    if (is_among(claim_->op, {Op::equal, Op::member})) {
      // A template is written for any caller, and each instance has few.
      return (is_from_code_ || subject.by_value) && template_of(point_.owner).empty();
    }
    if (claim_->op == Op::not_equal && claim_->operands[1]->integer != 0) {
      return subject.kind == Kind::enumeration;
    }
    return !subject.path.ends().empty() ||
           (subject.by_value && (is_from_code_ || (is_a_length && claim_->op == Op::greater)));
  }

  const Point& point_;
  Expr premise_;
  Expr claim_;
  bool is_from_code_;
  PremiseSource source_;
  std::vector<const Variable*> variables_;
};

} // namespace

bool reads_as_a_contract(const Expr& line, Reason reason, PremiseSource source,
                         const Point& point) {
  return reason == Reason::shape ||
         (!spans_calls(point.kind) && LineForm(line, reason, source, point).is_a_contract());
}

} // namespace tacit::inference
