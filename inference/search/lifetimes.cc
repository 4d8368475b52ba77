// That one call always came last may be a habit of the tests, and it takes many runs to tell. That
// a call releases its object is a fact about the code, which one run can show:
//
//   - the object's block is freed;
//   - the same handle is then handed out for another object.
//
// The rules that follow from such a fact are enforced if they held, as assertions are. A way to
// make an object that the runs lacked breaks none of them, if the object is then released.
//
// A struct belongs to its caller, who can move it, fill it or set it up again unseen, and any
// object may be kept until the program ends. So the rules on how a life ends are otherwise habits.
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

/// Of one pointer in a struct.
struct FieldUse {
  FunctionNames changers;
  FunctionNames given;   ///< those that found it set
  FunctionNames refused; ///< those that failed without it
};

class LifetimeFinder {
public:
  LifetimeFinder(const View& view, const ProgramFacts& program_facts, Candidates& out)
      : point_(view.point()), program_facts_(program_facts), out_(out) {
    for (const uint32_t row : view.rows) {
      const std::string call = view.block.columns[0].text(row);
      const std::vector<std::string> before = earlier_calls(view.block, row);
      if (!is_note(call, before)) {
        previous_[call].insert(before.empty() ? "" : before[0]);
      } else if (names_a_field(before)) {
        FieldUse& field = fields_[before[1]];
        (before[0] == changed_note ? field.changers
         : before[0] == given_note ? field.given
                                   : field.refused)
            .insert(call);
      } else if (call != reused_note && !before.empty()) {
        notes_[call].insert(before[0]);
        has_leak_ = has_leak_ || call == leak_note || call == kept_note;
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
    const bool is_handle = type == program_facts_.types.end();
    for (Candidate& each : out_) {
      each.is_habit = is_habit(*each.claim, is_handle);
    }
    if (is_handle) {
      std::ranges::for_each(releasers_, [&](const auto& each) { propose_for_handle(each); });
      return;
    }
    for (auto& [name, field] : fields_) {
      if (const auto writers = type->second.writers.find(Path::named(name));
          writers != type->second.writers.end()) {
        field.changers.insert(writers->second.begin(), writers->second.end());
      }
      if (is_set_up_once(field.changers, type->second)) {
        propose_for_field(name, field);
      }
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

  /// Whether it takes nothing else, and no call but one that begins a life has followed it.
  [[nodiscard]] bool may_tear_down(const std::string& name) const {
    return may_release(name) && std::ranges::all_of(previous_, [&](const auto& each) {
             return !each.second.contains(name) || begins_a_life(each.first) ||
                    has_note(freed_note, each.first);
           });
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

  [[nodiscard]] bool begins_a_life(const std::string& name) const {
    const auto earlier = previous_.find(name);
    return earlier != previous_.end() && earlier->second.contains("");
  }

  [[nodiscard]] bool is_habit(const Node& rule, bool is_handle) const {
    const auto is_set_up_by_caller = [&](const auto& each) {
      return begins_a_life(each.first) && !program_facts_.factories.contains(each.first);
    };
    switch (form_of(rule)) {
    case CallForm::last:
      return true;
    case CallForm::followed_by: // a call with a result may have failed, and then owes nothing
      return begins_a_life(names_in(rule)[0]) ||
             program_facts_.with_result.contains(names_in(rule)[0]);
    case CallForm::outside:
      return program_facts_.with_result.contains(names_in(rule)[1]);
    case CallForm::final:
      return !is_handle && std::ranges::any_of(previous_, is_set_up_by_caller);
    default:
      return false;
    }
  }

  void add(CallForm form, const std::vector<std::string>& names) {
    const Expr claim = bind_condition(call_form(form, names), point_);
    if (std::ranges::all_of(functions_in(*claim),
                            std::bind_front(&LifetimeFinder::is_public, this))) {
      std::erase_if(out_, [&](const Candidate& each) { return are_same(each.claim, claim); });
      // No search of memory can tell whether a program still holds a small integer, or a pointer
      // that the library holds too.
      out_.push_back({.claim = claim,
                      .topic = Topic::order,
                      .surprise = 0,
                      .is_habit = form == CallForm::followed_by,
                      .reason = Reason::assertion});
    }
  }

  void propose_for_heap() {
    std::vector<std::string> makers;
    bool is_ever_freed = false;
    for (const std::string& name : FunctionNames(notes_[std::string(freed_note)])) {
      is_ever_freed = is_ever_freed || is_public(name);
      if (is_public(name) && !has_note(leak_note, name) && !has_note(kept_note, name)) {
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

  /// Whether a call that begins a life points the field at memory which is later freed, and only a
  /// call that ends one changes it again. A container that gets its memory as it is used needs none
  /// to begin with.
  [[nodiscard]] bool is_set_up_once(const FunctionNames& changers, const TypeUse& use) const {
    const auto begins = [&](const std::string& name) {
      return std::ranges::all_of(previous_.at(name), [&](const std::string& each) {
        return each.empty() || (each != name && use.transitions.contains(each));
      });
    };
    return std::ranges::any_of(changers,
                               [&](const auto& each) { return has_note(freed_note, each); }) &&
           std::ranges::all_of(changers, [&](const std::string& each) {
             return !previous_.contains(each) || begins(each) || may_tear_down(each);
           });
  }

  /// To tear a struct down twice, or one that was never set up, is common in code that cleans up.
  void propose_for_field(const std::string& name, const FieldUse& field) {
    std::vector<std::string> names{name};
    std::ranges::copy_if(field.given, std::back_inserter(names), [&](const std::string& each) {
      return is_public(each) && !field.refused.contains(each) && !field.changers.contains(each) &&
             !may_tear_down(each);
    });
    if (names.size() > 1) {
      add(CallForm::unusable_without, names);
    }
  }

  const Point& point_;
  const ProgramFacts& program_facts_;
  Candidates& out_;
  /// What has come straight before each function. The empty name stands for nothing.
  std::map<std::string, FunctionNames> previous_;
  std::map<std::string, FunctionNames, std::less<>> notes_; ///< the functions that have each
  std::map<std::string, FieldUse> fields_;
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
