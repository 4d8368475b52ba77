// Takes the marks out of the IR again, and notes what each one stood for.
#pragma once

#include "instrumenter/lower/frame.h"
#include "instrumenter/lower/marks.h"

namespace tacit::instrumenter {

/// The result's `outline` is null if the function was not marked.
Marked take_marks(llvm::Function& function, const Marks& marks);

/// Adds an instruction that does nothing, to hold a position while code is inserted around it.
llvm::Instruction* placeholder(llvm::Instruction* before, Marked& marked);
void erase_placeholders(const Marked& marked);

/// Erases the annotation strings of the marks. Call it once no function has marks.
void erase_unused_annotation_text(llvm::Module& module);

} // namespace tacit::instrumenter
