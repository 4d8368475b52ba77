// Shape invariants of linked objects. Each claim of terms/link_claims.h is tested, and those that
// hold show the role of each link: which is the inverse of which, and which join siblings. A claim
// is proposed only if it fits those roles, and does not follow from them.
#include "inference/families/families.h"
#include "inference/terms/link_claims.h"
#include "trace/model/measures.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using LinkForm = LinkClaim::Form;

/// Some rows, and a few of them that refute most claims.
class LinkRows {
public:
  explicit LinkRows(const View& view) : all_(select_rows(view.block, view.rows)) {
    constexpr size_t few_rows = 64;
    std::vector<uint32_t> rows;
    for (size_t row = 0; row < all_.rows(); row += all_.rows() / few_rows + 1) {
      rows.push_back(static_cast<uint32_t>(row));
    }
    few_ = select_rows(all_, rows);
  }

  /// Whether no row breaks it, and some row that tests it is a hard case.
  [[nodiscard]] bool supports(const Candidate& candidate) const {
    const Condition claim(candidate.claim);
    if (count_truths(claim.truths(few_)).violated > 0) {
      return false;
    }
    const std::vector<Truth> truths = claim.truths(all_);
    const std::vector<Truth> hard = evaluate_condition(candidate.hard_cases[0], all_);
    std::vector<size_t> hard_rows;
    for (size_t row = 0; row < truths.size(); ++row) {
      if (truths[row] == Truth::held && hard[row] == Truth::held) {
        hard_rows.push_back(row);
      }
    }
    return !hard_rows.empty() && count_truths(truths).violated == 0 &&
           (candidate.topic != Topic::order || all_vary(candidate.claim->operands[1], hard_rows));
  }

private:
  /// An order says nothing of a key that is always the same on one side, as an unused field is.
  [[nodiscard]] bool all_vary(const Expr& order, std::span<const size_t> rows) const {
    return std::ranges::all_of(columns_of(order), [&](size_t column) {
      const std::vector<int64_t>& values = all_.columns[column].values;
      return std::ranges::any_of(rows, [&](size_t row) { return values[row] != values[rows[0]]; });
    });
  }

  Block all_;
  Block few_;
};

class LinkParts {
public:
  explicit LinkParts(std::span<const LinkClaim> held, const Point& point)
      : held_(held), point_(point) {}

  [[nodiscard]] bool fits(const LinkClaim& claim) const {
    const auto& [form, a, b, c, wordings] = claim;
    switch (form) {
    case LinkForm::valid:
      // A handle or a cursor may outlive what it points to.
      return is_chain_link(a) || std::ranges::any_of(held_, [&](const LinkClaim& each) {
               return each.a == claim.a && each.form != LinkForm::valid && fits(each);
             });
    case LinkForm::back_from_end:
      return !has(LinkForm::leads_back, a, b) && has(LinkForm::agrees, c, a, a);
    case LinkForm::back_by_either:
      // With two children at most, a list of them would look like a binary tree.
      return has(LinkForm::leads_back, b, a) && has(LinkForm::leads_back, c, a) &&
             !has(LinkForm::agrees, any, a, a);
    case LinkForm::agrees:
      return b == c || has(LinkForm::agrees, c, any, a) || !is_chain_link(a);
    case LinkForm::is_end:
      return !is_chain_link(a) || (has(LinkForm::leads_back, any, b) && !are_inverse(a, b));
    case LinkForm::acyclic:
      return b.empty() ? !is_in_tree(a) : is_tree(a, b);
    case LinkForm::unshared:
      return b.empty() ? !leads_back(a) && !has(LinkForm::ring, a) && !is_in_unshared_tree(a)
                       : is_tree(a, b);
    case LinkForm::rises:
    case LinkForm::falls:
      return b.empty() ? !is_mirrored(claim) : has(form, a, "", c) && has(opposite(form), b, "", c);
    default:
      return true;
    }
  }

private:
  /// Stands for every link.
  static constexpr std::string_view any = "*";

  [[nodiscard]] bool has(LinkForm form, std::string_view a, std::string_view b = "",
                         std::string_view c = "") const {
    const auto is = [](std::string_view wanted, const std::string& link) {
      return wanted == any ? !link.empty() : wanted == link;
    };
    return std::ranges::any_of(held_, [&](const LinkClaim& each) {
      return each.form == form && is(a, each.a) && is(b, each.b) && is(c, each.c);
    });
  }

  static LinkForm opposite(LinkForm order) {
    return order == LinkForm::rises ? LinkForm::falls : LinkForm::rises;
  }

  /// Whether it leads to the type that it is in.
  [[nodiscard]] bool is_chain_link(const std::string& link) const {
    return point_.find(MeasureName{abi::Measure::acyclic, {link}}.path()).has_value();
  }

  [[nodiscard]] bool leads_back(const std::string& link) const {
    return has(LinkForm::leads_back, link, any);
  }

  [[nodiscard]] bool are_inverse(const std::string& a, const std::string& b) const {
    return has(LinkForm::leads_back, a, b) || has(LinkForm::leads_back, b, a);
  }

  /// If both links have inverses, the claims about those already say everything.
  [[nodiscard]] bool is_tree(const std::string& a, const std::string& b) const {
    const auto leads_down = [&](const std::string& link) {
      return has(LinkForm::unshared, link) || leads_back(link);
    };
    return leads_down(a) && leads_down(b) && !(leads_back(a) && leads_back(b)) &&
           !are_inverse(a, b);
  }

  [[nodiscard]] bool is_in_pair(LinkForm form, const std::string& link) const {
    return std::ranges::any_of(held_, [&](const LinkClaim& each) {
      return each.form == form && !each.b.empty() && (each.a == link || each.b == link) &&
             is_tree(each.a, each.b);
    });
  }

  [[nodiscard]] bool is_in_tree(const std::string& link) const {
    return is_in_pair(LinkForm::acyclic, link);
  }

  [[nodiscard]] bool is_in_unshared_tree(const std::string& link) const {
    return is_in_pair(LinkForm::unshared, link);
  }

  /// Whether it is the order along another link, read backwards. One of the two is enough.
  [[nodiscard]] bool is_mirrored(const LinkClaim& order) const {
    return std::ranges::any_of(held_, [&](const LinkClaim& each) {
      return each.form == opposite(order.form) && each.b.empty() && each.c == order.c &&
             has(LinkForm::leads_back, each.a, order.a) &&
             (order.form == LinkForm::falls || !has(LinkForm::leads_back, order.a, each.a));
    });
  }

  std::span<const LinkClaim> held_;
  const Point& point_;
};

} // namespace

void propose_links(const View& view, Candidates& out) {
  const LinkRows rows(view);
  std::vector<LinkClaim> held;
  for (LinkClaim& claim : link_claims(view.point())) {
    const auto strongest = std::ranges::find_if(
        claim.wordings, [&](const Candidate& each) { return rows.supports(each); });
    if (strongest != claim.wordings.end()) {
      claim.wordings = {*strongest};
      held.push_back(std::move(claim));
    }
  }
  const LinkParts parts(held, view.point());
  for (const LinkClaim& claim : held) {
    if (view.terms.all || parts.fits(claim)) {
      out.push_back(claim.wordings[0]);
    }
  }
}

} // namespace tacit::inference
