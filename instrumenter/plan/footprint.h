// Applies a function's effects to its plan: which variables are in its footprint, and how each is
// touched.
#pragma once

#include "instrumenter/plan/effects.h"
#include "instrumenter/plan/path_walker.h"

namespace clang {
class CXXMethodDecl;
class Stmt;
} // namespace clang

namespace tacit::instrumenter {

/// A parameter, a global or `*this`, as the plan has it.
struct NamedRoot {
  const clang::VarDecl* decl = nullptr;
  ProbedObject slot;      ///< its value, in the probe's frame
  bool is_behind = false; ///< the frame holds its address, not its value
};

class Roots {
public:
  void add(NamedRoot root) { roots_.push_back(std::move(root)); }
  /// Members with these names are shadowed, and so are written `this->name`.
  void hide(std::set<std::string> names) { hidden_ = std::move(names); }

  [[nodiscard]] const NamedRoot* find(const clang::VarDecl* decl) const;
  /// The path as a spec writes it, with `[]` for each element unless `with_indices`. Empty if the
  /// access has no name.
  [[nodiscard]] trace::Path path_of(const Access& access, bool with_indices) const;
  /// The Access::shape of an access to this variable.
  [[nodiscard]] std::string shape_of(const trace::Path& path, trace::Origin origin) const;

private:
  std::vector<NamedRoot> roots_;
  std::set<std::string> hidden_;
};

/// Sets `touches` and `is_spare` in each variable of the lists. `objects` are the function's.
void mark_footprint(std::span<std::vector<Reading>* const> lists, const Effects& effects,
                    const Roots& roots, std::span<const trace::ObjectUse> objects);

/// Like `mark_footprint` for the result, whose fields count if the code names them in any object.
void mark_result(std::vector<Reading>& readings, const Effects& effects, bool is_a_reference);

/// Whether the statement may run user code, directly or through a library function.
bool may_call_back(const clang::Stmt* statement);

/// An accessor need not record the private fields that it does not read: only its class's other
/// methods can change those, and they record them.
void narrow_if_accessor(const clang::CXXMethodDecl& method, const trace::Footprint& footprint,
                        std::vector<Reading>& members);

/// Sets `writes` and `has_all_writes`.
void list_writes(const Effects& effects, const Roots& roots, trace::Footprint& footprint);

} // namespace tacit::instrumenter
