// Notes what the outermost calls on a struct make of its pointers: which they change, which they
// find set, and for lack of which they fail. A call fails so if it comes before the struct is set
// up or after it is torn down. The struct's state decides, and not its history, since its owner may
// move it or fill it unseen.
#pragma once

#include "trace/model/block.h"
#include "trace/model/point.h"

#include <map>
#include <mutex>

namespace tacit::analysis {

/// Of one run. Several threads may add to it at once.
class PointerFields {
public:
  struct Note {
    std::string type;
    std::string function;
    std::string_view kind; ///< see spec/logic/call_truths.h
    std::string field;

    auto operator<=>(const Note&) const = default;
  };

  /// The columns of an exit that show whether a call failed for lack of a pointer.
  static std::vector<size_t> columns_for_failures(const trace::Point& exit);

  void add(const trace::Point& point, const trace::Block& block);
  /// Each with the first call that showed it.
  [[nodiscard]] const std::map<Note, trace::Event>& notes() const { return notes_; }

private:
  struct Field {
    size_t view;
    size_t before; ///< the column of its value on entry
    size_t after;
    std::string name;
    /// The function reads it, and can fail. A query needs none, since it may rightly be asked of an
    /// empty struct.
    bool is_needed;
  };

  static std::vector<Field> fields_of(const trace::Point& exit);
  void add_field(const trace::Point& exit, const trace::Block& block, const Field& field);

  std::mutex mutex_;
  std::map<uint64_t, std::vector<Field>> fields_; ///< by the point's identity
  std::map<Note, trace::Event> notes_;
};

} // namespace tacit::analysis
