// Follows which functions are applied to each object, and in what order.
//
// Every rule about order speaks of one call and of which of two earlier functions came last. So a
// call becomes a sample only if it shows such a fact for the first time in the run. What a run
// shows of a function as a whole, such as that its results leak, becomes a note: see
// spec/logic/call_truths.h.
#pragma once

#include "analysis/handed_objects.h"
#include "analysis/pointer_fields.h"

#include <deque>
#include <map>
#include <set>

namespace tacit::analysis {

class CallOrders {
public:
  /// What follows one function, as it applies to one type. It lives as long as this does.
  trace::ObjectWatcher& watcher_for(const trace::Point& entry, const trace::ObjectUse& use);
  /// For the rules that go by a struct's state. Several threads may call it at once.
  void add(const trace::Point& point, const trace::Block& block) { fields_.add(point, block); }
  /// Gives the consumer each type's samples.
  void finish(const trace::Run& run, trace::RunConsumer& consumer);
  /// Whether every function that ran knows the type's objects only as handles.
  [[nodiscard]] bool is_handle(const std::string& type) const;

private:
  /// A function gets its number with its first outermost call on an object of the type.
  static constexpr size_t end_number = 255;
  using Functions = std::bitset<end_number + 1>;
  struct Watcher;

  /// The calls on one object in one thread.
  struct Life {
    std::string history; ///< the functions' numbers, latest first
    uint64_t pointer = 0;
    uint64_t maker_call = 0; ///< that handed a handle out
    trace::Event last;
    bool is_repeating = false;
    bool needs_no_end = false;  ///< so its last call says nothing
    bool may_be_shared = false; ///< its maker gave it again, perhaps as a further reference
  };
  /// What has been seen before calls of one function.
  struct Facts {
    std::vector<Functions> earlier; ///< those that were called before each, or never
    Functions absent;
    Functions previous;
  };
  /// A call on a handle within a function that hands out such handles. Only that function's result
  /// shows whether the call was part of making it.
  struct DeferredCall {
    Watcher* watcher;
    uint64_t pointer;
    trace::Event event;
  };
  struct Type {
    trace::PointPtr point;
    std::vector<std::string> names;
    std::map<size_t, Facts> facts;
    Functions followed; ///< by another call on the same object
    trace::Block samples{.columns = std::vector<trace::Column>(2)};
    std::vector<uint64_t> subjects; ///< the pointer that each sample is about, or 0 for a note
    bool is_handle = true;
    /// The only thread that has used each handle, or nothing if several have.
    boost::unordered_flat_map<uint64_t, std::optional<uint32_t>> users;
    std::set<std::pair<uint8_t, const Watcher*>> reuses; ///< the last call, and the maker
    bool has_too_many = false;
    /// By thread and address, because the records of two threads do not come in order of time.
    boost::unordered_flat_map<uint64_t, Life> lives;
    std::pair<uint64_t, Life*> latest{};
    std::map<uint32_t, std::vector<DeferredCall>> deferred; ///< by thread

    /// Nothing if the type has too many functions.
    std::optional<uint8_t> number_for(const std::string& name);
    /// Null for a null pointer, or if there is no room. With `must_exist`, none is added.
    Life* life_of(uint64_t pointer, uint32_t thread, bool must_exist = false);
    [[nodiscard]] std::string names_in(const Life& life) const;
    void add_sample(std::string_view call, std::string_view before, const trace::Event& event,
                    uint64_t subject = 0);
    void note_user(uint64_t pointer, uint32_t thread);
    /// No thread sees the whole life of a handle that several use.
    [[nodiscard]] bool is_seen_in_part(uint64_t pointer) const;
    [[nodiscard]] trace::Block sure_samples() const;
    void add_if_new(size_t number, const Life& life, const trace::Event& event);
    /// But for the calls on `made` that came after `maker_call` began.
    void apply_deferred(uint32_t thread, uint64_t made = 0, uint64_t maker_call = 0);
    void end_lives(const HandedObjects& heap);
  };

  struct Watcher : trace::ObjectWatcher {
    Type* type = nullptr;
    HandedObjects* heap = nullptr;
    std::string name;
    std::optional<uint8_t> number;
    bool begins_life = false;
    bool ends_life = false;
    bool is_handle = false;
    uint8_t integer_bits = 0;
    bool is_stored = false; ///< a struct that comes through a parameter, and begins no history
    bool is_public = false; ///< it was called from code that is not instrumented
    bool follows_pointer = false; ///< it reads or writes the object
    bool got_freed_object = false;
    Fates fates;

    /// Within a function that returns such an object, calls on a new one are part of its making.
    void applied(uint64_t value, const trace::Event& event, bool is_within_maker) override;
    /// Only an object that is new counts.
    void returned(uint64_t value, const trace::Event& event) override;
    trace::HeapWatcher* heap_watcher() override { return heap; }

    [[nodiscard]] uint64_t pointer_for(uint64_t value) const;
    void apply(uint64_t pointer, const trace::Event& event, bool needs_history);
    void hand_out_handle(uint64_t pointer, const trace::Event& event);
    void advance(Life& life, const trace::Event& event);
    void add_notes() const;
  };

  void note_fields();

  std::map<std::string, Type> types_;
  std::deque<Watcher> watchers_;
  HandedObjects heap_;
  PointerFields fields_;
};

} // namespace tacit::analysis
