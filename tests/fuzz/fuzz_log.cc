// A log is in the memory of the test, which may write anything there. The input is its events.
#include "base/error.h"
#include "compare/verdict/baseline.h"
#include "compare/verdict/blame.h"
#include "compare/verdict/values.h"
#include "tests/fuzz/harness.h"

#include <sys/mman.h>

using namespace tacit;
using namespace tacit::compare;

namespace {

Observation observation_of(std::string_view events) {
  const LogFile log(Descriptor(memfd_create("log", 0)));
  std::ranges::copy(events, reinterpret_cast<char*>(&log.head() + 1));
  log.head().used = events.size();
  Supervised supervised;
  supervised.processes.push_back({log.finished(), {Ending::Kind::exited}});
  return read_observation(std::move(supervised), "/no-such-folder", "/checkout");
}

void explain(const Discrepancies& found, const Edits& edits) {
  std::vector<ConfirmedDiscrepancy> confirmed;
  for (Discrepancy each : found.all) {
    const auto [old, now] = each.tests;
    if (each.subject.what == Observed::value && old->values.contains(each.subject.call) &&
        now->values.contains(each.call)) {
      each.change = change_of_facet(old->values.at(each.subject.call), now->values.at(each.call),
                                    *now, each.call, each.subject.detail, each.new_key, edits);
      (void)inputs_of(now->values.at(each.call), now->call(each.call), edits);
    }
    if (each.subject.what != Observed::absence) {
      confirmed.push_back({each});
    }
  }
  (void)blame(confirmed, edits, {}, [](std::string_view /*name*/) { return false; });
}

} // namespace

void fuzz(std::string_view input) {
  static const Observation usual = observation_of(read_file(TACIT_SEEDS "/log/events"));
  Observation run;
  try {
    run = observation_of(input);
  } catch (const Error& error) {
    expect(std::string_view(error.what()).starts_with("/no-such-folder/"),
           "only a missing catalogue is an error");
    return;
  }
  expect(summarize(run, {}).match(run).has_value(), "a run matches its own baseline");
  const Edits edits(run.build, run.build);
  explain(find_discrepancies(usual, run, edits), edits);
  explain(find_discrepancies(run, usual, edits), edits);
}
