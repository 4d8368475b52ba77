#include "inference/search/program_facts.h"

#include "base/text.h"
#include "inference/evidence/samples.h"
#include "spec/expr/binder.h"
#include "spec/logic/call_truths.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// A static function in a header can be called from any file.
bool is_private(const Point& point) {
  const std::string_view extension = std::string_view(point.file).substr(point.file.rfind('.') + 1);
  return point.file_local && base::is_one_of(extension, "c cc cpp cxx");
}

/// Storing to an element counts as reading its array's size, so reads of sequences are ignored.
bool initializes(const Point& exit, const ObjectView& view) {
  uint8_t touches = 0;
  for (const size_t column : view.columns) {
    const Variable& field = exit.variables[column];
    touches |= field.is_sequence() ? field.touches & (written | written_here) : field.touches;
  }
  return (touches & (read_here | written_here)) == written_here ||
         (touches & (read | written)) == written;
}

/// Whether the function takes only the object, and is not a query. A public one may still return
/// whether it succeeded.
bool is_transition(const Point& exit, const ObjectView& view) {
  const std::string_view parameters =
      std::string_view(exit.owner).substr(function_name(exit.owner).size());
  const bool takes_more = view.prefix.empty() ? !parameters.starts_with("()")
                                              : parameters.find(',') != std::string_view::npos;
  const bool has_result = exit.find(Path::named(std::string(result_root))).has_value();
  const bool is_a_query = exit.footprint.has_all_writes && exit.footprint.writes.empty();
  return !takes_more && (!has_result || (!is_private(exit) && !is_a_query));
}

void add_use(const Point& point, const ObjectView& view, TypeUse& use) {
  use.functions.insert(point.owner);
  use.is_a_class = use.is_a_class || view.prefix.empty();
  for (size_t field = 0; field < view.columns.size(); ++field) {
    if ((point.variables[view.columns[field]].touches & (read | written)) != 0) {
      use.touched.insert(view.type->variables[field].path);
    }
    // A callee that is out of sight is taken to write all that it is given.
    if (const uint8_t surely = point.footprint.has_all_writes ? written : written_here;
        (point.variables[view.columns[field]].touches & surely) != 0) {
      use.writers[view.type->variables[field].path].emplace(function_name(point.owner));
    }
  }
  if (point.kind == PointKind::entry) {
    use.users.emplace(function_name(point.owner));
  }
  if (point.kind != PointKind::exit) {
    return;
  }
  // A rule on a class names its methods without the class.
  const std::string_view name = function_name(point.owner);
  const size_t scope = name.rfind("::");
  for (const std::string_view each :
       {name, name.substr(scope == std::string_view::npos ? 0 : scope + 2)}) {
    if (initializes(point, view)) {
      use.initializers.emplace(each);
    }
    if (is_transition(point, view)) {
      use.transitions.emplace(each);
    }
  }
}

void add_function(const Point& entry, ProgramFacts& all) {
  const std::string name(function_name(entry.owner));
  if (entry.owner.find(',', name.size()) == std::string::npos) {
    all.unary_functions.insert(name);
  }
  if (const Footprint& code = entry.footprint;
      code.is_leaf && code.has_all_writes && code.writes.empty()) {
    all.queries.insert(name);
  }
  if (is_private(entry)) {
    all.private_functions.insert(name);
  }
}

void add_outside_calls(const Samples& order, ProgramFacts& all) {
  for (size_t row = 0; row < order.block.rows(); ++row) {
    if (order.block.columns[0].text(row) == public_note) {
      all.called_from_outside[order.point->owner].insert(order.block.columns[1].text(row));
    }
  }
}

bool has_run_main(const Evidence& evidence) {
  return std::ranges::any_of(evidence.coverage().functions, [](const auto& each) {
    return each.second.runs > 0 && function_name(each.first.second) == "main";
  });
}

void add_sizes(const Variant& variant, const Runs& runs, std::vector<uint64_t>& sizes) {
  for (const auto& [hash, visit] : variant.visits) {
    const auto run = std::ranges::lower_bound(runs, hash, {}, &Runs::value_type::first);
    sizes[static_cast<size_t>(run - runs.begin())] += visit.samples;
  }
}

void add_tested_pointers(const Point& entry, std::set<Path>& paths) {
  for (const std::string& text : entry.conditions) {
    if (const Expr condition = parse_and_bind(text, entry)) {
      for_each_variable(condition, [&](const Node& variable) {
        if (variable.type == Type::address && !entry.variables[variable.column].by_value) {
          paths.insert(variable.path);
        }
      });
    }
  }
}

} // namespace

bool ProgramFacts::is_shared_type(const std::string& name) const {
  const auto found = types.find(name);
  return found != types.end() && (found->second.is_a_class || found->second.functions.size() > 1);
}

bool ProgramFacts::is_public(const std::string& type, const std::string& function) const {
  const auto called = called_from_outside.find(type);
  return !private_functions.contains(function) &&
         (called_from_outside.empty() ||
          (called != called_from_outside.end() && called->second.contains(function)));
}

ProgramFacts program_facts_of(const Evidence& evidence) {
  const Runs runs = evidence.runs();
  ProgramFacts all{.literals = evidence.literals(),
                   .run_sizes = std::vector<uint64_t>(runs.size())};
  const bool is_a_library = !has_run_main(evidence);
  for (const auto& [place, variants] : evidence.places()) {
    if (place.kind == PointKind::order && is_a_library) {
      add_outside_calls(gather(variants, runs), all);
    }
    const Point& point = **variants[0]->points.begin();
    for (const ObjectView& view : point.objects) {
      if (view.type != nullptr) {
        add_use(point, view, all.types[view.type->owner]);
      }
    }
    const std::optional<size_t> result = point.find(Path::named(std::string(result_root)));
    if (result) {
      all.with_result.emplace(function_name(point.owner));
    }
    if (result && point.variables[*result].kind == Kind::pointer) {
      all.factories.emplace(function_name(point.owner));
    }
    if (place.kind == PointKind::entry) {
      add_function(point, all);
      add_tested_pointers(point, all.tested_pointers);
      all.hints.add(point);
      for (const Variant* variant : variants) {
        add_sizes(*variant, runs, all.run_sizes);
      }
    }
  }
  return all;
}

} // namespace tacit::inference
