// Chooses a point's terms. Each variable that the code uses gives a term. A sequence adds its size,
// and its extremes, sum and elements at some indices where those are likely to matter. Terms are
// listed in order of interest, because the limits keep the first, and the first of several equal
// terms names them all.
#include "inference/terms/terms.h"

#include "inference/terms/summaries.h"
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <map>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Role = Term::Role;

constexpr size_t max_combined_terms = 48;
constexpr size_t max_combined_sequences = 24;
constexpr size_t max_linear_terms = 24;
constexpr size_t max_thinned_subscripts = 12;
constexpr size_t max_subscripts = 64;
constexpr size_t max_slices = 4;

bool is_input(const Point& point, const Variable& variable) {
  return point.kind == PointKind::entry ||
         (is_in_function(point.kind) && (variable.original || variable.by_value));
}

/// No expression of the program contains a linked list's size, so that is comparable with any
/// integer.
bool is_list(const Variable& variable) {
  return variable.path.has(Path::Move::chain);
}

bool have_same_elements(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  const std::span<const int64_t> x = a.sequence(a_row);
  const std::span<const int64_t> y = b.sequence(b_row);
  return a.values[a_row] == b.values[b_row] && x.size() == y.size() &&
         (x.data() == y.data() || std::equal(x.data(), x.data() + x.size(), y.data()));
}

/// What the rows show of one sequence.
struct Profile {
  bool has_elements = true;
  bool has_size = true;
  bool is_constant = false;
  int64_t shortest = INT64_MAX;
  int64_t longest = INT64_MAX;
};

Profile profile_of(const Column& column) {
  Profile profile{.has_elements = false, .is_constant = true, .longest = 0};
  std::optional<size_t> first;
  bool was_too_long = false;
  for (size_t row = 0; row < column.presence.size(); ++row) {
    // What held of the short sequences may be false of those that were too long to record.
    was_too_long = was_too_long || column.presence[row] == Presence::too_long;
    profile.has_size =
        profile.has_size && (column.presence[row] != Presence::too_long || column.values[row] != 0);
    if (column.presence[row] != Presence::missing) {
      profile.shortest = std::min(profile.shortest, column.values[row]);
      profile.longest = std::max(profile.longest, column.values[row]);
    }
    if (column.presence[row] == Presence::present) {
      first = first.value_or(row);
      profile.is_constant = profile.is_constant && have_same_elements(column, *first, column, row);
    }
  }
  profile.has_elements = first && !was_too_long;
  return profile;
}

class TermFinder {
public:
  TermFinder(Terms& terms, const Block* rows) : terms_(terms), point_(*terms.point), rows_(rows) {}

  void find() {
    // An output comes next to its value on entry, so that both are among the first.
    for (const size_t column : in_order_of_interest()) {
      const Variable& variable = point_.variables[column];
      if (variable.is_sequence()) {
        add_sequence(column);
      } else {
        add(variable_at(point_, column), Role::plain, column);
      }
    }
    // The first of several equal terms represents them all, and a variable reads better than a
    // size.
    std::ranges::stable_partition(terms_.scalars,
                                  [](const Term& term) { return term.role == Role::plain; });
    const size_t plain = terms_.scalars.size();
    if (terms_.retention == Retention::complete ||
        (terms_.retention == Retention::thinned && !is_shared(point_.kind))) {
      add_subscripts();
    }
    const size_t subscripts = terms_.scalars.size() - plain;
    for (const SequenceTerm& sequence : terms_.sequences) {
      add_reductions(sequence);
    }
    std::map<int, size_t> linear;
    for (size_t i = 0; i < terms_.scalars.size(); ++i) {
      Term& term = terms_.scalars[i];
      term.is_primary = terms_.retention == Retention::complete || i < max_combined_terms ||
                        (term.role == Role::size && i < 2 * max_combined_terms) ||
                        (i >= plain && i < plain + subscripts);
      term.is_linear = i < plain && term.type() == Type::integer && term.kind() != Kind::boolean &&
                       term.kind() != Kind::enumeration &&
                       (terms_.retention == Retention::complete ||
                        ++linear[is_shared(point_.kind) ? 0 : term.group] <= max_linear_terms);
    }
  }

private:
  [[nodiscard]] std::optional<size_t> twin_of(size_t column) const {
    const Variable& variable = point_.variables[column];
    const std::optional<size_t> twin = point_.find(variable.path, !variable.original);
    return twin && *twin != column && point_.variables[*twin].shape == variable.shape &&
                   point_.variables[*twin].kind == variable.kind
               ? twin
               : std::nullopt;
  }

