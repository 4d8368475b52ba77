#include "cli/help/command_help.h"

#include <algorithm>

namespace tacit::cli {

CommandHelp help_for(const std::string& name) {
  static const Manual commands{
      {.summary = "Find what a change does to a C or C++ program, and learn and enforce what "
                  "always holds in it",
       .examples = {"tacit compare main -- make check", "make CC=tacit-cc",
                    "tacit learn -o queue.tacit -- make check",
                    "tacit check queue.tacit -- make check"},
       .statuses = "0, or 2 on an error. compare, run, check and diff have more."},
      {.name = "compare",
       .summary =
           "Build and test a git revision and the working tree, and say what behaves differently",
       .examples = {"tacit compare main -- make check",
                    "tacit compare origin/main --format markdown --accept queue_put -- make check"},
       .statuses = "0 if they behave the same, 1 if they differ, 2 if they could not be compared.",
       .after_dashes = "-- CMD..."},
      {.name = "run",
       .summary = "Record a command's runs",
       .examples = {"tacit run -- make check", "tacit run --fresh -o traces -- ./simulate 17"},
       .statuses = "CMD's own, or 2 if it could not be started or the folder cannot be written.",
       .after_dashes = "-- CMD..."},
      {.name = "infer",
       .summary = "Infer a spec from traces",
       .examples = {"tacit infer -o queue.tacit",
                    "tacit infer --false-alarms 0.05 traces shard.summary"}},
      {.name = "learn",
       .summary = "Infer a spec from a command as it runs, with no trace on disk",
       .examples = {"tacit learn -o queue.tacit -- make check",
                    "tacit learn --diff -o queue.tacit -- make check"},
       .after_dashes = "-- CMD..."},
      {.name = "summarize",
       .summary = "Reduce a shard of runs to a file that infer takes in their place",
       .examples = {"tacit summarize traces -o 1.summary",
                    "tacit summarize -o 2.summary -- make check"},
       .after_dashes = "[-- CMD...]"},
      {.name = "show",
       .summary = "Print a spec",
       .examples = {"tacit show queue.tacit --function 'put|get'"}},
      {.name = "check",
       .summary = "Enforce a spec on traces, or on a command",
       .examples = {"tacit check queue.tacit -- make check",
                    "tacit check --strict --format junit queue.tacit traces"},
       .statuses = "0 if all held, 1 on a violation or a crash, 2 if it could not check, 3 if only "
                   "CMD failed.",
       .after_dashes = "[-- CMD...]"},
      {.name = "diff",
       .summary = "Compare two specs, or two folders of traces of the same tests",
       .examples = {"tacit diff old.tacit new.tacit --format markdown",
                    "tacit diff old-traces traces"},
       .statuses = "0 if they are the same, 1 if they differ, 2 on an error."},
      {.name = "why",
       .summary = "Say why an expression is, or is not, an invariant",
       .examples = {"tacit why queue.tacit queue_put 'q->count <= q->capacity'"}},
      {.name = "review",
       .summary = "Review a spec in a browser, or decide on its lines",
       .examples = {"tacit review queue.tacit", "tacit review queue.tacit --accept cc449a4e35",
                    "tacit review queue.tacit --html review.html"}},
      {.name = "annotate",
       .summary = "Write a spec's enforced lines into the source",
       .examples = {"tacit annotate queue.tacit queue.c -- -Iinclude",
                    "tacit annotate queue.tacit --style comment --write -p build"},
       .after_dashes = "[-- COMPILER FLAGS]"},
      {.name = "runs",
       .summary = "Rank runs by surprise, and say how much of the learned ranges they cover",
       .examples = {"tacit runs queue.tacit traces", "tacit runs queue.tacit --reduce"}},
      {.name = "explain",
       .summary = "Rank the invariants that separate failing runs from passing ones",
       .examples = {"tacit explain --pass good --fail bad --predict new"}},
      {.name = "export",
       .summary = "Write traces in Daikon's format",
       .examples = {"tacit export --to dtrace -o all.dtrace"}},
      {.name = "points",
       .summary = "List what would be recorded",
       .examples = {"tacit points -p build queue.c"}},
      {.name = "completion",
       .summary = "Print a shell's script for completing tacit's commands",
       .examples = {"source <(tacit completion bash)"}},
  };
  const auto found = std::ranges::find(commands, name, &CommandHelp::name);
  return found == commands.end() ? CommandHelp{} : *found;
}

} // namespace tacit::cli
