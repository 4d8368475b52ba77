// Follows each heap object from the call that hands it out to the `free` of its block, wherever
// that is. What is left has leaked if the process, as it exited, found no way to reach it.
#pragma once

#include "trace/model/run.h"

#include <bitset>
#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::analysis {

/// What became of the objects that one function handed out.
struct Fates {
  bool takes_an_object = false;
  bool were_freed = false; ///< any of them
  bool were_left = false;  ///< any of them, lost or not
  std::optional<trace::Event> first_leak;
  bool leaked_to_caller = false; ///< no outer call handed that object on
};

class HandedObjects : public trace::HeapWatcher {
public:
  /// `fates` are the function's, and must stay where they are.
  void handed_out(Fates& fates, uint64_t pointer, const trace::Event& event);
  void freed(uint64_t pointer, uint64_t bytes, uint32_t thread) override;
  /// For a run that has done all that it meant to.
  void note_leaks();
  /// Whether the run holds all of the thread's calls, and the thread then exited with status 0.
  [[nodiscard]] bool is_whole(uint32_t thread) const { return whole_thread_ == thread; }

private:
  /// Of the nested calls that handed an object on, the innermost and the outermost.
  struct Object {
    Fates* inner;
    Fates* outer;
    trace::Event event; ///< of the outermost
  };

  boost::unordered_flat_map<uint64_t, Object> live_;                         ///< by pointer
  boost::unordered_flat_map<uint16_t, std::vector<uint64_t>> by_allocation_; ///< their pointers
  std::bitset<UINT16_MAX + 1> lost_;                                         ///< by allocation
  std::optional<uint32_t> whole_thread_;
};

/// The number that a recorded pointer has beside its address. It is 0 off the heap.
inline uint16_t allocation_of(uint64_t pointer) {
  return static_cast<uint16_t>(pointer >> abi::address_bits);
}

} // namespace tacit::analysis
