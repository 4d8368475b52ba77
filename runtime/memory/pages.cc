#include "runtime/memory/pages.h"

#include "abi/values.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>

#include <linux/membarrier.h>
#include <sys/rseq.h>
#include <sys/single_threaded.h>
#include <sys/uio.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C library's name
extern "C" void* __curbrk;

namespace tacit::runtime {
namespace {

/// A page's PageOwner, and one of the answers below.
using PageState = std::atomic<uint8_t>;
constexpr uint8_t owner_bits = 0x0F;
constexpr uint8_t being_asked = 0x10;
constexpr uint8_t readable = 0x20;
constexpr uint8_t unreadable = 0x40;

constexpr uintptr_t table_span = uintptr_t{1} << 30U;
constexpr size_t table_count = (abi::address_mask + 1) / table_span;
using PageTable = std::array<PageState, table_span / page_bytes>;
/// Of a larger reservation, only the start gets an owner. That costs a byte for each page.
constexpr size_t max_owned_bytes = size_t{16} << 30U;

constinit std::atomic<PageTable*>* page_tables = nullptr;
constinit PageOwner (*find_page_owner)(uintptr_t) = nullptr;
std::atomic<uint32_t> changes_under_way = 0;
/// Held while a page is `being_asked`. A thread that finds it taken does without.
std::atomic<bool> is_asking = false;
std::atomic<bool> has_unowned_mapping = false;

PageState* find_state(uintptr_t address) {
  PageTable* table = page_tables == nullptr || address > abi::address_mask
                         ? nullptr
                         : page_tables[address / table_span].load();
  return table == nullptr ? nullptr : &(*table)[address % table_span / page_bytes];
}

PageState* make_state(uintptr_t address) {
  if (page_tables != nullptr && address <= abi::address_mask && find_state(address) == nullptr) {
    auto* fresh = map_memory<PageTable>(sizeof(PageTable));
    if (PageTable* none = nullptr;
        !page_tables[address / table_span].compare_exchange_strong(none, fresh)) {
      enter_kernel(SYS_munmap, {static_cast<long>(address_of(fresh)), sizeof(PageTable)});
    }
  }
  return find_state(address);
}

/// Visits the states that `reach` gives for those bytes.
template <typename Visit>
void for_each_state(uintptr_t begin, size_t bytes, PageState* (*reach)(uintptr_t), Visit visit) {
  const uintptr_t limit = page_tables == nullptr ? 0 : abi::address_mask;
  const uintptr_t end = begin < limit ? begin + std::min(bytes, limit - begin) : 0;
  for (uintptr_t at = begin; at < end; at = (at | (table_span - 1)) + 1) {
    const uintptr_t last = std::min(end - 1, at | (table_span - 1));
    if (PageState* first = reach(at)) {
      std::for_each_n(first, last / page_bytes - at / page_bytes + 1, visit);
    }
  }
}

rseq* own_sequences() {
  return at_address<rseq>(address_of(__builtin_thread_pointer()) +
                          static_cast<uintptr_t>(__rseq_offset));
}

/// The C library lowers the break unheard, if the program has asked it to trim its heap.
bool is_current(uint8_t state, uintptr_t address) {
  return static_cast<PageOwner>(state & owner_bits) != PageOwner::program_break ||
         address < address_of(__curbrk);
}

/// The kernel copies bytes of one page, and its answer is kept if that is safe. A change that
/// begins after the page is marked removes the mark, and one that began before is counted.
bool copy_and_remember(uint8_t* to, uintptr_t from, size_t bytes) {
  const PageOwner given = owner_of_page(from);
  const PageOwner owner = given == PageOwner::none ? find_page_owner(from) : given;
  PageState* state =
      owner == PageOwner::none || owner == PageOwner::volatile_page ? nullptr : make_state(from);
  if (state == nullptr || is_asking.exchange(true)) {
    return copy_by_kernel(to, from, bytes);
  }
  auto unasked = static_cast<uint8_t>(given);
  uint8_t marked = unasked | being_asked;
  const bool may_keep = state->compare_exchange_strong(unasked, marked) && changes_under_way == 0 &&
                        (given == owner || find_page_owner(from) == owner);
  const bool is_copied = copy_by_kernel(to, from, bytes);
  const uint8_t answered = static_cast<uint8_t>(owner) | (is_copied ? readable : unreadable);
  state->compare_exchange_strong(marked, may_keep ? answered : static_cast<uint8_t>(given));
  is_asking = false;
  return is_copied;
}

bool copy_within_page(uint8_t* to, uintptr_t from, size_t bytes) {
  const PageState* state = find_state(from);
  const uint8_t known = state == nullptr ? 0 : state->load(std::memory_order_relaxed);
  if ((known & (readable | unreadable)) == 0) {
    return copy_and_remember(to, from, bytes);
  }
  if ((known & unreadable) != 0) {
    return false;
  }
  rseq* sequences = own_sequences();
  const bool is_registered = static_cast<int32_t>(sequences->cpu_id) >= 0;
  return (is_registered && is_current(known, from) &&
          copy_if_unchanged(&sequences->rseq_cs, state, known, to, from, bytes)) ||
         copy_by_kernel(to, from, bytes);
}

/// Another change may have forgotten an answer, and not yet have stopped its readers.
void stop_readers(bool was_readable) {
  if ((was_readable || changes_under_way > 1) && __libc_single_threaded == 0) {
    enter_kernel(SYS_membarrier, {MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ});
  }
}

void forget_bits(uintptr_t begin, size_t bytes, uint8_t kept_bits) {
  uint8_t forgotten = 0;
  for_each_state(begin, bytes, find_state, [&](PageState& state) {
    if ((state & ~kept_bits) != 0) {
      forgotten |= state.fetch_and(kept_bits);
    }
  });
  stop_readers((forgotten & readable) != 0);
}

/// The call reads its argument before it refuses the request.
bool is_readable(uintptr_t page) {
  constexpr long no_request = -1;
  return enter_kernel(SYS_rt_sigprocmask,
                      {no_request, static_cast<long>(page), 0, sizeof(uint64_t)}) == -EINVAL;
}

} // namespace

bool start_remembering_pages(PageOwner (*find_owner)(uintptr_t)) {
  if (has_restartable_copy && __rseq_size != 0 &&
      enter_kernel(SYS_membarrier, {MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_RSEQ}) == 0) {
    find_page_owner = find_owner;
    page_tables = map_memory<std::atomic<PageTable*>>(table_count * sizeof(PageTable*));
  }
  return page_tables != nullptr;
}

void stop_remembering_pages() {
  ++changes_under_way;
  PageChange().forget_answers(0, SIZE_MAX);
}

bool copy_by_kernel(uint8_t* to, uintptr_t from, size_t bytes) {
  const iovec local{to, bytes};
  const iovec remote{at_address(from), bytes};
  const long copied = enter_kernel(
      SYS_process_vm_readv, {enter_kernel(SYS_getpid, {}), static_cast<long>(address_of(&local)), 1,
                             static_cast<long>(address_of(&remote)), 1, 0});
  if (copied != -ENOSYS) {
    return copied == static_cast<long>(bytes);
  }
  // An emulator lacks that call.
  for (uintptr_t page = from & ~(page_bytes - 1); page < from + bytes; page += page_bytes) {
    if (page == 0 || !is_readable(page)) {
      return false;
    }
  }
  copy_bytes(to, at_address(from), bytes);
  return true;
}

bool copy_from_pages(uint8_t* to, uintptr_t from, size_t bytes) {
  if (page_tables == nullptr) {
    return copy_by_kernel(to, from, bytes);
  }
  for (size_t done = 0; done < bytes;) {
    const size_t piece = std::min(bytes - done, page_bytes - (from + done) % page_bytes);
    if (!copy_within_page(to + done, from + done, piece)) {
      return false;
    }
    done += piece;
    if (done < bytes && !is_page_remembered(from)) { // then nor are its neighbours, as a rule
      return copy_by_kernel(to + done, from + done, bytes - done);
    }
  }
  return true;
}

bool is_page_remembered(uintptr_t address) {
  const PageState* state = find_state(address);
  return state != nullptr && (state->load(std::memory_order_relaxed) & readable) != 0;
}

PageOwner owner_of_page(uintptr_t address) {
  const PageState* state = find_state(address);
  return static_cast<PageOwner>(state == nullptr ? 0 : *state & owner_bits);
}

void set_page_owner(uintptr_t begin, size_t bytes, PageOwner owner) {
  if (owner != PageOwner::older_mapping && (page_tables == nullptr || bytes > max_owned_bytes)) {
    has_unowned_mapping = true;
  }
  for_each_state(begin, std::min(bytes, max_owned_bytes), make_state, [&](PageState& state) {
    state.store(static_cast<uint8_t>(owner), std::memory_order_relaxed);
  });
}

void replace_page_owner(uintptr_t begin, size_t bytes, PageOwner former, PageOwner owner) {
  const auto reach = former == PageOwner::none ? make_state : find_state;
  const PageChange change;
  uint8_t forgotten = 0;
  for_each_state(begin, bytes, reach, [&](PageState& state) {
    if (static_cast<PageOwner>(state & owner_bits) == former) {
      forgotten |= state.exchange(static_cast<uint8_t>(owner));
    }
  });
  if (former != PageOwner::none) {
    stop_readers((forgotten & readable) != 0);
  }
}

bool for_each_mapping(void (*visit)(void*, uintptr_t, size_t), void* context) {
  const auto is_mapped = [](const PageState& state) {
    const auto owner = static_cast<PageOwner>(state.load(std::memory_order_relaxed) & owner_bits);
    return owner == PageOwner::mapping || owner == PageOwner::volatile_page;
  };
  if (has_unowned_mapping) {
    return false;
  }
  for (size_t i = 0; page_tables != nullptr && i < table_count; ++i) {
    const PageTable* table = page_tables[i].load(std::memory_order_relaxed);
    if (table == nullptr) {
      continue;
    }
    for (const PageState* end = table->begin(); end != table->end();) {
      const PageState* begin = std::find_if(end, table->end(), is_mapped);
      end = std::find_if_not(begin, table->end(), is_mapped);
      visit(context, i * table_span + static_cast<size_t>(begin - table->begin()) * page_bytes,
            static_cast<size_t>(end - begin) * page_bytes);
    }
  }
  return true;
}

PageChange::PageChange() : is_counted_(page_tables != nullptr) {
  if (is_counted_) {
    ++changes_under_way;
  }
}

PageChange::~PageChange() {
  if (is_counted_) {
    --changes_under_way;
  }
}

void PageChange::forget_answers(uintptr_t begin, size_t bytes) const {
  if (is_counted_) {
    forget_bits(begin, bytes, owner_bits);
  }
}

void PageChange::forget_owner(uintptr_t begin, size_t bytes) const {
  if (is_counted_) {
    forget_bits(begin, bytes, 0);
  }
}

} // namespace tacit::runtime
