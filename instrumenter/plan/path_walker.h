// Walks by type from parameters, globals and locals through fields and pointers. For each value on
// the way, it plans a variable and the step that reads it.
#pragma once

#include "abi/probes.h"
#include "instrumenter/plan/pointers.h"

#include <deque>

namespace clang {
class FieldDecl;
} // namespace clang

namespace tacit::instrumenter {

struct LibraryType;

struct Reading {
  abi::Step step;
  std::optional<trace::Variable> variable; ///< none for a step that only sets a register
  bool may_be_unused = false;              ///< see Reached
  const void* decl = nullptr; ///< the variable or field that it is, or is an element of
};

/// Whether it is a flexible array member: `char tail[]`, or `char tail[1]` at the end of a struct.
bool is_open_ended(const clang::FieldDecl& field);

/// Narrows an object to its field at that bit offset. The path is left unchanged.
void enter_field(ProbedObject& object, const clang::FieldDecl& field, uint64_t bit_offset);

/// Comparability of values: `near` from the function and its direct callees, `own` from its body
/// alone.
struct Groups {
  Comparability near;
  Comparability own;
};

class PathWalker {
public:
  PathWalker(const clang::ASTContext& context, const Settings& settings, PointerEvidence evidence,
             Groups& groups)
      : context_(context), settings_(settings), evidence_(evidence), groups_(groups) {}

  /// The object that the pointer or reference in `holder` addresses.
  std::optional<ProbedObject> follow(const ProbedObject& holder, clang::QualType target);
  /// Adds the value of a pointer that only serves to identify an object.
  void add_address(const ProbedObject& holder, const trace::Path& path);
  /// The same for a handle, of any scalar type, that the function has stored for its caller.
  void add_handle(const ProbedObject& holder, const trace::Path& path);
  /// Walks the roots together, since one may be the length of another.
  void add_roots(std::span<const ProbedObject> roots);

  /// Like `follow`, to the element at `index` plus `offset`. `count` is the size of an inline
  /// array, and 0 for one behind a pointer.
  std::optional<ProbedObject> follow_element(const ProbedObject& holder, clang::QualType target,
                                             const ProbedObject* index, int64_t offset,
                                             uint32_t count, abi::Layout layout);
  /// The same object, readable only while the tag at that offset from its register has one of the
  /// values.
  std::optional<ProbedObject> guard_by_tag(ProbedObject object, uint64_t offset, uint64_t bytes,
                                           const std::set<int64_t>& values);
  /// Adds a value that the code touches, whatever the limits on a walk by type.
  void add_touched(const ProbedObject& value);
  /// Like `add_touched`, for the flexible array at the end of the struct that `pointer` points to.
  void add_trailing(const ProbedObject& pointer, const clang::FieldDecl& array,
                    const trace::Path& path, const ProbedObject* length);

  /// `end` is just past `most` words, of which `count` are variadic arguments of its type.
  void add_variadic(const ProbedObject& end, const ProbedObject& count, uint32_t most);

  /// A checkpoint for `go_back`, which drops the later steps. Those must only have followed
  /// pointers.
  [[nodiscard]] size_t mark() const { return readings_.size(); }
  void go_back(size_t mark);

  [[nodiscard]] const clang::ASTContext& context() const { return context_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  std::vector<Reading> take() { return std::move(readings_); }

private:
  void add(const ProbedObject& value, std::span<const ProbedObject> siblings);
  void add_scalar(const ProbedObject& value, trace::Variable variable);
  void add_wide_scalar(const ProbedObject& value);
  void add_pointee(const ProbedObject& pointer, std::span<const ProbedObject> siblings);
  void add_single(const ProbedObject& pointer, clang::QualType target);
  void add_list(const ProbedObject& pointer, const clang::RecordDecl& node);
  void add_distance(const ProbedObject& end, std::span<const ProbedObject> siblings);
  void add_array(const ProbedObject& value, const clang::ConstantArrayType& array);
  void add_library_value(const ProbedObject& value, const LibraryType& library);
  void add_fields(const ProbedObject& value, const clang::RecordDecl& record);
  /// `step` says where the elements are. `path` is that of the contents, such as `a[]`.
  void add_sequence(const ProbedObject& owner, const trace::Path& path, clang::QualType element,
                    abi::Step step, const trace::Path& length = {});
  void add_element_fields(const ProbedObject& owner, const trace::Variable& whole,
                          clang::QualType element, abi::Step step);
  uint8_t arithmetic_uses_of(const AbstractValue& term);
  void bound_by(const ProbedObject& bound, abi::Step& step) const;
  void emit(const ProbedObject& value, trace::Variable variable, abi::Step step);

  const clang::ASTContext& context_;
  const Settings& settings_;
  PointerEvidence evidence_;
  Groups& groups_;
  std::vector<Reading> readings_;
  /// Objects behind pointers are queued here, so that the limits keep the nearer fields.
  std::deque<ProbedObject> pending_;
  unsigned registers_ = 1;
  size_t variables_ = 0;
  size_t limit_ = 0;
};

} // namespace tacit::instrumenter
