// Reads two runs once more, for the values behind a difference.
#pragma once

#include "compare/engine/differences.h"

namespace tacit::compare {

struct Change {
  std::string name;
  std::string now;
  std::string was;
};

struct Example {
  std::string function;
  std::string file;
  int line = 0;
  std::string what; ///< "gave another result"
  std::vector<Change> changes;
  std::vector<std::pair<std::string, std::string>> inputs;
  uint64_t call = 0;
  bool has_same_inputs = true;
  bool is_result = false; ///< what differs is more than the calls that it made
};

/// One for each difference.
std::vector<Example> examples_of(std::span<const Difference> differences, const Version& before,
                                 const Version& after, const Correspondence& correspondence,
                                 const Noise& noise);

/// Both texts, around the place where they first differ.
Change change_of_text(const std::string& name, std::string_view was, std::string_view now);

} // namespace tacit::compare
