// Reads memory that no heap block, stack frame or instrumented file vouches for.
//
// Only the kernel can read any address without a crash, and a system call for each pointer is far
// too slow. So its answer is remembered for the page, if that has an owner whose changes the
// runtime hears of (mappings.h and guards.h). Whatever is about to change a page first has the
// answer forgotten. A later read tests the answer and copies the bytes in one restartable sequence,
// which the kernel aborts at a signal, and when another thread forgets an answer. So no page can go
// away between the test and the copy, and no thread ever waits for another.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

enum class PageOwner : uint8_t {
  none,
  mapping,       ///< anonymous memory that the program mapped
  older_mapping, ///< the main stack, or anonymous memory that is older than the runtime
  stack,         ///< of a thread that is alive
  program_break, ///< what sbrk hands out
  image,         ///< an executable or a library
  volatile_page, ///< may become unreadable with no call to hear of, as a mapped file does
};

/// Until this is called, and where there are no restartable sequences, the kernel reads all.
/// `find_owner` is asked about pages that were given none. Returns whether it has started.
bool start_remembering_pages(PageOwner (*find_owner)(uintptr_t address));
void stop_remembering_pages();

/// Both return false if those bytes cannot be read.
bool copy_by_kernel(uint8_t* to, uintptr_t from, size_t bytes);
bool copy_from_pages(uint8_t* to, uintptr_t from, size_t bytes);
/// Whether `copy_from_pages` needs no system call there.
bool is_page_remembered(uintptr_t address);

PageOwner owner_of_page(uintptr_t address);
/// For pages that have just been mapped.
void set_page_owner(uintptr_t begin, size_t bytes, PageOwner owner);
/// Of those pages, the ones that belong to `former`.
void replace_page_owner(uintptr_t begin, size_t bytes, PageOwner former, PageOwner owner);

/// Visits each stretch of pages that the program mapped and may have stored pointers in. Returns
/// false if it has mapped some that are not known.
bool for_each_mapping(void (*visit)(void* context, uintptr_t begin, size_t bytes), void* context);

/// Lives across a call that changes pages. No answer is remembered meanwhile.
class PageChange {
public:
  PageChange();
  ~PageChange();
  PageChange(const PageChange&) = delete;
  PageChange& operator=(const PageChange&) = delete;

  /// Once either has returned, only the kernel is reading those pages.
  void forget_answers(uintptr_t begin, size_t bytes) const;
  void forget_owner(uintptr_t begin, size_t bytes) const;

private:
  bool is_counted_;
};

} // namespace tacit::runtime
