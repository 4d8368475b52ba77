// That one call always came last may be a habit of the tests, and it takes many runs to tell. That
// a call releases its object is a fact about the code, which one run can show:
//
//   - the object's block is freed;
//   - the same handle is then handed out for another object.
//
// The rules that follow from such a fact are enforced if they held, as assertions are. A way to
// make an object that the runs lacked breaks none of them, if the object is then released.
//
// A call may also clear a field that a struct's first call pointed at new memory. But the caller
// owns the struct, and can fill or move it unseen. So rules on its calls need the usual evidence.
#include "inference/search/lifetimes.h"

#include "spec/expr/binder.h"
#include "spec/expr/call_forms.h"
#include "spec/logic/call_truths.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using FunctionNames = std::set<std::string>;

class LifetimeFinder {
public:
  LifetimeFinder(const View& view, const ProgramFacts& program_facts, Candidates& out)
      : point_(view.point()), program_facts_(program_facts), out_(out) {
    for (const uint32_t row : view.rows) {
      const std::string call = view.block.columns[0].text(row);
      const std::vector<std::string> before = earlier_calls(view.block, row);
      if (!is_note(call, before)) {
        previous_[call].insert(before.empty() ? "" : before[0]);
      } else if (call != reused_note && !before.empty()) {
        notes_[call].insert(before[0]);
        has_leak_ = has_leak_ || call == leak_note || before.back() == leak_note;
      } else if (before.size() == 2 && may_release(before[0]) && !is_query(before[1])) {
        releasers_.insert(before[0]);
      }
    }
    previous_.erase(std::string(end_of_life));
    // A handle that was used again after the call only came back from a getter.
    for (const auto& [call, earlier] : previous_) {
      std::erase_if(releasers_, [&](const std::string& each) { return earlier.contains(each); });
    }
  }

  void propose() {
    propose_for_heap();
    const auto type = program_facts_.types.find(point_.owner);
    if (type == program_facts_.types.end()) {
      std::ranges::for_each(releasers_, [&](const auto& each) { propose_for_handle(each); });
      return;
    }
    for (const auto& [releaser, acquirers] : type->second.releasers) {
      releasers_.insert(releaser);
    }
    for (const auto& [releaser, acquirers] : type->second.releasers) {
      propose_for_struct(releaser, acquirers);
    }
  }

private:
  [[nodiscard]] bool is_public(const std::string& name) const {
    return program_facts_.is_public(point_.owner, name);
  }
  [[nodiscard]] bool is_query(const std::string& name) const {
    return program_facts_.queries.contains(name);
  }
  [[nodiscard]] bool may_release(const std::string& name) const {
    return program_facts_.unary_functions.contains(name) && !is_query(name);
  }

  [[nodiscard]] bool has_note(std::string_view note, const std::string& name) const {
    const auto found = notes_.find(note);
    return found != notes_.end() && found->second.contains(name);
  }

  /// Whether it only ever begins a life, at a new address or at one that was released.
  [[nodiscard]] bool is_opener(const std::string& name) const {
    return !releasers_.contains(name) &&
           std::ranges::all_of(previous_.at(name), [&](const std::string& each) {
             return each.empty() || releasers_.contains(each);
           });
  }

  /// The functions that were called in the lives that the releaser ended.
  [[nodiscard]] FunctionNames calls_before(const std::string& releaser) const {
    FunctionNames found;
    for (std::vector<std::string> open{releaser}; !open.empty();) {
      const auto earlier = previous_.find(open.back());
      open.pop_back();
      for (const std::string& each :
           earlier == previous_.end() ? FunctionNames() : earlier->second) {
        if (previous_.contains(each) && !releasers_.contains(each) && found.insert(each).second) {
          open.push_back(each);
        }
      }
    }
    return found;
  }

  void add(CallForm form, const std::vector<std::string>& names,
           Reason reason = Reason::assertion) {
    if (!std::ranges::all_of(names, std::bind_front(&LifetimeFinder::is_public, this))) {
      return;
    }
    const Expr claim = bind_condition(call_form(form, names), point_);
    std::erase_if(out_, [&](const Candidate& each) { return are_same(each.claim, claim); });
    constexpr double as_a_coin = 0.7;
    out_.push_back({.claim = claim,
                    .topic = Topic::order,
                    .surprise = reason == Reason::assertion ? 0 : as_a_coin,
                    .reason = reason});
  }

  void propose_for_heap() {
    std::vector<std::string> makers;
    bool is_ever_freed = false;
    for (const std::string& name : FunctionNames(notes_[std::string(freed_note)])) {
      is_ever_freed = is_ever_freed || is_public(name);
      if (is_public(name) && !has_note(leak_note, name) && !has_note(lent_note, name)) {
        makers.push_back(name);
      }
    }
    if (is_ever_freed) {
      add(CallForm::no_use_after_free, {});
    }
    if (!makers.empty()) {
      // If no object of the type ever stayed, the makers that the tests lack are meant too. A plain
      // `void *` stands for many types.
      const bool is_of_whole_type = !has_leak_ && point_.owner != "void *";
      add(CallForm::no_leak, is_of_whole_type ? std::vector<std::string>() : makers);
    }
  }

  /// Where a life can end in several ways, none of them is owed.
  void propose_release(const std::string& opener, const std::string& releaser) {
    const auto is_an_alternative = [&](const std::string& other) {
      return other != releaser && calls_before(other).contains(opener);
    };
    if (is_opener(opener) && !is_query(opener) &&
        std::ranges::none_of(releasers_, is_an_alternative)) {
      add(CallForm::followed_by, {opener, releaser});
    }
  }

  void propose_for_handle(const std::string& releaser) {
    add(CallForm::final, {releaser});
    for (const std::string& each : calls_before(releaser)) {
      propose_release(each, releaser);
    }
  }

  /// The caller owns the struct, and may set it up again.
  void propose_for_struct(const std::string& releaser, const FunctionNames& acquirers) {
    const FunctionNames calls = calls_before(releaser);
    // A container that gets its memory as it is used is as good as new once it is cleared.
    if (std::ranges::any_of(calls, [&](const std::string& each) {
          return acquirers.contains(each) && !is_opener(each);
        })) {
      return;
    }
    std::vector<std::string> names{releaser};
    for (const std::string& each : calls) {
      const bool needs_a_live_object =
          std::ranges::none_of(previous_.at(each), [&](const std::string& earlier) {
            return earlier.empty() || releasers_.contains(earlier);
          });
      if (needs_a_live_object && is_public(each)) {
        names.push_back(each);
      }
    }
    if (names.size() > 1) {
      add(CallForm::unusable_after, names, Reason::samples);
    }
  }

  const Point& point_;
  const ProgramFacts& program_facts_;
  Candidates& out_;
  /// What has come straight before each function. The empty name stands for nothing.
  std::map<std::string, FunctionNames> previous_;
  std::map<std::string, FunctionNames, std::less<>> notes_; ///< the functions that have each
  FunctionNames releasers_;
  bool has_leak_ = false;
};

} // namespace

void propose_lifetimes(const View& view, const ProgramFacts& program_facts, Candidates& out) {
  if (view.point().kind == PointKind::order && view.point().footprint.is_known) {
    LifetimeFinder(view, program_facts, out).propose();
  }
}

} // namespace tacit::inference
