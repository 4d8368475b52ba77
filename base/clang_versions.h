// All that differs between the versions of Clang that tacit supports. The functions are templates
// so that a file pays only for those of Clang's headers that it includes itself.
#pragma once

#include <llvm/Config/llvm-config.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#if LLVM_VERSION_MAJOR >= 22
#define TACIT_CLANG_OPTIONS_HEADER <clang/Options/Options.h>
#define TACIT_CLANG_OPTIONS_NAMESPACE clang
#else
#define TACIT_CLANG_OPTIONS_HEADER <clang/Driver/Options.h>
#define TACIT_CLANG_OPTIONS_NAMESPACE clang::driver
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace tacit::base {

template <typename LangOptions>
void allow_raw_strings([[maybe_unused]] LangOptions& options) {
#if LLVM_VERSION_MAJOR >= 19
  options.RawStringLiterals = 1;
#endif
}

template <typename FieldDecl>
unsigned bit_width_of(const FieldDecl& field) {
#if LLVM_VERSION_MAJOR >= 20
  return field.getBitWidthValue();
#else
  return field.getBitWidthValue(field.getASTContext());
#endif
}

template <typename MDBuilder>
auto* unlikely_weights(MDBuilder builder) {
#if LLVM_VERSION_MAJOR >= 19
  return builder.createUnlikelyBranchWeights();
#else
  return builder.createBranchWeights(1, (1U << 20U) - 1);
#endif
}

template <typename CallInst>
void mark_not_captured(CallInst& call, unsigned argument) {
  using Attribute = decltype(call.getFnAttr(""));
#if LLVM_VERSION_MAJOR >= 21
  using CaptureInfo = decltype(Attribute().getCaptureInfo());
  call.addParamAttr(argument,
                    Attribute::getWithCaptureInfo(call.getContext(), CaptureInfo::none()));
#else
  call.addParamAttr(argument, Attribute::NoCapture);
#endif
}

/// Returning or storing the pointer counts.
template <typename Value>
bool may_be_captured(const Value* pointer) {
#if LLVM_VERSION_MAJOR >= 21
  return PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true);
#else
  return PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true, /*StoreCaptures=*/true);
#endif
}

} // namespace tacit::base
