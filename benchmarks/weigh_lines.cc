// The part of fit_weights.py that needs tacit's own code.
//
// - `features TRACES`: each line that may be enforced, with its features, as JSON.
// - `infer TRACES WEIGHT...`: the spec that other weights give, two for each feature.
// - `try LINES FOLDER...`: which runs test and break each line of such JSON.
#include "base/error.h"
#include "base/files.h"
#include "benchmarks/line_breaks.h"
#include "inference/infer.h"
#include "inference/search/search.h"
#include "spec/expr/binder.h"
#include "spec/expr/parser.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"
#include "spec/match/walks.h"
#include "trace/sources.h"

#include <boost/json.hpp>

#include <iostream>

namespace {

using namespace tacit;
using namespace tacit::inference;
using namespace tacit::spec;
namespace json = boost::json;

json::array describe(const Place& place, const Expr& line) {
  return {static_cast<int>(place.kind), place.owner, place.file, place.label, print(line)};
}

Invariant line_from(const json::value& described) {
  const auto text = [&](size_t index) { return json::value_to<std::string>(described.at(index)); };
  const auto kind = static_cast<trace::PointKind>(described.at(0).to_number<int>());
  return {.place = {kind, text(1), text(2), text(3)}, .expr = parse_expr(text(4))};
}

void print_features(const Evidence& evidence) {
  const ProgramFacts program_facts = program_facts_of(evidence);
  json::array lines;
  for (const auto& [place, variants] : evidence.places()) {
    const PointFindings found =
        search(gather(variants, evidence.runs()), {.program_facts = program_facts});
    for (const Finding& each : found.findings) {
      const Expr line = each.topic == Topic::modifies ? modifies_of(*found.point) : each.expr;
      if (each.may_be_enforced) {
        lines.push_back(json::object{{"line", describe(place_in_spec(place), line)},
                                     {"features", json::value_from(each.features)}});
      }
    }
  }
  std::cout << lines << '\n';
}

void print_inferred(const Evidence& evidence, std::span<const std::string> numbers) {
  InferSettings settings;
  if (numbers.size() != 2 * settings.weights.size()) {
    throw base::Error("{} weights are needed", 2 * settings.weights.size());
  }
  for (size_t i = 0; i < settings.weights.size(); ++i) {
    settings.weights[i] = {std::stod(numbers[2 * i]), std::stod(numbers[2 * i + 1])};
  }
  std::cout << print_spec(infer(evidence, settings).spec, true);
}

void print_breaks(const std::string& lines, const std::vector<std::string>& folders) {
  Spec spec;
  const json::value listed = json::parse(base::read_file(lines));
  std::ranges::transform(listed.as_array(), std::back_inserter(spec.invariants), line_from);
  const benchmarks::LineBreaks breaks = benchmarks::find_breaks(spec, folders);
  std::cout << json::object{{"folders", json::value_from(breaks.folder_of_run)},
                            {"commands", json::value_from(breaks.command_of_run)},
                            {"broken_by", json::value_from(breaks.runs_of_line)},
                            {"tested_by", json::value_from(breaks.tests_of_line)}}
            << '\n';
}

} // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2) {
    throw base::Error("usage: weigh-lines features|infer|try FILE...");
  }
  if (words[0] == "try") {
    print_breaks(words[1], {words.begin() + 2, words.end()});
    return 0;
  }
  Evidence evidence;
  trace::Sources({words[1]}).read_all(evidence.consumer());
  if (words[0] == "infer") {
    print_inferred(evidence, std::span(words).subspan(2));
  } else {
    print_features(evidence);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "weigh-lines: " << error.what() << '\n';
  return 2;
}
