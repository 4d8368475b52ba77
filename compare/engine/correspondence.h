// What two versions have in common: the functions, and the variables that both record of each.
#pragma once

#include "compare/engine/survey.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::compare {

enum class Side : uint8_t { before, after };

/// Names a variable of a function, the same in both versions.
using VariableKey = uint64_t;
VariableKey key_of(std::string_view old_signature, const trace::Path& old_path);

struct CommonFunction {
  std::string signature; ///< the new one
  const SurveyedFunction* now;
  std::optional<bool> is_edited; ///< if the traces say
};

/// How a point's samples are compared.
struct ComparedColumns {
  struct Column {
    size_t index;
    VariableKey key;
    bool is_visible; ///< to code that calls the function from another file
  };
  uint32_t function = 0;
  std::vector<Column> columns; ///< an entry's inputs, or an exit's results
};

class Correspondence {
public:
  Correspondence(const Survey& before, const Survey& after);

  [[nodiscard]] const std::vector<CommonFunction>& functions() const { return functions_; }
  /// Null if only one version has its function.
  [[nodiscard]] const ComparedColumns* columns_of(const trace::Point& point, Side side) const;
  /// Of a new signature; null if the old version has no such function.
  [[nodiscard]] const SurveyedFunction* predecessor_of(const std::string& signature) const;

private:
  std::vector<CommonFunction> functions_;
  std::map<std::string, const SurveyedFunction*> predecessors_;
  boost::unordered_flat_map<std::pair<uint64_t, Side>, ComparedColumns>
      compared_columns_; ///< by identity
};

} // namespace tacit::compare
