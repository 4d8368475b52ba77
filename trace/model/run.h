// A run is the unit of evidence. Whatever reads runs hands each to a consumer of its own.
#pragma once

#include "base/child.h"
#include "trace/model/block.h"
#include "trace/model/distinctions.h"

#include <functional>

namespace tacit::trace {

/// What a Listed without a signature has in place of a file. Traces store these by number.
enum class Listing : uint8_t {
  type_file,  ///< a file that defines the type of some function's object
  type,       ///< such a type
  global,     ///< a global that some function records; each object file also lists an empty name
  definition, ///< the line and the code of the function before it, as varints
  literals,   ///< the constants of an object file, as Literals::encode gives them
};

/// A function that was instrumented, whether or not it ran. Without a signature, a name of another
/// kind, and then `exits` is a Listing.
struct Listed {
  std::string file;
  std::string signature;
  uint64_t exits = 0;
  int line = 0;
  uint64_t code = 0; ///< a hash of its body once macros are expanded; 0 if that is not known

  [[nodiscard]] bool is(Listing listing) const {
    return signature.empty() && exits == static_cast<uint64_t>(listing);
  }
};

/// Calls that a run made and that were not recorded, or only in part.
struct Loss {
  std::string signature; ///< of their function; empty where that is not known
  std::string cause;     ///< as a report words it: "it ran in a signal handler during a probe"
  uint64_t calls = 0;    ///< 0 where they were not counted
};

/// Text from the environment, or from a file outside the checkout, which no report may quote.
struct Excerpt {
  std::string source; ///< `$NAME`, or a path
  std::string text;
};

/// Begins a Run::input that only names a pipe, or a file that tacit could not read in time.
inline constexpr std::string_view unseen_input = "unseen:";

struct Run {
  std::string name; ///< the trace file's name where there is one
  std::string test; ///< what the program called the run, if it did
  std::vector<std::string> command;
  std::string build; ///< the executable's build id, in hex
  /// A digest of standard input, or empty if there was none. Runs are repeats only if it is equal.
  std::string input;
  abi::Ending ending = abi::Ending::unknown;
  int code = 0; ///< the exit status or the signal
  /// Whether an instrumented process started this one, and went on to exit with 0. Known only for a
  /// run that died of a signal. A shell's success says nothing: it may never have looked.
  bool starter_succeeded = false;
  std::string incomplete; ///< why some samples were not recorded, if so
  std::string unreturned; ///< where a Daikon trace ends, if it does so inside a call
  uint32_t sampling = 1;  ///< see abi::Session
  /// Orders runs as they were given, and is the same each time that they are read.
  std::pair<size_t, size_t> position;

  /// Of the runs that one command makes, only the first to load an object file lists its functions.
  std::vector<Listed> catalogue;
  std::vector<Loss> losses;
  std::vector<Excerpt> outside; ///< only what its records hold

  /// Whether a run with another `input` may have read the same bytes all the same.
  [[nodiscard]] bool has_unseen_input() const { return input.starts_with(unseen_input); }
  /// Whether it died of a fault that its parent did not expect.
  [[nodiscard]] bool crashed() const;
  /// Whether it died of a fault, and whatever started it expected that.
  [[nodiscard]] bool died_as_expected() const;
  /// Whether another process, or the kernel, ended it before it was done.
  [[nodiscard]] bool was_killed() const;
};

/// Is told of each freed heap block that may hold an object which some function handed out.
class HeapWatcher {
public:
  virtual ~HeapWatcher() = default;

  /// `pointer` is the block's start, with the number of its allocation.
  virtual void freed(uint64_t pointer, uint64_t bytes, uint32_t thread) = 0;
};

/// Is told each time that one function is applied to an object, in its thread's order of time.
class ObjectWatcher {
public:
  virtual ~ObjectWatcher() = default;

  /// `pointer` is as it was recorded, with the number of its allocation. `is_within_maker` says
  /// that a caller returns such an object.
  virtual void applied(uint64_t pointer, const Event& event, bool is_within_maker) = 0;
  /// The object is the function's result.
  virtual void returned(uint64_t pointer, const Event& event) = 0;
  /// Several watchers may share one.
  virtual HeapWatcher* heap_watcher() { return nullptr; }
};

/// Bytes that the program read or wrote through the C library.
struct Transfer {
  uint64_t order = 0; ///< as for an Event
  uint32_t thread = 0;
  bool is_input = false;
  uint64_t descriptor = 0;
  std::string bytes;
};

enum class Delivery : uint8_t {
  plain,
  weighted, ///< equal samples may come as one row, and late: see Block::weights. It wants every
            ///< call.
  in_order, ///< `caught_up` is called often
  summed,   ///< a reader that can may call `add_sums` in place of `add`
};

/// Of the hashes of one variable's values. Of an address, only whether it is null counts.
struct Sum {
  uint64_t unordered = 0;
  uint64_t ordered = 0;

  void add(uint64_t hash) { ordered += unordered += hash; }
};

/// Of one point in one run. The sums of equal values are equal only if the readers are the same.
struct PointSums {
  PointPtr point;
  uint64_t samples = 0;
  std::vector<Sum> columns;
  bool has_written = false; ///< of an entry: whether output was written within any such call
};

class RunConsumer {
public:
  virtual ~RunConsumer() = default;
  /// Several threads may call this at once, but never for points of one identity.
  virtual void add(const PointPtr& point, const Block& block) = 0;
  virtual void finish(const Run& run) = 0;
  /// Once for each point that has samples. The sums of its values on entry are 0.
  virtual void add_sums(const PointSums& /*sums*/, bool /*has_threads*/) {}
  [[nodiscard]] virtual Delivery delivery() const { return Delivery::plain; }
  /// With weighted delivery, how many of a function's first calls must each come as they were made.
  [[nodiscard]] virtual size_t calls_in_full(const Point& /*exit*/) const { return 0; }
  /// With weighted delivery, one later call may then stand for all that it cannot be told from, and
  /// the first of those comes with its callers. Otherwise only equal calls are one, and none of the
  /// later ones need have callers.
  virtual std::optional<Distinctions> distinctions(const PointPtr& /*point*/) { return {}; }
  /// Readers may skip the samples of a point that is not wanted, but for one of each return site.
  virtual bool wants(const PointPtr& /*point*/) { return true; }
  /// The sorted columns that it reads, or null for all. They may leave the others empty.
  virtual const std::vector<size_t>* columns_read(const PointPtr& /*point*/) { return nullptr; }
  /// They may skip both ends of a call too, and then no longer know which objects are in use. This
  /// is asked while other threads call `add`.
  [[nodiscard]] virtual bool wants_call(const Frame& /*frame*/) const { return true; }
  /// No thread has an earlier sample than those still to come. With the transfers since last time.
  virtual void caught_up(std::span<const Transfer> /*transfers*/) {}
  /// Asked once for each object of each function, by readers that know objects apart.
  virtual std::vector<ObjectWatcher*> watchers(const Point& /*entry*/, const ObjectUse& /*use*/) {
    return {};
  }
};

/// Called once for each run, possibly from several threads at once.
using MakeConsumer = std::function<std::unique_ptr<RunConsumer>()>;

/// Gives each run to a consumer of each.
MakeConsumer to_both(const MakeConsumer& first, const MakeConsumer& second);

/// Hands on a block and the samples of types that it holds, and empties it.
void deliver(const PointPtr& point, Block& block, RunConsumer& consumer);

} // namespace tacit::trace
