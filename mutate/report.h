// What the tests and the spec catch, and what neither does.
#pragma once

#include "mutate/results.h"

namespace tacit::mutate {

/// How many of the mutants that were tried are caught, by the tests or by an enforced line.
size_t count_caught(const Results& results, const spec::Spec& spec);

std::string print_report(const Results& results, const spec::Spec& spec, bool verbose);
/// In the schema of mutation-testing-elements.
std::string print_report_as_json(const Results& results, const spec::Spec& spec);

} // namespace tacit::mutate
