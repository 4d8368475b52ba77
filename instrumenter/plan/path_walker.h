// Walks from parameters, globals and locals through fields and pointers, and gives a variable and
// the step that reads it for each value on the way.
#pragma once

#include "abi/probes.h"
#include "instrumenter/plan/pointers.h"

#include <deque>

namespace tacit::instrumenter {

struct LibraryType;

struct Reading {
  abi::Step step;
  std::optional<trace::Variable> variable; ///< none for a step that only sets a register
};

class PathWalker {
public:
  PathWalker(const clang::ASTContext& context, const Settings& settings, PointerEvidence evidence)
      : context_(context), settings_(settings), evidence_(evidence) {}

  /// The object that the pointer or reference in `holder` addresses.
  std::optional<Reached> follow(const Reached& holder, clang::QualType target);
  /// Adds the value of a pointer that only serves to identify an object.
  void add_address(const Reached& holder, const trace::Path& path);
  /// One may bound another, as `n` does `a`.
  void add_roots(std::span<const Reached> roots);

  std::vector<Reading> take() { return std::move(readings_); }

private:
  void add(const Reached& value, std::span<const Reached> siblings);
  void add_scalar(const Reached& value, trace::Variable variable);
  void add_pointee(const Reached& pointer, std::span<const Reached> siblings);
  void add_single(const Reached& pointer, clang::QualType target);
  void add_list(const Reached& pointer, const clang::RecordDecl& node);
  void add_distance(const Reached& end, std::span<const Reached> siblings);
  void add_array(const Reached& value, const clang::ConstantArrayType& array);
  void add_library_value(const Reached& value, const LibraryType& library);
  void add_fields(const Reached& value, const clang::RecordDecl& record);
  /// `step` says where the elements are. `path` is that of the contents, such as `a[]`.
  void add_sequence(const Reached& owner, const trace::Path& path, clang::QualType element,
                    abi::Step step, const trace::Path& length = {});
  void add_element_fields(const Reached& owner, const trace::Variable& whole,
                          clang::QualType element, abi::Step step);
  void emit(const Reached& value, trace::Variable variable, abi::Step step);

  const clang::ASTContext& context_;
  const Settings& settings_;
  PointerEvidence evidence_;
  std::vector<Reading> readings_;
  /// Objects behind pointers wait here, so that nearer fields come first under the limits.
  std::deque<Reached> pending_;
  unsigned registers_ = 1;
  size_t variables_ = 0;
  size_t limit_ = 0;
};

} // namespace tacit::instrumenter
