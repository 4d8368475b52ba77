// The last declared argument, such as a format, says what follows it. So it is never edited: each
// list of types, or *shape*, keeps the formats that go with it. New formats are made only of whole
// ones, since one that follows another takes the arguments of both.
#include "api/model/variadic.h"

#include "abi/api.h"
#include "base/text.h"

#include <fmt/core.h>

#include <map>

namespace tacit::api {
namespace {

/// The last declared argument and those after it, with one literal each.
using Example = std::vector<Value>;

constexpr size_t max_shapes = 64;  // of one function
constexpr size_t max_formats = 48; // of one shape
constexpr size_t max_joined_parts = 48;
constexpr std::string_view opening_brackets = "([{";
constexpr std::string_view closing_brackets = ")]}";

const std::string& format_of(const Example& example) {
  return example[0].literals[0];
}

bool is_balanced(std::string_view format) {
  std::string open;
  for (const char each : format) {
    if (const size_t kind = opening_brackets.find(each); kind != std::string_view::npos) {
      open += closing_brackets[kind];
    } else if (open.ends_with(each)) {
      open.pop_back();
    } else if (closing_brackets.find(each) != std::string_view::npos) {
      return false;
    }
  }
  return open.empty();
}

/// A test of error handling may pass a malformed format, or arguments that the format does not
/// mention.
bool has_whole_format(const Example& example) {
  const auto is_letter = [](unsigned char each) { return std::isalpha(each) != 0; };
  return example[0].is_text && example[0].is_pinned && is_balanced(format_of(example)) &&
         (example.size() == 1 || std::ranges::any_of(format_of(example), is_letter));
}

/// Puts one format at the end of a list in brackets, or of a format like printf's.
std::optional<Example> join_formats(Example outer, const Example& inner) {
  std::string& format = outer[0].literals[0];
  const bool is_list = !format.empty() && closing_brackets.find(format.back()) != std::string::npos;
  if (!is_list && (format.find('%') == std::string::npos || format.ends_with('%'))) {
    return std::nullopt;
  }
  format.insert(format.size() - (is_list ? 1 : 0), format_of(inner));
  outer.insert(outer.end(), inner.begin() + 1, inner.end());
  return outer;
}

void sort_by_size(std::vector<Example>& examples) {
  std::ranges::stable_sort(examples, {}, [](const Example& each) {
    return std::pair(each.size(), each[0].is_pinned ? format_of(each).size() : 0);
  });
}

/// Each list gets one or two more items. A null pointer is left out, since any pointer may be one.
std::vector<Example> joined_examples(std::vector<Example> parts) {
  std::erase_if(parts, [](const Example& each) {
    const auto is_null = [](const Value& value) { return value.literals.empty(); };
    return !has_whole_format(each) || std::ranges::any_of(each, is_null);
  });
  sort_by_size(parts);
  parts.resize(std::min(parts.size(), max_joined_parts));
  const auto extend = [&](const std::vector<Example>& outers) {
    std::vector<Example> longer;
    for (const Example& outer : outers) {
      for (const Example& inner : parts) {
        if (auto both = inner.size() > 1 ? join_formats(outer, inner) : std::nullopt) {
          longer.push_back(std::move(*both));
        }
      }
    }
    sort_by_size(longer);
    return longer;
  };
  std::vector<Example> joined = extend(parts);
  std::vector<Example> shortest = joined;
  shortest.resize(std::min(shortest.size(), max_joined_parts));
  std::ranges::move(extend(shortest), std::back_inserter(joined));
  sort_by_size(joined);
  return joined;
}

uint64_t shape_of(const Example& example, uint64_t function) {
  for (const Value& each : example) {
    function = base::hash_text(fmt::format("{} {} {} {}", each.type, static_cast<int>(each.passing),
                                           each.is_const, each.is_pinned),
                               function);
  }
  return function;
}

/// The parameters' literals stay aligned, so that the same index in each gives one example.
void add_example(Operation& shape, const Example& example) {
  const std::span tail = std::span(shape.parameters).last(example.size());
  if (tail[0].literals.size() < max_formats &&
      (!example[0].is_pinned || std::ranges::count(tail[0].literals, format_of(example)) == 0)) {
    for (size_t i = 0; i < example.size(); ++i) {
      std::ranges::copy(example[i].literals, std::back_inserter(tail[i].literals));
    }
  }
}

Operation make_shape(Operation function, const Example& example, bool takes_null) {
  function.variadic_id = std::exchange(function.id, shape_of(example, function.id));
  function.is_variadic = false;
  function.required = static_cast<uint32_t>(function.parameters.size());
  function.parameters.back().is_pinned = example[0].is_pinned;
  for (Value each : std::span(example).subspan(1)) {
    each.literals.clear();
    each.is_tested_for_null = takes_null;
    function.parameters.push_back(std::move(each));
  }
  return function;
}

std::vector<Operation> shapes_of(const Operation& function, std::vector<Example> examples) {
  const bool takes_null = std::ranges::any_of(examples, [](const Example& example) {
    return std::ranges::any_of(example, [](const Value& each) { return each.literals.empty(); });
  });
  sort_by_size(examples);
  std::ranges::move(joined_examples(examples), std::back_inserter(examples));
  std::vector<Operation> shapes;
  for (const Example& example : examples) {
    const auto known = std::ranges::find(shapes, shape_of(example, function.id), &Operation::id);
    if (known != shapes.end()) {
      add_example(*known, example);
    } else if (shapes.size() < max_shapes &&
               function.parameters.size() + example.size() < abi::max_api_parameters) {
      add_example(shapes.emplace_back(make_shape(function, example, takes_null)), example);
    }
  }
  return shapes;
}

} // namespace

void add_variadic_shapes(Interface& interface, const Recording& recording) {
  std::map<uint64_t, std::vector<Example>> examples;
  for (const TestProgram& program : recording.programs) {
    for (const trace::ApiUnit& unit : program.units) {
      for (const auto& [function, example] : unit.variadic_calls) {
        examples[function].push_back(example);
      }
    }
  }
  std::vector<Operation> operations;
  for (Operation& each : interface.operations) {
    if (!each.is_variadic || !each.obstacle.empty()) {
      operations.push_back(std::move(each));
    } else if (std::vector<Operation> shapes = shapes_of(each, examples[each.id]); shapes.empty()) {
      each.obstacle = "it is variadic, and no test shows what it takes";
      operations.push_back(std::move(each));
    } else {
      std::ranges::move(shapes, std::back_inserter(operations));
    }
  }
  interface.operations = std::move(operations);
}

} // namespace tacit::api
