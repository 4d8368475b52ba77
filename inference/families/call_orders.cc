// The order in which functions are applied to one object.
#include "inference/families/families.h"
#include "spec/expr/binder.h"
#include "spec/expr/call_forms.h"
#include "spec/logic/call_truths.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Names = std::set<std::string>;
constexpr size_t max_order_rules = 24;
constexpr size_t max_firsts = 4;

/// What the samples show of the calls before one function's.
struct CallHistory {
  std::vector<std::vector<std::string>> all;
  Names sometimes;
  Names always;

  /// Whether `a` was always called, and later than `b`. With `may_lack`, only where `b` was called.
  [[nodiscard]] bool has_later(const std::string& a, const std::string& b, bool may_lack) const {
    return std::ranges::all_of(all, [&](const std::vector<std::string>& past) {
      const auto at = std::ranges::find(past, b);
      return std::ranges::find(past, a) < at || (may_lack && at == past.end());
    });
  }
};

class OrderFinder {
public:
  OrderFinder(const View& view, Candidates& out) : view_(view), out_(out) {
    for (const uint32_t row : view.rows) {
      const std::string call = view.block.columns[0].text(row);
      if (is_note(call, earlier_calls(view.block, row))) {
        continue;
      }
      CallHistory& history = call == end_of_life ? end_ : histories_[call];
      const std::vector<std::string>& past =
          history.all.emplace_back(earlier_calls(view.block, row));
      history.sometimes.insert(past.begin(), past.end());
      history.always = history.all.size() == 1 ? history.sometimes : history.always;
      std::erase_if(history.always,
                    [&](const std::string& each) { return std::ranges::count(past, each) == 0; });
      if (past.empty()) {
        firsts_.insert(call);
      } else {
        followers_[past[0]].insert(call);
      }
    }
  }

  void propose() {
    if (histories_.size() < 2) {
      return;
    }
    if (!firsts_.empty() && firsts_.size() <= std::min(histories_.size() / 2, max_firsts)) {
      add(CallForm::first, {firsts_.begin(), firsts_.end()});
    }
    for (const auto& [name, history] : histories_) {
      if (is_final(name) && end_.sometimes.contains(name)) {
        add(CallForm::final, {name});
      }
    }
    for_each_pair(&OrderFinder::propose_bracket);
    propose_last();
    for_each_pair(&OrderFinder::propose_precedence);
  }

private:
  void for_each_pair(void (OrderFinder::*propose_pair)(const std::string&, const std::string&)) {
    for (const auto& [a, before_a] : histories_) {
      for (const auto& [b, before_b] : histories_) {
        (this->*propose_pair)(a, b);
      }
    }
  }

  void add(CallForm form, const std::vector<std::string>& names) {
    const Point& point = view_.point();
    Candidate candidate{.claim = bind_condition(call_form(form, names), point),
                        .topic = Topic::order,
                        .surprise = 0.7,
                        .search_cost = static_cast<double>(names.size()) *
                                       std::log(static_cast<double>(histories_.size()))};
    for (const Expr& name :
         form == CallForm::first ? call_form(form, names)->operands : std::vector<Expr>()) {
      candidate.hard_cases.push_back(make(Op::equal, {variable_at(point, 0), name}));
    }
    // That one call never follows another is informative only for objects that had both.
    if (form == CallForm::never_after) {
      candidate.hard_cases = {bind_condition(call_form(CallForm::final, {names[0]}), point)};
    }
    if (++count_ <= max_order_rules) {
      out_.push_back(candidate);
    }
  }

  [[nodiscard]] bool is_final(const std::string& name) const {
    return std::ranges::none_of(
        histories_, [&](const auto& each) { return each.second.sometimes.contains(name); });
  }

  [[nodiscard]] bool is_sole_first(const std::string& name) const { return firsts_ == Names{name}; }

  /// Every object's life ends with one of a few calls, after which it can only be initialised
  /// again.
  void propose_last() {
    std::vector<std::string> lasts;
    for (const auto& [name, followers] : followers_) {
      const auto begins_anew = [&](const std::string& each) {
        return each == end_of_life || (firsts_.contains(each) && each != name);
      };
      if (!followers.contains(std::string(end_of_life))) {
        continue;
      }
      if (!std::ranges::all_of(followers, begins_anew)) {
        return;
      }
      lasts.push_back(name);
    }
    const bool is_stated =
        lasts.size() == 1 && firsts_.size() == 1 && closed_.contains({*firsts_.begin(), lasts[0]});
    if (!lasts.empty() && lasts.size() <= std::min(histories_.size() / 2, max_firsts) &&
        !is_stated) {
      add(CallForm::last, lasts);
    }
  }

  /// `a` and `b` take turns, as lock and unlock do.
  void propose_bracket(const std::string& a, const std::string& b) {
    if (a == b || !histories_[b].has_later(a, b, false) || !histories_[a].has_later(b, a, true)) {
      return;
    }
    // Calls that each occur once form a bracket only from the first of them to the last.
    const bool repeats = histories_[a].sometimes.contains(a);
    if (!repeats && !(is_sole_first(a) && is_final(b))) {
      return;
    }
    if (end_.sometimes.contains(a) && end_.has_later(b, a, true)) {
      add(CallForm::followed_by, {a, b});
      closed_.emplace(a, b);
    }
    for (const auto& [name, history] : histories_) {
      if (repeats && name != a && history.has_later(a, b, false)) {
        add(CallForm::between, {name, a, b});
        bracketed_.emplace(name, a);
      } else if (repeats && name != a && name != b && history.sometimes.contains(a) &&
                 history.has_later(b, a, true)) {
        add(CallForm::outside, {name, a, b});
      }
    }
  }

  void propose_precedence(const std::string& name, const std::string& other) {
    const CallHistory& history = histories_[name];
    const bool is_indirect = std::ranges::any_of(history.always, [&](const std::string& step) {
      return histories_[step].always.contains(other);
    });
    if (history.always.contains(other) && !is_sole_first(other) && !is_indirect &&
        !bracketed_.contains({name, other})) {
      add(CallForm::only_after, {name, other});
    }
    // Of the functions that it never follows, those that can come right after it are the most
    // informative.
    const bool leads_to_it =
        std::ranges::any_of(histories_[other].all, [&](const std::vector<std::string>& past) {
          return !past.empty() && past[0] == name;
        });
    if (leads_to_it && !history.sometimes.contains(other) && !is_final(other) &&
        !firsts_.contains(name)) {
      add(CallForm::never_after, {name, other});
    }
  }

  const View& view_;
  Candidates& out_;
  size_t count_ = 0;
  std::map<std::string, CallHistory> histories_;
  CallHistory end_;
  Names firsts_;
  std::map<std::string, Names> followers_; ///< what has come straight after each function
  std::set<std::pair<std::string, std::string>> closed_;
  std::set<std::pair<std::string, std::string>> bracketed_;
};

} // namespace

void propose_call_orders(const View& view, Candidates& out) {
  OrderFinder(view, out).propose();
}

} // namespace tacit::inference
