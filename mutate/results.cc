#include "mutate/results.h"

#include "base/error.h"
#include "base/json_text.h"
#include "spec/file/ranking.h"

#include <fmt/core.h>

#include <boost/json.hpp>
#include <set>

namespace tacit::mutate {

using namespace base;

namespace {

namespace json = boost::json;

constexpr int format_version = 2;
constexpr std::array<std::string_view, 5> effect_names{"unreached", "none", "output", "status",
                                                       "hang"};

Result result_of(const json::value& value, bool has_edit) {
  const auto text = [&](const char* name) { return json::value_to<std::string>(value.at(name)); };
  const auto number = [&](const char* name) { return value.at(name).to_number<uint64_t>(); };
  const auto* effect = std::ranges::find(effect_names, text("effect"));
  if (effect == effect_names.end()) {
    throw Error("the effect '{}' is not known", text("effect"));
  }
  return {{number("id"),
           text("file"),
           text("function"),
           text("kind"),
           text("change"),
           has_edit ? text("original") : "",
           has_edit ? text("replacement") : "",
           {number("line"), std::max<uint64_t>(number("column"), 1)}},
          static_cast<Effect>(effect - effect_names.begin()),
          json::value_to<std::vector<std::string>>(value.at("lines"))};
}

} // namespace

std::string print_results(const Results& results) {
  json::array mutants;
  for (const auto& [id, result] : results.by_id) {
    const Mutant& mutant = result.mutant;
    mutants.push_back(
        json::object{{"id", id},
                     {"file", mutant.file},
                     {"function", mutant.function},
                     {"kind", mutant.kind},
                     {"change", mutant.change},
                     {"original", mutant.original},
                     {"replacement", mutant.replacement},
                     {"line", mutant.start.line},
                     {"column", mutant.start.column},
                     {"effect", effect_names.at(static_cast<size_t>(result.effect))},
                     {"lines", json::array(result.lines.begin(), result.lines.end())}});
  }
  return json_text(json::object{
      {"version", format_version},
      {"key", results.key},
      {"all_mutants", results.all_mutants},
      {"exempt_mutants", results.exempt_mutants},
      {"inputs", json::array(results.inputs.names.begin(), results.inputs.names.end())},
      {"inputs_digest", results.inputs.digest},
      {"output_counts", results.output_counts ? json::value(*results.output_counts) : nullptr},
      {"mutants", std::move(mutants)}});
}

Results parse_results(std::string_view text, const std::string& path) {
  try {
    const json::value file = json::parse(text);
    const bool is_current = file.at("version") == format_version;
    if (!is_current && file.at("version") != 1) {
      throw Error("it has format {}, and this tacit reads up to format {}",
                  json::serialize(file.at("version")), format_version);
    }
    Results results{json::value_to<std::string>(file.at("key")),
                    file.at("all_mutants").to_number<uint64_t>()};
    if (is_current) {
      results.exempt_mutants = file.at("exempt_mutants").to_number<uint64_t>();
      results.inputs = {json::value_to<std::set<std::string>>(file.at("inputs")),
                        json::value_to<std::string>(file.at("inputs_digest"))};
    }
    if (const json::value& counts = file.at("output_counts"); !counts.is_null()) {
      results.output_counts = counts.as_bool();
    }
    for (const json::value& each : file.at("mutants").as_array()) {
      Result result = result_of(each, is_current);
      results.by_id.emplace(result.mutant.id, std::move(result));
    }
    return results;
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    throw Error("{}: these are not results of tacit mutate: {}", path,
                cause.substr(0, cause.find(" [")));
  }
}

void store_faults(const Results& results, bool complete, spec::Spec& spec) {
  std::map<std::string, spec::Fault> faults;
  for (const spec::Fault& fault : complete ? std::span<const spec::Fault>() : spec.faults) {
    faults[fault.id] = fault;
  }
  for (const auto& [id, result] : results.by_id) {
    const std::string name = fmt::format("{:010x}", id);
    if (!result.is_held_out()) {
      faults[name] = {name, !results.is_caught_by_tests(result), result.lines,
                      result.mutant.function + ": " + result.mutant.change};
    }
  }
  spec.faults.clear();
  for (auto& [name, fault] : faults) {
    spec.faults.push_back(std::move(fault));
  }
  std::ranges::stable_sort(spec.faults, {}, &spec::Fault::change);
  drop_stale_faults(spec);
}

} // namespace tacit::mutate
