// Finds the definitions that the runtime's own replace, and makes code that is already loaded call
// other functions than the dynamic linker chose for it.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

namespace tacit::runtime {

enum class Search : uint8_t { everywhere, after_runtime };
/// Null if there is none, as in a static executable.
void* find_symbol(const char* name, Search search);

/// Leaves `function` as it is if no later library defines that name.
template <typename Function>
void look_up_next(const char* name, Function*& function) {
  if (void* symbol = find_symbol(name, Search::after_runtime)) {
    function = reinterpret_cast<Function*>(symbol);
  }
}

/// An executable that is not position-independent has a stub for each library function whose
/// address it takes, and that stub is the function's address everywhere. This gives the definition
/// behind such an address, and any other as it is.
uintptr_t definition_behind(const char* name, uintptr_t address);

template <typename Function>
bool leads_to(const char* name, Function* used, std::type_identity_t<Function>* function) {
  return definition_behind(name, reinterpret_cast<uintptr_t>(used)) ==
         reinterpret_cast<uintptr_t>(function);
}

/// Whether the dynamic linker binds that name to `function`. It passes over the runtime's
/// definition if that was loaded late, or if a version script hides it.
template <typename Function>
bool libraries_use(const char* name, Function* function) {
  return function != nullptr &&
         leads_to(name, reinterpret_cast<Function*>(find_symbol(name, Search::everywhere)),
                  function);
}

/// Whether any loaded file takes the address of a symbol whose name begins so.
bool is_referred_to(const char* prefix);

struct Redirection {
  const char* name;
  uintptr_t from; ///< a reference that was bound to anything else is left alone
  uintptr_t to;
};

template <typename Function>
Redirection redirection(const char* name, Function* from, std::type_identity_t<Function>* to) {
  return {name, reinterpret_cast<uintptr_t>(from), reinterpret_cast<uintptr_t>(to)};
}

/// Of a function of the C library's to `own`, which can reach it through `original`.
template <typename Function>
Redirection hook(const char* name, Function* own,
                 std::type_identity_t<Function>** original = nullptr) {
  auto* next = reinterpret_cast<Function*>(find_symbol(name, Search::everywhere));
  // An executable that is not position-independent may answer with a stub that leads back here.
  auto* library = next;
  look_up_next(name, library);
  if (original != nullptr) {
    *original = library;
  }
  // A program that has its own function of that name keeps it.
  return redirection(next == library ? name : "", library, own);
}

/// Whose calls are redirected, besides those of the other files that are loaded by now.
enum class Reach : uint8_t { runtime, later_libraries };

class Redirector {
public:
  constexpr explicit Redirector(Reach reach) : reach_(reach) {}

  [[nodiscard]] bool has_new_libraries() const;
  /// Does nothing if no library was loaded since the last call.
  void redirect_calls(std::span<const Redirection> redirections);

private:
  Reach reach_;
  uint64_t loads_ = 0;
};

} // namespace tacit::runtime
