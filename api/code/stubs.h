// The source file through which the interpreter calls the library.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// Numbers the stubs. An operation's stub is its index plus one, and 0 means none.
class Stubs {
public:
  explicit Stubs(const Interface& interface);

  /// The stub that destroys that operation's product, or 0 if none is needed.
  [[nodiscard]] uint32_t destructor(size_t operation) const { return destructors_[operation]; }
  [[nodiscard]] uint32_t cast(const std::string& from, const std::string& to) const;

  /// The source has no stub for an operation with an obstacle. It includes headers as the tests
  /// spell them.
  [[nodiscard]] std::string source() const;
  /// The operations whose stubs the errors of a compiler or a linker name.
  [[nodiscard]] static std::set<size_t> blamed_by(std::string_view errors);

private:
  const Interface& interface_;
  std::vector<uint32_t> destructors_;
  std::map<std::pair<std::string, std::string>, uint32_t> casts_;
  uint32_t count_ = 0;
};

} // namespace tacit::api
