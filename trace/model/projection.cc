#include "trace/model/projection.h"

#include <algorithm>
#include <cassert>

namespace tacit::trace {

Projection::Projection(const PointPtr& whole, const std::function<bool(const Variable&)>& keeps)
    : point(whole) {
  Point part = *whole;
  part.variables.clear();
  for (size_t column = 0; column < whole->variables.size(); ++column) {
    if (keeps(whole->variables[column])) {
      columns.push_back(column);
      part.variables.push_back(whole->variables[column]);
    }
  }
  if (columns.size() == whole->variables.size()) {
    return;
  }
  for (ObjectView& view : part.objects) {
    if (view.type != nullptr) {
      // A field stays in the view if it stays at this point.
      const Projection type(view.type, [&](const Variable& field) {
        return std::ranges::binary_search(columns,
                                          view.columns[&field - view.type->variables.data()]);
      });
      std::vector<size_t> fields(type.columns.size());
      std::ranges::transform(type.columns, fields.begin(), [&](size_t field) {
        return static_cast<size_t>(std::ranges::lower_bound(columns, view.columns[field]) -
                                   columns.begin());
      });
      view.type = fields.empty() ? nullptr : type.point;
      view.columns = std::move(fields);
    }
  }
  point = share(std::move(part));
}

Block Projection::of(const Block& block) const {
  assert((columns.empty() || columns.back() < block.columns.size()) &&
         "the block is of the whole point");
  Block part{.events = block.events, .weights = block.weights, .source = block.source};
  part.columns.reserve(columns.size());
  for (const size_t column : columns) {
    part.columns.push_back(block.columns[column]);
  }
  return part;
}

} // namespace tacit::trace
