// A plain program pays only for the pages of a large block that it touches, and gets them back when
// it frees the block. This keeps that so while recording, when fresh memory is painted and the heap
// may not shrink.
#pragma once

#include <cstddef>

namespace tacit::runtime {

/// The C library gives every block of this size a mapping of its own, unless it is told not to.
inline constexpr size_t always_mapped_bytes = size_t{32} << 20U;

/// Only larger blocks need any of this.
inline constexpr size_t small_block_bytes = size_t{16} << 10U;

/// Each block is counted in and out, by the size that was asked for.
void count_allocated(size_t bytes);
void count_freed(size_t bytes);

/// Paints what comes after the first `written` bytes, or as much of it as can be afforded.
void paint_block(void* block, size_t written, size_t usable);
/// Without touching its pages.
void zero_block(void* block, size_t bytes);
/// Call it before the block is freed.
void release_pages(void* block);

} // namespace tacit::runtime
