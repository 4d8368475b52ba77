#include "trace/native/tally.h"

#include "abi/widening.h"
#include "base/among.h"

#include <utility>

namespace tacit::trace {

using namespace base;

Tally::Tally(const Layout& layout, size_t probe) : point_(layout.points[probe]) {
  uint32_t column = 0;
  for (const Field field : layout.fields[probe]) {
    while (point_->variables[column].is_omitted) {
      ++column;
    }
    const Variable& variable = point_->variables[column];
    cells_.push_back(
        {.mask = field.is_sequence ? 0 : abi::mask_of(encoding_of(variable), field.width),
         .most = is_among(variable.kind, {Kind::pointer, Kind::opaque}) ? 1 : UINT64_MAX,
         .field = field,
         .column = column++});
  }
}

void Tally::hand_on(RunConsumer& consumer) {
  if (samples_ == 0) {
    return;
  }
  PointSums sums{point_, std::exchange(samples_, 0), std::vector<Sum>(point_->variables.size()),
                 std::exchange(has_written_, false)};
  for (Cell& cell : cells_) {
    // The same bytes may be another value in a version where the variable has another type.
    const uint64_t factor =
        scatter(static_cast<uint64_t>(encoding_of(point_->variables[cell.column])) << 8U |
                cell.field.width) |
        1U;
    const Sum sum = std::exchange(cell.sum, {});
    sums.columns[cell.column] = {sum.unordered * factor, sum.ordered * factor};
  }
  consumer.add_sums(sums, std::exchange(threads_, 0) != 0);
}

} // namespace tacit::trace
