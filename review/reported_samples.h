// Tests an edited line on a reported violation, of which only the printed values are known.
#pragma once

#include "checker/report/sample_values.h"
#include "spec/file/spec.h"

namespace tacit::review {

struct ReportedSample {
  std::string id; ///< of the line that it broke
  spec::Place place;
  std::string run;
  checker::NamedValues values;
};

enum class Answer : uint8_t { breaks_it, passes, lacks_values };

/// `line` is not bound, and must bind to the point.
Answer try_on(const ReportedSample& sample, const spec::Expr& line, const trace::Point& point);

} // namespace tacit::review
