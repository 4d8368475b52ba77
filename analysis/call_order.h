// Follows which functions are applied to each object, and in what order.
//
// Every rule about order speaks of one call and of which of two earlier functions came last. So a
// call becomes a sample only if it shows such a fact for the first time in the run.
#pragma once

#include "trace/model/run.h"

#include <bitset>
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
  /// A function gets its number with its first outermost call on an object of the type.
  static constexpr size_t end_number = 255;
  using Functions = std::bitset<end_number + 1>;

  struct Life {
    std::string history; ///< the functions' numbers, latest first
    uint64_t pointer = 0;

    trace::Event last;
    bool is_repeating = false;
  };
  /// What has been seen before calls of one function.
  struct Facts {
    std::vector<Functions> earlier; ///< those that were called before each, or never
    Functions absent;
    Functions previous;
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
    std::string name;
    std::optional<uint8_t> number;
    bool begins_life = false;
    bool ends_life = false;

    /// Within a function that returns such an object, calls on a new one are part of its making.
    void applied(uint64_t pointer, const trace::Event& event, bool is_within_maker) override;
    /// Only an object that is new counts.
    void returned(uint64_t pointer, const trace::Event& event) override;
  };

  static Life* life_of(Type& type, uint64_t pointer, const trace::Event& event);
  static void note(Type& type, size_t number, const Life& life, const trace::Event& event);
  /// Nothing if the type has too many functions.
  static std::optional<uint8_t> number_for(Type& type, const std::string& name);
  static void advance(Verb& verb, Life& life, const trace::Event& event);

  std::map<std::string, Type> types_;
  std::deque<Verb> verbs_;
};

} // namespace tacit::analysis
