// Takes the marks out of the IR again, and notes what each one stood for.
#pragma once

#include "instrumenter/lower/frame.h"
#include "instrumenter/lower/marks.h"

namespace tacit::instrumenter {

/// The result has no outline if the function was not marked.
Marked take_marks(llvm::Function& function, const Marks& marks);

/// An instruction that does nothing, and keeps its place while code is put in around it.
llvm::Instruction* placeholder(llvm::Instruction* before, Marked& marked);
void erase_placeholders(const Marked& marked);

/// Once no function has marks, the texts that named them can go too.
void erase_unused_annotation_text(llvm::Module& module);

} // namespace tacit::instrumenter