  [[nodiscard]] std::vector<size_t> in_order_of_interest() const {
    std::vector<size_t> columns;
    // The family of links makes its own choice among the variables of a walk.
    for (size_t column = 0; column < point_.variables.size() && !is_walk(point_); ++column) {
      const Variable& variable = point_.variables[column];
      const bool is_untouched = point_.footprint.is_known && is_in_function(point_.kind) &&
                                (variable.touches & (read | written)) == 0;
      if (!variable.hidden && !(variable.original && twin_of(column)) &&
          (terms_.all || !is_untouched)) {
        columns.push_back(column);
        if (const std::optional<size_t> twin = twin_of(column)) {
          columns.push_back(*twin);
        }
      }
    }
    std::ranges::stable_sort(columns, {}, [&](size_t column) {
      const Variable& variable = point_.variables[column];
      return std::pair(variable.origin != Origin::result || !variable.parent.empty(),
                       !variable.by_value);
    });
    return columns;
  }

  [[nodiscard]] bool is_unchanged(size_t column) const {
    const std::optional<size_t> twin = twin_of(column);
    return rows_ != nullptr && twin &&
           is_never_changed(rows_->columns[column], rows_->columns[*twin]);
  }

  void add(Expr expr, Role role, size_t column, bool has_input_index = true) {
    const Variable& variable = point_.variables[column];
    // Its text would read back as the element that was recorded by itself.
    if (expr->op == Op::element && point_.footprint.is_known &&
        !are_same(parse_and_bind(print(expr), point_), expr)) {
      return;
    }
    const bool unchanged =
        variable.is_sequence() && std::ranges::find(unchanged_, column) != unchanged_.end();
    // Daikon relates anything to the elements of an array whose indices have no comparability.
    const bool is_open =
        terms_.all && variable.shape == Shape::sequence && variable.size_group == any_group;
    terms_.scalars.push_back(
        {.expr = std::move(expr),
         .role = role,
         .variable = &variable,
         .column = column,
         .group = is_open              ? any_group
                  : role != Role::size ? variable.group
                  : is_list(variable)  ? any_group
                                       : variable.size_group,
         .is_input = has_input_index && (unchanged || is_input(point_, variable))});
  }

  void add_sequence(size_t column) {
    const Variable& variable = point_.variables[column];
    const bool unchanged = is_unchanged(column);
    if (unchanged && variable.original) {
      return;
    }
    if (unchanged) {
      unchanged_.push_back(column);
    }
    const Expr whole = variable_at(point_, column);
    const Profile profile = rows_ != nullptr ? profile_of(rows_->columns[column]) : Profile{};
    const bool is_single = profile.longest <= 1 && variable.shape != Shape::text;

    // The size of a pointer's one object, or one that repeats a length, says nothing.
    const bool is_size_given = variable.fixed_size >= 0 ||
                               point_.find(variable.length, variable.original) ||
                               (is_single && profile.has_elements && profile.shortest == 1);
    if (profile.has_size && (terms_.all || !is_size_given)) {
      add(make(Op::size, {whole}), Role::size, column);
    }
    // A list's only node is recorded through its pointer too.
    if (!profile.has_elements || variable.width == 0 || (is_list(variable) && is_single)) {
      return;
    }
    if (is_single) {
      add(make(Op::element, {whole, integer(0)}), Role::plain, column);
    }
    const std::optional<size_t> twin = variable.original ? std::nullopt : twin_of(column);
    terms_.sequences.push_back(
        {.expr = whole,
         .variable = &variable,
         .is_input = unchanged || is_input(point_, variable),
         .is_constant = profile.is_constant,
         .is_single = is_single,
         .before = twin ? variable_at(point_, *twin) : nullptr,
         .is_unchanged = unchanged,
         .is_primary = terms_.all || terms_.sequences.size() < max_combined_sequences});
  }

