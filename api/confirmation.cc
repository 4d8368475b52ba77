#include "api/confirmation.h"

#include "api/code/assertions.h"
#include "api/code/literals.h"
#include "api/code/test_file.h"
#include "api/search/validity.h"
#include "base/text.h"

#include <fmt/core.h>

namespace tacit::api {
namespace {

using DifferenceKind = Difference::Kind;

/// The last call before the cleanup, if the difference only shows at the end.
CallIndex showing_call(const Witness& witness) {
  auto call = static_cast<CallIndex>(
      std::min<size_t>(witness.difference.call, witness.sequence.size() - 1));
  const auto is_cleanup = [&] {
    const std::vector<Argument>& arguments = witness.sequence[call].arguments;
    return !arguments.empty() && arguments[0].is_consumed;
  };
  while (witness.difference.call >= witness.sequence.size() && call > 0 && is_cleanup()) {
    --call;
  }
  return call;
}

/// A text is shown around the place where it first differs.
compare::Change change_of(const Call& call, const CallOutcome& was, const CallOutcome& now,
                          const Operation& operation, const Interface& interface) {
  const std::vector<Note> before = notes_of(was);
  const std::vector<Note> after = notes_of(now);
  const auto [old_note, new_note] = std::ranges::mismatch(before, after);
  if (old_note != before.end() && new_note != after.end() && old_note->kind == new_note->kind) {
    using enum abi::Note;
    // Outputs are noted in the order of their parameters.
    auto earlier = std::ranges::count(before.begin(), old_note, output, &Note::kind);
    for (size_t i = 0; old_note->kind == output && i < call.arguments.size(); ++i) {
      const Value& parameter = operation.parameters[i];
      if (is_output_array(parameter, call.arguments[i]) && earlier-- == 0 && !parameter.is_text) {
        const auto listed = [&](const Note& note) {
          return "{" + base::join(element_literals(note.bytes, parameter, interface), ", ") + "}";
        };
        return {parameter.name.empty() ? "its output" : parameter.name, listed(*new_note),
                listed(*old_note)};
      }
    }
    for (const auto& [kind, name] : {std::pair(text, "its result"),
                                     {output, "its output"},
                                     {callbacks, "what its callbacks get"},
                                     {message, "its exception"}}) {
      if (old_note->kind == kind) {
        return compare::change_of_text(name, old_note->bytes, new_note->bytes);
      }
    }
  }
  const auto describe = [&](const std::vector<Note>& notes, auto first) {
    return first == notes.end() ? "nothing" : describe_note(*first, operation, interface);
  };
  return {"its result", describe(after, new_note), describe(before, old_note)};
}

/// What to assert so that the version with that outcome passes, and the other fails.
Expectation expectation_of(const Witness& witness, const Outcome& other, const Build& build) {
  const auto [kind, call] = witness.difference;
  Expectation expectation{.frees_all = kind == DifferenceKind::leak};
  if (kind == DifferenceKind::cost) {
    expectation.seconds = std::chrono::ceil<std::chrono::seconds>(build.test().time).count();
  }
  if (kind != DifferenceKind::leak && call < witness.sequence.size()) {
    expectation.call = call;
  }
  if (kind == DifferenceKind::result) {
    for (const Note& note : notes_of(other.calls[call])) {
      if (note.kind == abi::Note::object && note.number() != abi::no_call) {
        expectation.distinct_from = static_cast<CallIndex>(note.number());
      }
    }
  }
  return expectation;
}

/// The arguments were checked for secrets earlier.
bool quotes_secret(const Witness& witness, const IsSecret& is_secret) {
  const CallIndex call = witness.difference.call;
  return std::ranges::any_of(std::array{&witness.was, &witness.now}, [&](const Outcome* each) {
    return call < each->calls.size() && is_secret(each->calls[call].notes);
  });
}

/// Returns nothing if the test does not build.
std::optional<bool> passes(Build& build, const std::string& source) {
  constexpr int patience = 10;
  if (!build.link_test(source).empty()) {
    return std::nullopt;
  }
  base::Launch launch = build.test();
  launch.time *= patience;
  const std::optional<base::ExitStatus> status = base::run_confined(launch, "").status;
  return status && status->succeeded();
}

} // namespace

compare::Finding describe_witness(const Witness& witness, const Library& library) {
  const auto [kind, call] = witness.difference;
  const Operation& operation = library.operation_of(witness.sequence[showing_call(witness)]);
  // If a stream or a vector shows the difference, blame the library's call that filled it.
  CallIndex own = showing_call(witness);
  while (own > 0 && library.operation_of(witness.sequence[own]).header.empty()) {
    --own;
  }
  compare::Finding finding{
      .cause = {.function = library.operation_of(witness.sequence[own]).name,
                .has_same_inputs = false},
      .is_crash = kind == DifferenceKind::failure || kind == DifferenceKind::cost,
      .runs = {"a new sequence of " + base::count_of(witness.sequence.size(), "call")}};
  if (kind == DifferenceKind::result) {
    finding.cause.what = "gives another result";
    finding.cause.changes = {change_of(witness.sequence[call], witness.was.calls[call],
                                       witness.now.calls[call], operation, library.interface)};
  } else if (kind == DifferenceKind::leak) {
    finding.cause.what = "leaks memory";
  } else if (call < witness.now.calls.size() && kind == DifferenceKind::failure) {
    finding.cause.what = witness.sequence[call].iterations != 0
                             ? "fails when it is repeated"
                             : "finds that its object has been freed";
  } else {
    finding.cause.what = witness.now.ended_well() ? "takes far longer" : witness.now.failure;
  }
  if (std::ranges::any_of(witness.sequence, &Call::failing_allocation)) {
    finding.cause.what += " if an allocation fails";
  }
  return finding;
}

void blame(compare::Finding& finding, const std::string& function, const std::string& file,
           int line) {
  compare::Example& cause = finding.cause;
  if (cause.function != function) {
    cause.what = fmt::format("is changed so that {} {}", cause.function, cause.what);
  }
  cause.function = function;
  cause.file = file;
  cause.line = line;
}

bool confirm(const Witness& witness, const Library& library, Build& old, Build& now,
             const IsSecret& is_secret, compare::Finding& finding) {
  if (quotes_secret(witness, is_secret)) {
    finding.ending = "no test is given, since it would quote text from outside the checkout";
    return true;
  }
  bool repeats_includes = false;
  const auto source_for = [&](const Outcome& outcome, const Outcome& other,
                              std::vector<std::string> comments) {
    return test_source({witness.sequence, outcome, expectation_of(witness, other, old),
                        std::move(comments), repeats_includes},
                       library.interface, library.usage);
  };
  std::optional<bool> passed = passes(old, source_for(witness.was, witness.now, {}));
  if (repeats_includes = !passed; repeats_includes) {
    passed = passes(old, source_for(witness.was, witness.now, {}));
  }
  if (!passed) {
    finding.ending = "no test is given, since the one that tacit wrote does not compile";
    return true;
  }
  std::string source = source_for(witness.was, witness.now, {});
  const std::optional<bool> passes_now = *passed ? passes(now, source) : std::nullopt;
  const bool misuses_memory =
      witness.is_unsteady || witness.difference.kind == DifferenceKind::failure;
  if (!passes_now || (*passes_now && !misuses_memory)) {
    return false;
  }
  if (*passes_now) {
    finding.ending =
        "its test may need a memory checker to fail, such as -fsanitize=address or valgrind";
    source = source_for(witness.was, witness.now, {"This may need a memory checker to fail."});
  }
  finding.test = {.file = test_name(finding.cause.function, library.interface),
                  .source = source,
                  .calls = witness.sequence.size()};
  if (witness.difference.kind == DifferenceKind::result && witness.now.ended_well() &&
      !witness.is_unsteady) {
    // The new version may not give an object that the cleanup frees.
    Sequence sequence = witness.sequence;
    Outcome outcome = witness.now;
    drop_unmade_calls(sequence, outcome);
    std::erase_if(outcome.calls, std::not_fn(&CallOutcome::was_made));
    source = test_source(
        {sequence, outcome, expectation_of(witness, witness.was, now), {}, repeats_includes},
        library.interface, library.usage);
    finding.test->updated_source = passes(now, source) == true ? source : "";
  }
  return true;
}

std::string test_name(std::string_view function, const Interface& interface) {
  constexpr size_t longest = 100;
  std::string name = "test_";
  for (const unsigned char each : function.substr(0, longest)) {
    if (std::isalnum(each) != 0 || name.back() != '_') {
      name += std::isalnum(each) != 0 && each < 0x80 ? static_cast<char>(each) : '_';
    }
  }
  return name + (interface.is_cxx ? ".cc" : ".c");
}

} // namespace tacit::api
