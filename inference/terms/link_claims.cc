// A small structure satisfies many claims that a large one does not: in a list of two, `next->next`
// is null. So each claim has a hard case, which only a structure of some size meets.
#include "inference/terms/link_claims.h"

#include "trace/model/measures.h"

#include <map>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using abi::Measure;
using Form = LinkClaim::Form;

/// Pointers are seldom equal by chance.
constexpr double link_surprise = 3;

/// Lines of one topic are printed together, and bare measures share a line.
Topic topic_of(Form form, const Expr& body) {
  if (base::is_among(form, {Form::rises, Form::falls})) {
    return Topic::order;
  }
  return body->op == Op::variable ? Topic::null : Topic::equation;
}

class LinkClaimFinder {
public:
  explicit LinkClaimFinder(const Point& point) : point_(point) {
    for (size_t column = 0; column < point.variables.size(); ++column) {
      const Variable& variable = point.variables[column];
      if (!variable.is_spare && !variable.hidden) {
        variables_.emplace(variable.path.text(), variable_at(point, column));
      }
    }
    for (const auto& [name, variable] : variables_) {
      const Variable& described = point.variables[variable->column];
      const std::string& parent = described.parent.text();
      if (measure(Measure::valid, {name}) != nullptr) {
        links_.push_back(name);
        is_node_ = is_node_ || measure(Measure::acyclic, {name}) != nullptr;
      } else if (!parent.empty() && name.starts_with(parent + "->")) {
        auto& beyond = variable->type == Type::address ? links_beyond_ : keys_beyond_;
        beyond[parent].push_back(name.substr(parent.size() + 2));
      }
    }
  }

  std::vector<LinkClaim> find() {
    for (const std::string& a : links_) {
      add({Form::valid, a}, {}, measure(Measure::valid, {a}), is_set(named(a)));
      for (const std::string& b : links_beyond_[a]) {
        add_back_links(a, b);
        add_agreements(a, b);
        add_ends(a, b);
      }
      add_chains(a);
      for (const std::string& key : keys_beyond_[a]) {
        add_orders(a, key);
      }
    }
    add_counts();
    return std::move(claims_);
  }

private:
  // Each of these returns null if a variable is missing, or the types do not match.

  [[nodiscard]] Expr named(const std::string& name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? nullptr : found->second;
  }

  [[nodiscard]] Expr through(const std::string& link, const std::string& field) const {
    return named(link + "->" + field);
  }

  [[nodiscard]] Expr self() const { return named(std::string(self_root)); }

  [[nodiscard]] Expr measure(Measure which, std::vector<std::string> links,
                             std::string field = "") const {
    return named(MeasureName{which, std::move(links), std::move(field)}.path().text());
  }

  [[nodiscard]] Expr compare(Op op, const Expr& left, const Expr& right) const {
    const auto group_of = [&](const Expr& each) {
      return each->type == Type::address ? point_.variables[each->column].group : any_group;
    };
    return left != nullptr && right != nullptr && groups_meet(group_of(left), group_of(right))
               ? make(op, {left, right})
               : nullptr;
  }

  [[nodiscard]] Expr is_null(const Expr& link) const {
    return compare(Op::equal, link, integer(0, "NULL"));
  }

  [[nodiscard]] Expr is_set(const Expr& link) const {
    return compare(Op::not_equal, link, integer(0, "NULL"));
  }

  static bool are_all_there(const std::vector<Expr>& parts) {
    return std::ranges::count(parts, nullptr) == 0;
  }

  static void add_wording(LinkClaim& claim, const std::vector<Expr>& premises, const Expr& body,
                          const Expr& hard_case) {
    if (are_all_there(premises) && are_all_there({body, hard_case})) {
      std::vector<Expr> hard = premises;
      hard.push_back(hard_case);
      claim.wordings.push_back(
          {.claim = premises.empty() ? body : make(Op::implies, {conjunction(premises), body}),
           .topic = topic_of(claim.form, body),
           .surprise = link_surprise,
           .hard_cases = {conjunction(hard)},
           .reason = Reason::shape});
    }
  }

