// Copies of calls that may still return though they are not on top of their thread's stack. A fiber
// that is suspended looks just like a call that longjmp has left, so the store is bounded, and
// forgets the oldest.
#pragma once

#include "abi/probes.h"
#include "trace/native/layout.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace tacit::trace {

struct OpenCall {
  const Layout* layout;
  abi::Call id;
  Event event;   ///< of its entry
  uint32_t line; ///< that it last called from, or 0
  bool has_gaps; ///< whether any value on entry may be other than present
  bool is_kept;
  bool is_skipped;  ///< see RunConsumer::wants_call; it then has no values
  bool has_written; ///< only known while summing
};

struct KeptCall {
  OpenCall call;
  abi::Call caller = 0;
  std::vector<int64_t> words; ///< its values on entry, as a part of a row
  std::string elements;
  bool is_shared = false; ///< with another process or run, where it may end as well
  bool has_ended = false;
  uint64_t age = 0;
};

class KeptCalls {
public:
  void add(KeptCall kept);
  void add_all(KeptCalls&& others);
  /// Valid until the next change.
  [[nodiscard]] KeptCall* find(abi::Call id);
  void end(abi::Call id);

private:
  void make_room();

  std::unordered_map<abi::Call, KeptCall> calls_;
  size_t bytes_ = 0;
  uint64_t added_ = 0;
};

/// A `carried` notice, which gives the call's entry to another run.
std::string carry(const KeptCall& kept);
/// Reads what follows the head of such a notice. The event has no frame yet.
KeptCall read_carried(base::ByteReader& in, base::Expansion& expansion);

} // namespace tacit::trace