  void add_reductions(const SequenceTerm& sequence) {
    const Expr& whole = sequence.expr;
    const size_t column = whole->column;
    const bool is_text = sequence.variable->shape == Shape::text;
    if (terms_.all) {
      add(make(Op::subtract, {make(Op::size, {whole}), integer(1)}), Role::size, column);
    }
    if (sequence.is_single || whole->type == Type::address ||
        (sequence.is_constant && !terms_.all)) {
      return;
    }
    if (!is_text) {
      add(make(Op::min, {whole}), Role::least, column);
      add(make(Op::max, {whole}), Role::greatest, column);
    }
    if (terms_.retention == Retention::complete) {
      if (!is_list(*sequence.variable)) {
        add(make(Op::element, {whole, integer(0)}), Role::derived, column);
      }
      const Variable& all = *sequence.variable;
      if (all.length.empty() ||
          !point_.find(Path::parse(all.path.text_at(all.length.text() + " - 1")), all.original)) {
        add(make(Op::element, {whole, make(Op::subtract, {make(Op::size, {whole}), integer(1)})}),
            Role::derived, column);
      }
      if (sequence.variable->kind == Kind::integer && !is_text) {
        add(make(Op::sum, {whole}), Role::derived, column);
      }
    }
  }

  /// Without information from the compiler, a value counts as an index if it is nearly always in
  /// range.
  [[nodiscard]] bool is_worth_adding(const Expr& element, const SequenceTerm& sequence,
                                     const Term& index) const {
    if (rows_ == nullptr) {
      return true;
    }
    const auto in_range = std::ranges::count(evaluate(element, *rows_).present, 1);
    const auto present = std::ranges::count(
        evaluate(make(Op::add, {make(Op::size, {sequence.expr}), index.expr}), *rows_).present, 1);
    return in_range > 0 &&
           (sequence.variable->size_group != any_group || 5 * in_range >= 4 * present);
  }

  [[nodiscard]] std::vector<Term> indices() const {
    std::vector<Term> found;
    for (Term term : terms_.scalars) {
      const bool is_integer = term.kind() == Kind::integer || term.kind() == Kind::enumeration ||
                              (terms_.all && term.kind() == Kind::character);
      if (term.role != Role::plain || !is_integer || is_one_element(*term.variable, point_) ||
          (term.variable->original && is_unchanged(term.column))) {
        continue;
      }
      term.is_input = term.is_input || is_unchanged(term.column);
      if (terms_.all || rows_ == nullptr || !extremes_of(evaluate(term.expr, *rows_)).is_single()) {
        found.push_back(term);
      }
    }
    return found;
  }

  /// The elements that the function's own code names, as they are now and as they were.
  void add_named_elements() {
    for (const std::string& text : point_.subscripts) {
      const Expr now = parse_and_bind(text, point_);
      if (now == nullptr || now->op != Op::element) {
        continue;
      }
      for (const SequenceTerm& sequence : terms_.sequences) {
        if (sequence.expr->path == now->operands[0]->path && !sequence.is_single) {
          add(make(Op::element, {sequence.expr, now->operands[1]}), Role::element,
              sequence.expr->column);
        }
      }
    }
  }

  void add_elements_at(const SequenceTerm& sequence, const Term& index, bool is_known) {
    for (const Expr& position : {index.expr, make(Op::subtract, {index.expr, integer(1)})}) {
      const Expr element = make(Op::element, {sequence.expr, position});
      if ((position == index.expr || terms_.all || is_known) &&
          is_worth_adding(element, sequence, index)) {
        const size_t count = terms_.scalars.size();
        add(element, Role::element, sequence.expr->column, index.is_input);
        if (terms_.scalars.size() > count) {
          terms_.scalars.back().is_lookup = sequence.is_constant && !terms_.all;
        }
      }
    }
    if (is_known && rows_ != nullptr && point_.kind != PointKind::exit &&
        sequence.variable->kind == Kind::integer && ++slices_ <= max_slices) {
      const Expr front = make(Op::slice, {sequence.expr, integer(0), index.expr});
      for (const Op op : {Op::sum, Op::min, Op::max}) {
        add(make(op, {front}), Role::derived, sequence.expr->column, false);
      }
    }
  }

