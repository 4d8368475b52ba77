// The source file through which the interpreter calls the library.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// Numbers the stubs. An operation's is its index plus one; 0 is none.
class Stubs {
public:
  explicit Stubs(const Interface& interface);

  /// 0 if the product of that operation needs none.
  [[nodiscard]] uint32_t destructor(size_t operation) const { return destructors_[operation]; }
  [[nodiscard]] uint32_t cast(const std::string& from, const std::string& to) const;

  /// It has none for an operation with an obstacle, and includes the headers as they are spelled.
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