  /// An object that was taken out of its structure may keep its old links, and nothing leads to it.
  void add_wordings(LinkClaim& claim, std::vector<Expr> premises, const Expr& body,
                    const Expr& hard_case) const {
    add_wording(claim, premises, body, hard_case);
    if (is_node_) {
      premises.insert(premises.begin(),
                      compare(Op::greater, measure(Measure::incoming, {}), integer(0)));
      add_wording(claim, premises, body, hard_case);
    }
  }

  /// Some trees have one shared object for all their leaves, whose own links are null or lead to
  /// itself.
  void add_unless_sentinel(LinkClaim& claim, const Expr& body, const Expr& hard_case) const {
    const Expr link = named(claim.a);
    const Expr further = through(claim.a, claim.a);
    for (const Expr& is_real : {is_set(further), compare(Op::not_equal, further, link)}) {
      add_wordings(claim, {is_set(link), is_real}, body, hard_case);
    }
  }

  void keep(LinkClaim claim) {
    if (!claim.wordings.empty()) {
      claims_.push_back(std::move(claim));
    }
  }

  void add(LinkClaim claim, const std::vector<Expr>& premises, const Expr& body,
           const Expr& hard_case) {
    add_wordings(claim, premises, body, hard_case);
    keep(std::move(claim));
  }

  void add_back_links(const std::string& a, const std::string& b) {
    const Expr has_a = is_set(named(a));
    const Expr leads_back = compare(Op::equal, through(a, b), self());
    const Expr is_another = compare(Op::not_equal, named(a), self());
    LinkClaim claim{Form::leads_back, a, b};
    add_wordings(claim, {has_a}, leads_back, is_another != nullptr ? is_another : has_a);
    // The first node's link to the last, which ends the list.
    add_wordings(claim, {has_a, is_set(through(a, b))}, leads_back, is_another);
    add_unless_sentinel(claim, leads_back, is_another);
    keep(std::move(claim));
    for (const std::string& c : links_) {
      if (c != a && c != b) {
        add({Form::back_from_end, a, b, c}, {has_a, is_null(named(c))}, leads_back, has_a);
      }
    }
    for (const std::string& c : links_beyond_[a]) {
      const Expr other = compare(Op::equal, through(a, c), self());
      if (b < c && are_all_there({leads_back, other})) {
        add({Form::back_by_either, a, b, c}, {has_a}, make(Op::logical_or, {leads_back, other}),
            has_a);
      }
    }
  }

  void add_agreements(const std::string& a, const std::string& b) {
    for (const std::string& c : links_) {
      if (c != a && b != a) {
        add({Form::agrees, a, b, c}, {is_set(named(a))},
            compare(Op::equal, through(a, b), named(c)), is_set(named(c)));
      }
    }
  }

  /// Whether the object at `a` has a neighbour through some link other than `b`.
  [[nodiscard]] Expr has_other_neighbour(const std::string& a, const std::string& b) {
    Expr any;
    const auto allow = [&](const Expr& sign) {
      any = any == nullptr ? sign : sign == nullptr ? any : make(Op::logical_or, {any, sign});
    };
    for (const std::string& other : links_beyond_[a]) {
      allow(other != b && compare(Op::equal, through(a, other), named(a)) != nullptr
                ? is_set(through(a, other))
                : nullptr);
    }
    return any;
  }

  void add_ends(const std::string& a, const std::string& b) {
    const Expr last = measure(Measure::last, {a, b});
    const Expr is_long = compare(Op::not_equal, last, named(a));
    if (last == nullptr) {
      return;
    }
    add({Form::is_end, a, b}, {is_set(named(a))}, is_null(through(a, b)),
        has_other_neighbour(a, b));
    for (const std::string& c : links_) {
      if (c != a && c != b) {
        add({Form::is_last, a, b, c}, {}, compare(Op::equal, named(c), last), is_long);
      }
    }
    for (const std::string& c : links_beyond_[a]) {
      if (c != a && c != b) {
        add({Form::is_last, a, b, c}, {is_set(named(a))}, compare(Op::equal, through(a, c), last),
            is_long);
      }
    }
  }

