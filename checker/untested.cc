#include "checker/untested.h"

#include "abi/wire.h"

#include <algorithm>

#include <fmt/format.h>

namespace tacit::checker {

using namespace analysis;

using namespace spec;
using namespace trace;

namespace {

/// By the function's name, which is empty where it is not known, and then by the cause.
using Losses = std::map<std::string, std::map<std::string, uint64_t>>;

Losses losses_in(const Report& report) {
  Losses losses;
  for (const RunReport& run : report.runs) {
    for (const Loss& loss : run.run.losses) {
      losses[std::string(function_name(loss.signature))][loss.cause] += loss.calls;
    }
    if (run.run.sampling > 1) {
      losses[""][fmt::format("after a function's first {} calls, only one in {} was sampled",
                             abi::unsampled_calls, run.run.sampling)];
    }
  }
  return losses;
}

std::string why_unexercised(const Invariant& line, bool was_reached,
                            const std::map<std::string, bool>& ran) {
  if (was_reached) {
    return line.expr->op == Op::implies   ? "its premise was never met, or a value was missing"
           : spans_calls(line.place.kind) ? "no calls tested it"
                                          : "a value that it names was missing in every sample";
  }
  if (line.place.section() != "function") {
    return "no function that has its values ran";
  }
  const auto function = ran.find(std::string(function_name(line.place.owner)));
  if (function == ran.end()) {
    return "the function did not run, or no longer exists";
  }
  return function->second ? "the function ran, but no call got there" : "the function did not run";
}

} // namespace

void list_untested(Report& report, const Matcher& matcher, const Coverage& coverage) {
  const Losses losses = losses_in(report);
  for (const auto& [function, causes] : losses) {
    for (const auto& [cause, calls] : causes) {
      report.losses.push_back({function, cause, calls});
    }
  }
  std::map<std::string, bool> ran;
  for (const auto& [key, function] : coverage.functions) {
    ran[std::string(function_name(key.second))] |= function.runs > 0;
  }
  std::vector<bool> is_stale(report.lines.size());
  for (const StaleLine& line : report.stale) {
    is_stale[line.index] = true;
  }
  for (size_t i = 0; i < report.lines.size(); ++i) {
    const LineUse& use = report.lines[i];
    const Invariant& line = report.spec->invariants[i];
    if (!use.is_due || is_stale[i]) {
      continue;
    }
    const size_t before = report.untested.size();
    const auto lost = losses.find(std::string(function_name(line.place.owner)));
    if (line.place.section() == "function" && lost != losses.end()) {
      for (const auto& [cause, calls] : lost->second) {
        report.untested.push_back({i, cause, calls, true});
      }
    }
    if (use.too_long > 0) {
      report.untested.push_back(
          {i, "a sequence was too long to record; raise max-elements", use.too_long, true});
    }
    if (use.runs == 0 && report.untested.size() == before) {
      report.untested.push_back(
          {i, why_unexercised(line, matcher.point_at(line.place) != nullptr, ran)});
    }
  }
}

} // namespace tacit::checker
