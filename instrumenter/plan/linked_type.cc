// A sample of an object has its fields, the links of its neighbours, and measures of each chain
// that starts from it. The set of columns depends on declarations alone, so that a line means the
// same in every file. But a number is a spare unless this file's code uses it as a counter or a
// key.
#include "instrumenter/plan/linked_type.h"

#include "base/text.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <map>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using abi::FieldKind;
using abi::Measure;
using FieldNumbers = std::vector<uint8_t>;

constexpr uint8_t no_field = abi::Column::none;
constexpr size_t max_chain_links = 6;
/// With more links to its own type, a node is unlikely to be a search tree's.
constexpr size_t max_search_tree_links = 4;

template <typename Test>
FieldNumbers fields_where(const LinkedType& type, Test test) {
  FieldNumbers numbers;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (test(type.fields[i])) {
      numbers.push_back(static_cast<uint8_t>(i));
    }
  }
  return numbers;
}

bool is_a_link(const LinkedType::Field& field) {
  return field.layout.kind == FieldKind::link;
}

bool is_a_value(const LinkedType::Field& field) {
  return field.target == nullptr;
}

/// Those that lead to the type itself.
FieldNumbers chain_links_of(const LinkedType& type) {
  FieldNumbers links = fields_where(
      type, [&](const LinkedType::Field& each) { return is_a_link(each) && each.target == &type; });
  links.resize(std::min(links.size(), max_chain_links));
  return links;
}

std::vector<std::pair<uint8_t, uint8_t>> pairs_of(const FieldNumbers& links) {
  std::vector<std::pair<uint8_t, uint8_t>> pairs;
  for (size_t i = 0; i < links.size(); ++i) {
    for (size_t j = i + 1; j < links.size(); ++j) {
      pairs.emplace_back(links[i], links[j]);
    }
  }
  return pairs;
}

class SamplePlanner {
public:
  explicit SamplePlanner(LinkedType& type)
      : type_(type), links_(fields_where(type, is_a_link)), chain_links_(chain_links_of(type)) {}

  /// Under the limit on columns, the earlier ones stay.
  void plan() {
    add({});
    for (const uint8_t link : links_) {
      add({.field = link});
      add({Measure::valid, link});
    }
    for (const uint8_t link : links_) {
      for (const uint8_t next : fields_where(*type_.fields[link].target, is_a_link)) {
        add({.start = link, .field = next});
      }
    }
    add_own_chains();
    const FieldNumbers values = fields_where(type_, is_a_value);
    for (const uint8_t value : values) {
      add({.field = value});
    }
    for (size_t start = 0; start < type_.fields.size(); ++start) {
      add_chains_from(static_cast<uint8_t>(start));
    }
    std::ranges::for_each(values, std::bind_front(&SamplePlanner::add_in_other_nodes, this));
    variables().insert(variables().end(), {blame_variable(), object_path_variable()});
  }

private:
  std::vector<Variable>& variables() { return type_.schema.probes[0].variables; }

  [[nodiscard]] bool has_field(bool (*test)(const LinkedType::Field&)) const {
    return std::ranges::any_of(type_.fields, test);
  }

  [[nodiscard]] bool may_count() const {
    return has_field([](const LinkedType::Field& each) {
      return is_a_value(each) && each.variable.kind == Kind::integer;
    });
  }

  void add_own_chains() {
    add({Measure::incoming});
    for (const uint8_t link : chain_links_) {
      for (const Measure measure : {Measure::incoming, Measure::acyclic, Measure::ring}) {
        add({.measure = measure, .first = link});
      }
    }
    for (const auto& [first, second] : pairs_of(chain_links_)) {
      add({Measure::acyclic, no_field, first, second});
      if (may_count()) {
        add({Measure::nodes, no_field, first, second});
      }
    }
  }

  void add_chains_from(uint8_t start) {
    const LinkedType::Field& field = type_.fields[start];
    if (!base::is_among(field.layout.kind, {FieldKind::link, FieldKind::part})) {
      return;
    }
    const FieldNumbers links = chain_links_of(*field.target);
    for (const uint8_t link : links) {
      const bool is_news = field.target != &type_ || link != start;
      if (is_news && is_a_link(field)) {
        add({Measure::last, start, link});
      }
      if (is_news && may_count()) {
        add({Measure::nodes, start, link});
      }
    }
    for (const auto& [first, second] : pairs_of(links)) {
      if (field.target != &type_ && is_a_link(field) && may_count()) {
        add({Measure::nodes, start, first, second});
      }
    }
  }

  void add_in_other_nodes(uint8_t value) {
    const bool may_be_tree_key = chain_links_.size() <= max_search_tree_links &&
                                 type_.fields[value].variable.kind != Kind::pointer;
    for (const uint8_t start : chain_links_) {
      add({.start = start, .field = value});
      for (const uint8_t link : may_be_tree_key ? chain_links_ : FieldNumbers()) {
        if (link != start) {
          add({.measure = Measure::last, .start = start, .first = link, .field = value});
        }
      }
    }
  }

