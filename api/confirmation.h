// Turns a witness into a finding for the report, and into a test that is run on both versions.
#pragma once

#include "api/driver/build.h"
#include "api/model/seeds.h"
#include "api/search/difference.h"
#include "compare/engine/comparison.h"

namespace tacit::api {

/// The finding blames the public function in which the difference shows.
compare::Finding describe_witness(const Witness& witness, const Library& library);
/// Names another function as the cause.
void blame(compare::Finding& finding, const std::string& function, const std::string& file,
           int line);

/// Writes the finding's test, and runs it. Returns true if it passes on the old version and fails
/// on the new one, or if the new one has a memory error that only a sanitizer is sure to show. If
/// no test can be written, the finding says why.
bool confirm(const Witness& witness, const Library& library, Build& old, Build& now,
             const IsSecret& is_secret, compare::Finding& finding);

/// A name for the file of a test about that function.
std::string test_name(std::string_view function, const Interface& interface);

} // namespace tacit::api
