#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/workload.h"
#include "cli/installation.h"
#include "review/page.h"
#include "review/server.h"
#include "spec/file/spec_file.h"
#include "trace/model/name_pattern.h"
#include "trace/record/folder.h"

#include <algorithm>

namespace tacit::cli {

using namespace base;
using namespace review;
using namespace spec;
using namespace trace;

namespace {

using Action = Decision::Action;

/// Unless traces are named, the evidence is the later of what `learn` kept and what `run` recorded.
bool uses_kept_samples(const ReviewOptions& options) {
  std::error_code absent; // the time of a missing file is the earliest
  return options.traces.empty() &&
         std::filesystem::last_write_time(kept_samples_path(options.spec), absent) >
             std::filesystem::last_write_time(default_trace_folder, absent);
}

std::unique_ptr<Sources> traces_if_any(const Words& traces) {
  return traces.empty() && !std::filesystem::exists(default_trace_folder)
             ? nullptr
             : std::make_unique<Sources>(traces_or_default(traces));
}

/// The user did not ask for these samples, so the review goes on if they cannot be read.
void use_kept_samples(const std::string& spec, SampleStore& samples) {
  try {
    samples.use(read_kept_samples(kept_samples_path(spec)));
  } catch (const Error& error) {
    note(fmt::format("warning: {}; 'tacit learn' writes it anew", error.what()));
  }
}

/// `all` stands for the lines that --function and --search choose.
Words expand(const Words& ids, const ReviewOptions& options, const Spec& spec) {
  if (std::ranges::count(ids, "all") == 0) {
    return ids;
  }
  const NamePattern pattern(options.function);
  Words chosen = ids;
  std::erase(chosen, "all");
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& line : *list) {
      if (pattern.matches(line.place.owner) && holds_text(line, options.search) &&
          std::ranges::count(chosen, line.id()) == 0) {
        chosen.push_back(line.id());
      }
    }
  }
  if (chosen.empty()) {
    throw Error("{}: no line matches", spec.path);
  }
  return chosen;
}

/// Either all the decisions are made, or none is.
void decide_all(const ReviewOptions& options, Session& session) {
  const Descriptor lock = lock_for_change(options.spec);
  Spec spec = read_spec(options.spec);
  const auto note_on = [&](const std::string& id) {
    const std::string& old = line_with_id(spec, id).note;
    return !options.note || old.ends_with(*options.note)
               ? old
               : old + (old.empty() ? "" : "\n") + *options.note;
  };
  std::vector<Decision> decisions;
  for (const auto& [action, ids] : {std::pair(Action::accept, &options.accepted),
                                    {Action::reject, &options.rejected},
                                    {Action::reset, &options.reset}}) {
    for (const std::string& id : expand(*ids, options, spec)) {
      if (std::ranges::count(decisions, id, &Decision::id) > 0) {
        throw Error("the id {} is given twice", quote(id, '\''));
      }
      decisions.push_back({action, id, note_on(id)});
    }
  }
  if (!options.edit.empty()) {
    const LineCheck checked =
        session.check_line(spec, line_with_id(spec, options.edit[0]), options.edit[1]);
    if (!checked.may_be_saved()) {
      throw Error("{}: {}", quote(options.edit[1], '\''), checked.message);
    }
    write_output(checked.message + "\n");
    decisions.push_back({Action::edit, options.edit[0], note_on(options.edit[0]), checked.expr});
  }
  std::string text;
  for (const Decision& decision : decisions) {
    const Invariant& line = line_with_id(spec, decide(spec, decision));
    text += fmt::format("{}: {}\n", printable(line.place.describe()),
                        print_line(line, decision.action == Action::reject));
  }
  replace_file(options.spec, print_spec(spec));
  write_output(text);
}

} // namespace

int review_command(const ReviewOptions& options) {
  read_spec(options.spec); // a fault in it is reported before the traces are read
  const bool decides = !options.accepted.empty() || !options.rejected.empty() ||
                       !options.reset.empty() || !options.edit.empty();
  require_replaceable(options.html, "<", "a page");
  if ((!options.function.empty() || !options.search.empty()) &&
      std::ranges::none_of(std::array{&options.accepted, &options.rejected, &options.reset},
                           [](const Words* ids) { return std::ranges::count(*ids, "all") > 0; })) {
    throw Error("--function and --search go with --accept all, --reject all or --reset all");
  }
  if (options.note && !decides) {
    throw Error("--note goes with --accept, --reject, --reset or --edit");
  }
  const bool needs_samples = !decides || !options.edit.empty() || !options.html.empty();
  const bool are_kept = needs_samples && uses_kept_samples(options);
  SampleStore samples(needs_samples && !are_kept ? traces_if_any(options.traces) : nullptr);
  Session session({options.spec, options.violations, options.old_spec, options.reports}, samples);
  if (samples.traces() != nullptr) {
    read_with_progress(*samples.traces(), samples.consumer());
    samples.finish_reading();
  } else if (are_kept) {
    use_kept_samples(options.spec, samples);
  }
  if (decides) {
    decide_all(options, session);
  }
  const std::filesystem::path page_folder = library_folder() / "page";
  if (!options.html.empty()) {
    replace_file(options.html, print_page(page_folder, session.model(/*is_served=*/false)),
                 Access::owner);
  } else if (!decides) {
    session.model(/*is_served=*/true); // bad input is reported here, and not in the browser
    serve(session, page_folder, options.port, [&](const std::string& address) {
      write_output(
          fmt::format("Review {} at {}\nEach decision is saved at once. Press Ctrl-C to stop.\n",
                      options.spec, address));
    });
  }
  return 0;
}

} // namespace tacit::cli
