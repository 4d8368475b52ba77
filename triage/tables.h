// What `tacit runs` and `tacit explain` print, as text or as JSON.
#pragma once

#include "triage/explain.h"
#include "triage/reduce.h"
#include "triage/survey.h"

namespace tacit::triage {

/// The text has only the first `most` of each list.
std::string print_text(const Survey& survey, size_t most);
std::string print_text(const Explanation& explanation, size_t most);
/// A sentence on how well the subset stands for the whole.
std::string print_summary(const Reduction& reduction);

std::string print_json(const Survey& survey);
std::string print_json(const Explanation& explanation);
std::string print_json(const Reduction& reduction);

} // namespace tacit::triage