  void add_subscripts() {
    const size_t limit =
        terms_.all
            ? SIZE_MAX
            : terms_.scalars.size() + (rows_ != nullptr ? max_subscripts : max_thinned_subscripts);
    const std::vector<Term> all_indices = indices();
    add_named_elements();
    for (const Term& index : all_indices) {
      for (const SequenceTerm& sequence : terms_.sequences) {
        const int group = sequence.variable->size_group;
        const Origin origin = index.variable->origin;
        // Where the compiler has named the elements that matter, only a result or a local adds to
        // them.
        const bool is_known =
            group != any_group && group == index.group &&
            (terms_.all || ((origin == Origin::result || origin == Origin::local) &&
                            index.variable->parent.empty()));
        const bool is_guessed =
            rows_ != nullptr && (group == any_group || index.group == any_group) &&
            (terms_.all ||
             (!is_shared(point_.kind) && (index.is_input || !sequence.variable->original)));
        if ((is_known || is_guessed) && !sequence.is_single && terms_.scalars.size() < limit) {
          add_elements_at(sequence, index, is_known);
        }
      }
    }
  }

  Terms& terms_;
  const Point& point_;
  const Block* rows_;
  std::vector<size_t> unchanged_;
  size_t slices_ = 0;
};

bool are_kinds_comparable(Kind a, Kind b) {
  const auto is_number = [](Kind kind) {
    return kind == Kind::integer || kind == Kind::character || kind == Kind::enumeration;
  };
  return a == b || (is_number(a) && is_number(b));
}

} // namespace

Expr Term::literal(Wide key) const {
  if (type() == Type::real) {
    return real(real_of_key(key));
  }
  return role == Role::size || expr->op == Op::sum ? integer(key) : spec::literal(*variable, key);
}

Terms terms_of(const PointPtr& point, Retention retention, const Block* rows, bool all) {
  Terms terms{point, retention, all && retention == Retention::complete};
  if (spans_calls(point->kind)) {
    return terms;
  }
  TermFinder(terms, retention == Retention::complete ? rows : nullptr).find();
  // The remaining terms must be among those that the Sieve had, so here the rows can only remove
  // terms.
  for (size_t column = 0;
       rows != nullptr && retention != Retention::complete && column < point->variables.size();
       ++column) {
    const Profile profile =
        point->variables[column].is_sequence() ? profile_of(rows->columns[column]) : Profile{};
    std::erase_if(terms.scalars, [&](const Term& term) {
      return term.column == column &&
             !(term.role == Role::size ? profile.has_size : profile.has_elements);
    });
    for (SequenceTerm& sequence : terms.sequences) {
      sequence.expr =
          sequence.expr != nullptr && sequence.expr->column == column && !profile.has_elements
              ? nullptr
              : sequence.expr;
    }
  }
  std::erase_if(terms.sequences,
                [](const SequenceTerm& sequence) { return sequence.expr == nullptr; });
  terms.all = all;
  return terms;
}

Values keys_of(const Term& term, const Block& block) {
  Values values = evaluate(term.expr, block);
  if (term.type() == Type::real) {
    make_keys(values);
  }
  return values;
}

bool is_post_state_of(const Term& now, const Term& before) {
  return before.variable->original && !now.variable->original && now.role == before.role &&
         now.is_basic() && now.expr->op == before.expr->op &&
         now.variable->path == before.variable->path;
}

bool are_comparable(const Term& a, const Term& b) {
  if (!are_kinds_comparable(a.kind(), b.kind())) {
    return false;
  }
  const bool are_characters = a.kind() == Kind::character && b.kind() == Kind::character;
  return groups_meet(a.group, b.group) || is_post_state_of(a, b) || is_post_state_of(b, a) ||
         (are_characters && (a.variable->shape == Shape::text || b.variable->shape == Shape::text));
}

bool are_comparable(const SequenceTerm& a, const SequenceTerm& b) {
  return are_kinds_comparable(a.variable->kind, b.variable->kind) &&
         a.variable->shape == b.variable->shape &&
         (groups_meet(a.variable->group, b.variable->group) ||
          a.variable->path == b.variable->path);
}

bool are_comparable(const SequenceTerm& a, const Term& b) {
  return are_kinds_comparable(a.variable->kind, b.kind()) &&
         groups_meet(a.variable->group, b.group);
}

std::optional<size_t> first_change(const Column& now, const Column& before) {
  const bool are_sequences = !now.starts.empty() && !before.starts.empty();
  if (!are_sequences && now.presence == before.presence && now.values == before.values) {
    return std::nullopt;
  }
  for (size_t row = 0; row < std::min(now.presence.size(), before.presence.size()); ++row) {
    if (now.presence[row] != before.presence[row] || now.values[row] != before.values[row] ||
        (are_sequences && !have_same_elements(now, row, before, row))) {
      return row;
    }
  }
  return std::nullopt;
}

} // namespace tacit::inference
