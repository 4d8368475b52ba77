#include "runtime/linking.h"

#include "runtime/memory/system.h"

#include <array>
#include <span>

#include <link.h>

// The start files define this, and pthread_atfork needs it even in a link without them.
asm(R"(
  .pushsection .rodata
  .weak __dso_handle
  .hidden __dso_handle
  .balign 8
__dso_handle: .quad 0
  .popsection
)");

// An ELF note leads to the entry point. Unlike a symbol, it cannot be hidden or stripped.
extern "C" [[gnu::used]] const tacit::abi::Probes*
tacit_attach_here(const tacit::abi::Module* module) {
  return __tacit_attach(module);
}
asm(R"(
  .pushsection .note.tacit, "a", @note
  .balign 4
  .long 6, 4, 2
  .asciz "tacit"
  .balign 4
  .long tacit_attach_here - .
  .popsection
)");

namespace tacit::runtime {
namespace {

/// The note above.
struct Note {
  ElfW(Nhdr) head;
  uint64_t name;
  int32_t distance; ///< from here to the entry point
} __attribute__((packed));

constexpr uint32_t note_type = 2;
constexpr std::array<uint8_t, sizeof(Note::name)> note_name{"tacit"};

Attach attach_in_notes(uintptr_t at, size_t bytes) {
  const auto padded = [](size_t size) { return (size + 3) & ~size_t{3}; };
  for (const uintptr_t end = at + bytes; at + sizeof(Note) <= end;) {
    const auto note = load<Note>(at_address(at));
    if (note.head.n_type == note_type && note.name == load<uint64_t>(note_name.data())) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return reinterpret_cast<Attach>(at + offsetof(Note, distance) + note.distance);
    }
    at += sizeof note.head + padded(note.head.n_namesz) + padded(note.head.n_descsz);
  }
  return nullptr;
}

int search_executable(dl_phdr_info* executable, size_t /*size*/, void* result) {
  for (const ElfW(Phdr) & header : std::span(executable->dlpi_phdr, executable->dlpi_phnum)) {
    const Attach found =
        header.p_type == PT_NOTE
            ? attach_in_notes(executable->dlpi_addr + header.p_vaddr, header.p_memsz)
            : nullptr;
    if (found != nullptr && found != tacit_attach_here) {
      *static_cast<Attach*>(result) = found;
    }
  }
  return 1; // it comes first
}

} // namespace

Attach attach_of_executable() {
  Attach found = nullptr;
  dl_iterate_phdr(search_executable, static_cast<void*>(&found));
  return found;
}

} // namespace tacit::runtime
