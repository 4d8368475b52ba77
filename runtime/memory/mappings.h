// Finds the owners of the pages that the program does not map by a call that guards.cc hears.
#pragma once

#include "runtime/memory/pages.h"

namespace tacit::runtime {

/// Has pages remembered from now on. Call it once, and only if every change to them is heard.
void watch_mappings();

/// Lets other threads, and this one's fibers, read that part of its stack until the thread ends.
void share_own_stack(uintptr_t begin, uintptr_t end);

/// Within the PageChange of a call that may unload any library.
void forget_images();
/// For a call that may lower the break as far as `lowest`.
void forget_break(const PageChange& change, uintptr_t lowest);
/// Before the C library frees or moves a block that is older than the runtime.
void forget_old_block(const void* block);

} // namespace tacit::runtime
