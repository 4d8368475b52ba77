#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// Gives each variable of a test a unique name.
class Names {
public:
  explicit Names(const Interface& interface);

  /// A name from the last word of `model`, which is a type or a parameter's name: `node`, then
  /// `node2`.
  std::string fresh(std::string_view model, std::string_view otherwise);

private:
  std::set<std::string> library_names_;
  std::set<std::string> taken_;
};

} // namespace tacit::api
