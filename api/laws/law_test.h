// A case that breaks a law, as a plain test that passes once the law holds in it.
#pragma once

#include "api/laws/tester.h"

namespace tacit::api {

std::string law_test_source(const std::string& law, const Plan& plan, Case broken,
                            LawContext& context);

} // namespace tacit::api