  [[nodiscard]] const LinkedType& target_of(abi::Column column) const {
    return column.start == no_field ? type_ : *type_.fields[column.start].target;
  }

  [[nodiscard]] MeasureName name_of(abi::Column column) const {
    const std::vector<LinkedType::Field>& theirs = target_of(column).fields;
    MeasureName name{column.measure};
    if (column.start != no_field) {
      const LinkedType::Field& start = type_.fields[column.start];
      name.links.push_back(is_a_link(start) ? start.name
                                            : start.name + "." + theirs[column.first].name);
    } else if (column.measure == Measure::nodes) {
      name.links.emplace_back(self_root);
    }
    for (const uint8_t link : {column.first, column.second}) {
      if (link != no_field) {
        name.links.push_back(theirs[link].name);
      }
    }
    name.field = column.field == no_field ? "" : theirs[column.field].name;
    return name;
  }

  /// Links may be compared if they lead to one type.
  int group_of(const LinkedType* target) {
    return groups_.try_emplace(target, static_cast<int>(groups_.size())).first->second;
  }

  /// Of an object's address, or of one of its fields.
  Variable value_at(abi::Column column) {
    const LinkedType& owner = target_of(column);
    if (column.field == no_field) {
      return {.kind = Kind::pointer, .group = group_of(&owner)};
    }
    const LinkedType::Field& field = owner.fields[column.field];
    Variable variable = field.variable;
    variable.group = group_of(field.target);
    variable.is_spare =
        is_a_value(field) && !field.is_key && !(field.is_counter && column.start == no_field);
    return variable;
  }

  Variable variable_for(abi::Column column) {
    Variable variable;
    if (base::is_among(column.measure, {Measure::field, Measure::last})) {
      variable = value_at(column);
    } else if (base::is_among(column.measure, {Measure::incoming, Measure::nodes})) {
      variable = {.bits = 32, .is_signed = false};
      variable.is_spare = column.measure == Measure::nodes &&
                          !has_field([](const LinkedType::Field& each) { return each.is_counter; });
    } else {
      variable = {.kind = Kind::boolean, .bits = 1, .is_signed = false};
    }
    const MeasureName name = name_of(column);
    if (column.measure != Measure::field) {
      variable.path = name.path();
    } else if (column.start == no_field) {
      variable.path = Path::parse(column.field == no_field ? std::string(self_root) : name.field);
    } else {
      variable.parent = Path::parse(name.links[0]);
      variable.path = Path::parse(name.links[0] + "->" + name.field);
    }
    return variable;
  }

  void add(abi::Column column) {
    if (type_.columns.size() < abi::ObjectSample::max_columns) {
      Variable variable = variable_for(column);
      variable.origin = Origin::member;
      variable.width = sizeof(uint64_t);
      variable.is_walked = true;
      variables().push_back(std::move(variable));
      type_.columns.push_back(column);
    }
  }

  LinkedType& type_;
  FieldNumbers links_;
  FieldNumbers chain_links_;
  std::map<const LinkedType*, int> groups_;
};

} // namespace

uint32_t LinkedType::bit() const {
  return base::hash_text(name) % abi::TypeSet::capacity;
}

std::vector<const LinkedType*> LinkedType::reachable() const {
  std::vector<const LinkedType*> types{this};
  for (size_t next = 0; next < types.size(); ++next) {
    for (const Field& field : types[next]->fields) {
      if (field.target != nullptr && std::ranges::count(types, field.target) == 0) {
        types.push_back(field.target);
      }
    }
  }
  return types;
}

void plan_samples(LinkedType& type) {
  SamplePlanner(type).plan();
}

std::vector<abi::Step> sample_steps(const LinkedType& type) {
  std::vector<abi::Step> steps;
  for (size_t column = 0; column < type.columns.size(); ++column) {
    const bool is_pointer = type.schema.probes[0].variables[column].kind == Kind::pointer;
    steps.push_back({.op = is_pointer ? abi::Op::pointer : abi::Op::scalar,
                     .flags = abi::may_be_painted,
                     .width = sizeof(uint64_t),
                     .offset = static_cast<uint32_t>(column * sizeof(uint64_t))});
  }
  steps.push_back({.width = sizeof(uint64_t), .offset = offsetof(abi::ObjectSample, blame)});
  steps.push_back({.op = abi::Op::array,
                   .flags = abi::is_text | abi::ends_at_nul,
                   .width = 1,
                   .offset = offsetof(abi::ObjectSample, path),
                   .stride = 1,
                   .count = abi::ObjectSample::max_path_bytes});
  return steps;
}

} // namespace tacit::instrumenter