  void add_chains(const std::string& a) {
    const Expr incoming = measure(Measure::incoming, {a});
    const Expr is_long = is_set(through(a, a));
    LinkClaim ring{Form::ring, a};
    const Expr is_wide = compare(Op::not_equal, through(a, a), self());
    add_wordings(ring, {}, measure(Measure::ring, {a}), is_wide);
    add_wordings(ring, {is_set(named(a))}, measure(Measure::ring, {a}), is_wide);
    keep(std::move(ring));
    add({Form::acyclic, a}, {}, measure(Measure::acyclic, {a}), is_long);
    add({Form::unshared, a}, {}, compare(Op::less_equal, incoming, integer(1)), is_long);
    for (const std::string& b : links_) {
      const Expr acyclic = measure(Measure::acyclic, {a, b});
      const Expr other = measure(Measure::incoming, {b});
      if (are_all_there({acyclic, incoming, other})) {
        add({Form::acyclic, a, b}, {}, acyclic, is_set(through(a, b)));
        add({Form::unshared, a, b}, {},
            make(Op::less_equal, {make(Op::add, {incoming, other}), integer(1)}),
            is_set(through(a, b)));
      }
    }
  }

  /// Tests seldom insert a key twice, so no order is taken to be strict.
  void add_order(const std::string& a, const std::string& b, const std::string& key,
                 const Expr& theirs) {
    const Expr differs = compare(Op::not_equal, named(key), theirs);
    const Expr hard_case = b.empty() ? differs : is_set(through(a, b));
    for (const Form form : {Form::rises, Form::falls}) {
      const Expr order = form == Form::rises ? compare(Op::less_equal, named(key), theirs)
                                             : compare(Op::less_equal, theirs, named(key));
      LinkClaim claim{form, a, b, key};
      add_wordings(claim, {is_set(named(a))}, order, hard_case);
      if (b.empty()) {
        add_unless_sentinel(claim, order, hard_case);
      }
      keep(std::move(claim));
    }
  }

  void add_orders(const std::string& a, const std::string& key) {
    add_order(a, "", key, through(a, key));
    for (const std::string& b : links_) {
      add_order(a, b, key, measure(Measure::last, {a, b}, key));
    }
  }

  void add_count(const Expr& count, const Expr& nodes, const std::string& start) {
    constexpr size_t least_counts = 3;
    const Expr is_several = compare(Op::greater, count, integer(1));
    LinkClaim claim{Form::count, start};
    add_wordings(claim, {}, compare(Op::equal, count, nodes), is_several);
    // A list may begin with a node that holds nothing.
    add_wording(claim, {}, make(Op::equal, {count, make(Op::subtract, {nodes, integer(1)})}),
                is_several);
    for (Candidate& wording : claim.wordings) {
      wording.least_distinct = least_counts;
    }
    keep(std::move(claim));
  }

  void add_counts() {
    for (const auto& [name, nodes] : variables_) {
      const std::optional<MeasureName> counted = measure_in(nodes->path);
      for (const auto& [other, count] : variables_) {
        const Variable& variable = point_.variables[count->column];
        if (counted && counted->measure == Measure::nodes && variable.kind == Kind::integer &&
            variable.parent.empty() && !measure_in(variable.path)) {
          add_count(count, nodes, counted->links[0]);
        }
      }
    }
  }

  const Point& point_;
  std::map<std::string, Expr> variables_;
  std::vector<std::string> links_;
  bool is_node_ = false; ///< some link leads to its own type
  /// The fields of what each link leads to.
  std::map<std::string, std::vector<std::string>> links_beyond_;
  std::map<std::string, std::vector<std::string>> keys_beyond_;
  std::vector<LinkClaim> claims_;
};

} // namespace

std::vector<LinkClaim> link_claims(const Point& point) {
  return LinkClaimFinder(point).find();
}

} // namespace tacit::inference
