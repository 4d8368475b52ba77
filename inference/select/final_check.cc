#include "inference/select/final_check.h"

#include "base/parallel.h"
#include "inference/evidence/packed_rows.h"
#include "spec/expr/parser.h"
#include "spec/expr/printer.h"
#include "spec/match/matching.h"

#include <atomic>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

void mark_refuted(const Variant& variant, Matcher& matcher, std::span<std::atomic<bool>> refuted) {
  const PointPtr& point = *variant.points.begin();
  const std::vector<BoundLine>& lines = matcher.lines_at(point);
  if (lines.empty()) {
    return;
  }
  RowUnpacker unpacker(*point);
  for (const std::string_view row : variant.rows.all()) {
    unpacker.add(row);
  }
  const Block block = unpacker.take();
  for (const BoundLine& line : lines) {
    if (count_truths(line.condition->truths(block)).violated > 0) {
      refuted[line.index] = true;
    }
  }
}

} // namespace

void drop_refuted_lines(const Evidence& evidence, Spec& spec) {
  Spec as_read;
  for (const Invariant& line : spec.invariants) {
    as_read.invariants.push_back({.place = line.place, .expr = parse_expr(print(line.expr))});
  }
  std::vector<const Variant*> variants;
  for (const auto& [place, own] : evidence.places()) {
    variants.insert(variants.end(), own.begin(), own.end());
  }
  Matcher matcher(as_read);
  std::vector<std::atomic<bool>> refuted(spec.invariants.size());
  base::parallel_for(variants.size(),
                     [&](size_t i) { mark_refuted(*variants[i], matcher, refuted); });
  std::vector<Invariant> lines = std::exchange(spec.invariants, {});
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!refuted[i]) {
      spec.invariants.push_back(std::move(lines[i]));
    }
  }
}

} // namespace tacit::inference
