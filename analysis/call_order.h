// Follows which functions are applied to each object, and in what order.
//
// Every rule about order speaks of one call and of which of two earlier functions came last. So a
// call becomes a sample only if it shows such a fact for the first time in the run.
#pragma once

#include "trace/model/run.h"

#include <deque>
#include <map>

#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::analysis {

class CallOrders {
public:
  /// What follows one function, as it applies to one type. It lives as long as this does.
  trace::ObjectWatcher& watcher_for(const trace::Point& entry, const trace::ObjectUse& use);
  /// Gives the consumer each type's samples.
  void finish(const trace::Run& run, trace::RunConsumer& consumer);

private:
  static constexpr size_t end_number = 63;

  struct Life {
    std::string history; ///< the functions' numbers, latest first
    uint64_t pointer = 0;

    trace::Event last;
    bool is_repeating = false;
  };
  /// What has been seen before calls of one function.
  struct Facts {
    std::array<uint64_t, end_number> earlier{}; ///< those that were called before each, or never
    uint64_t absent = 0;
    uint64_t previous = 0;
  };
  struct Type {
    trace::PointPtr point;
    std::vector<std::string> names;
    std::map<size_t, Facts> facts;
    trace::Block samples{.columns = std::vector<trace::Column>(2)};
    bool has_too_many = false;
    /// By thread and address, because the records of two threads do not come in order of time.
    boost::unordered_flat_map<uint64_t, Life> lives;
    std::pair<uint64_t, Life*> latest{};
  };

  struct Verb : trace::ObjectWatcher {
    Type* type = nullptr;
    uint8_t number = 0;
    bool begins_life = false;
    bool ends_life = false;

    /// Within a function that returns such an object, calls on a new one are part of its making.
    void applied(uint64_t pointer, const trace::Event& event, bool is_within_maker) override;
    /// Only an object that is new counts.
    void returned(uint64_t pointer, const trace::Event& event) override;
  };

  static Life* life_of(Type& type, uint64_t pointer, const trace::Event& event);
  static void note(Type& type, size_t number, const Life& life, const trace::Event& event);
  static void advance(const Verb& verb, Life& life, const trace::Event& event);

  std::map<std::string, Type> types_;
  std::deque<Verb> verbs_;
};

} // namespace tacit::analysis
