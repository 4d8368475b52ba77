// Walks from parameters, globals and locals through fields and pointers, and gives a variable and
// the step that reads it for each value on the way.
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
  const void* decl = nullptr; ///< of the variable or the field that it is, or is an element of
};

/// `char tail[]`, or `char tail[1]` at the end of a struct, stands for more elements than that.
bool is_open_ended(const clang::FieldDecl& field);

/// Makes an object into one of its fields, which begins at that bit. Its path is left as it is.
void enter_field(Reached& object, const clang::FieldDecl& field, uint64_t bit_offset);

/// Which values meet: in the function and its direct callees, and in its own body alone.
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
  std::optional<Reached> follow(const Reached& holder, clang::QualType target);
  /// Adds the value of a pointer that only serves to identify an object.
  void add_address(const Reached& holder, const trace::Path& path);
  /// The same for a handle, of any scalar type, that the function has stored for its caller.
  void add_handle(const Reached& holder, const trace::Path& path);
  /// One may bound another, as `n` does `a`.
  void add_roots(std::span<const Reached> roots);

  /// As `follow`, to the element at `index` plus `offset`. `count` is the size of an array that is
  /// in place, and 0 behind a pointer.
  std::optional<Reached> follow_element(const Reached& holder, clang::QualType target,
                                        const Reached* index, int64_t offset, uint32_t count,
                                        abi::Layout layout);
  /// The same object, but only while the tag at that offset of its register has one of the values.
  std::optional<Reached> guard_by_tag(Reached object, uint64_t offset, uint64_t bytes,
                                      const std::set<int64_t>& values);
  /// Adds a value that the code touches, whatever the limits on a walk by type.
  void add_touched(const Reached& value);
  /// The same for the array at the end of the struct that `pointer` points to.
  void add_trailing(const Reached& pointer, const clang::FieldDecl& array, const trace::Path& path,
                    const Reached* length);

  /// `end` is just past `most` words, of which `count` are arguments of its type.
  void add_variadic(const Reached& end, const Reached& count, uint32_t most);

  /// To take back the steps that only followed pointers since.
  [[nodiscard]] size_t mark() const { return readings_.size(); }
  void go_back(size_t mark);

  [[nodiscard]] const clang::ASTContext& context() const { return context_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  std::vector<Reading> take() { return std::move(readings_); }

private:
  void add(const Reached& value, std::span<const Reached> siblings);
  void add_scalar(const Reached& value, trace::Variable variable);
  void add_wide_scalar(const Reached& value);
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
  uint8_t habits_of(const Term& term);
  void bound_by(const Reached& bound, abi::Step& step) const;
  void emit(const Reached& value, trace::Variable variable, abi::Step step);

  const clang::ASTContext& context_;
  const Settings& settings_;
  PointerEvidence evidence_;
  Groups& groups_;
  std::vector<Reading> readings_;
  /// Objects behind pointers wait here, so that nearer fields come first under the limits.
  std::deque<Reached> pending_;
  unsigned registers_ = 1;
  size_t variables_ = 0;
  size_t limit_ = 0;
};

} // namespace tacit::instrumenter
