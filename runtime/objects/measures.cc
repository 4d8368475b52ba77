#include "runtime/objects/measures.h"

#include "runtime/memory/scalars.h"

namespace tacit::runtime {
namespace {

using abi::Column;
using abi::Measure;

constexpr uint64_t missing = all_paint;

} // namespace

void Measures::begin(const Graph& graph) {
  graph_ = &graph;
  chains_.shrink_to(0);
  tables_.clear();
}

void Measures::release() {
  chains_.release();
  tables_.release();
  stack_.release();
}

size_t Measures::table_for(const abi::LinkedType* type, Column links) {
  const bool is_for_all = links.first == Column::none;
  size_t& place =
      tables_[is_for_all ? 0 : address_of(type) << 16U | links.first << 8U | links.second];
  if (place != 0) {
    return place - 1;
  }
  place = chains_.size() + 1;
  const Graph& graph = *graph_;
  for (Number object = 0; object < graph.size(); ++object) {
    chains_.push({});
  }
  for (Number object = 0; object < graph.size() && links.second == Column::none; ++object) {
    const abi::LinkedType* own = graph[object].type;
    const uint32_t end = is_for_all ? own->field_count : own == type ? links.first + 1 : 0;
    for (uint32_t field = is_for_all ? 0 : links.first; field < end; ++field) {
      if (const Number target = graph.slot(object, field).target; is_object(target)) {
        ++chains_[place - 1 + target].incoming;
      }
    }
  }
  return place - 1;
}

uint32_t Measures::incoming(Number object, uint8_t link) {
  return chains_[table_for((*graph_)[object].type, {.first = link}) + object].incoming;
}

void Measures::follow_list(Chain* chains, Number start, uint8_t link) {
  Number next = start;
  for (; is_object(next) && chains[next].state == ChainState::fresh;
       next = graph_->slot(next, link).target) {
    chains[next].state = ChainState::open;
    chains[next].nodes = static_cast<uint32_t>(stack_.size());
    stack_.push(next);
  }
  if (is_object(next) && chains[next].state == ChainState::open) {
    const uint32_t first = chains[next].nodes;
    for (size_t i = first; i < stack_.size(); ++i) {
      chains[stack_[i]].state = ChainState::ring;
      chains[stack_[i]].nodes = static_cast<uint32_t>(stack_.size() - first);
    }
    stack_.shrink_to(first);
  }
  Chain rest = is_object(next)          ? chains[next]
               : next == Graph::nowhere ? Chain{ChainState::ends, 0, stack_.back()}
                                        : Chain{ChainState::unknown};
  rest.state = rest.state == ChainState::ring ? ChainState::cycle : rest.state;
  for (; stack_.size() > 0; stack_.shrink_to(stack_.size() - 1)) {
    Chain& chain = chains[stack_.back()];
    chain = {rest.state, ++rest.nodes, rest.last, chain.incoming};
  }
}

/// An object counts once for each path to it.
void Measures::follow_tree(Chain* chains, Number start, Column links) {
  stack_.push(start);
  while (stack_.size() > 0) {
    const Number object = stack_.back();
    chains[object].state = ChainState::open;
    const std::array children{graph_->slot(object, links.first).target,
                              graph_->slot(object, links.second).target};
    const auto* fresh = std::ranges::find_if(children, [&](Number child) {
      return is_object(child) && chains[child].state == ChainState::fresh;
    });
    if (fresh != children.end()) {
      stack_.push(*fresh);
      continue;
    }
    ChainState state = ChainState::ends;
    uint64_t nodes = 1;
    for (const Number child : children) {
      const Chain below = is_object(child)          ? chains[child]
                          : child == Graph::nowhere ? Chain{ChainState::ends}
                                                    : Chain{ChainState::unknown};
      if (state != ChainState::cycle && below.state != ChainState::ends) {
        state = below.state == ChainState::unknown ? ChainState::unknown : ChainState::cycle;
      }
      nodes += below.nodes;
    }
    chains[object] = {state, static_cast<uint32_t>(std::min<uint64_t>(nodes, UINT32_MAX))};
    stack_.shrink_to(stack_.size() - 1);
  }
}

Measures::Chain Measures::chain_from(Number start, Column links) {
  if (!is_object(start)) {
    return start == Graph::nowhere ? Chain{ChainState::ends, 0, Graph::nowhere}
                                   : Chain{ChainState::unknown};
  }
  Chain* chains = &chains_[table_for((*graph_)[start].type, links)];
  if (chains[start].state == ChainState::fresh && links.second == Column::none) {
    follow_list(chains, start, links.first);
  } else if (chains[start].state == ChainState::fresh) {
    follow_tree(chains, start, links);
  }
  return chains[start];
}

uint64_t Measures::field_of(Number object, uint8_t field) const {
  if (!is_object(object)) {
    return object == Graph::nowhere && field == Column::none ? 0 : missing;
  }
  return field == Column::none ? (*graph_)[object].address : graph_->slot(object, field).value;
}

uint64_t Measures::count_nodes(Number object, Number start, Column column) {
  const Chain chain = chain_from(start, column);
  if (chain.state == ChainState::unknown ||
      (chain.state == ChainState::cycle && column.second != Column::none)) {
    return missing;
  }
  // A list's head that is embedded in the object is not one of its nodes.
  const bool starts_within =
      column.start != Column::none &&
      (*graph_)[object].type->fields[column.start].layout.kind == abi::FieldKind::part;
  return chain.nodes - (starts_within ? 1 : 0);
}

uint64_t Measures::value(Number object, Column column) {
  const Number start =
      column.start == Column::none ? object : graph_->slot(object, column.start).target;
  switch (column.measure) {
  case Measure::field:
    return field_of(start, column.field);
  case Measure::valid:
    return start == Graph::unseen ? missing : start == Graph::invalid ? 0 : 1;
  case Measure::incoming:
    return incoming(object, column.first);
  case Measure::nodes:
    return count_nodes(object, start, column);
  case Measure::last: {
    const Chain chain = chain_from(start, column);
    return chain.state == ChainState::ends ? field_of(chain.last, column.field) : missing;
  }
  case Measure::acyclic:
  case Measure::ring: {
    const ChainState state = chain_from(start, column).state;
    const ChainState wanted = column.measure == Measure::ring ? ChainState::ring : ChainState::ends;
    return state == ChainState::unknown ? missing : state == wanted ? 1 : 0;
  }
  }
  return missing;
}

} // namespace tacit::runtime
