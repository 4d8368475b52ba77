// Relations between calls of one function. analysis/relations.cc has already tried them on each
// run.
#include "inference/families/families.h"
#include "spec/expr/binder.h"

#include <set>

namespace tacit::inference {

using namespace spec;

void propose_call_relations(const View& view, Candidates& out) {
  std::set<std::string> held;
  for (const uint32_t row : view.rows) {
    if (view.block.columns[1].values[row] == 0) {
      held.insert(view.block.columns[0].text(row));
    }
  }
  for (const std::string& text : held) {
    if (const Expr relation = parse_and_bind(text, view.point())) {
      out.push_back({.claim = relation, .topic = Topic::order, .surprise = 1, .search_cost = 1});
    }
  }
}

} // namespace tacit::inference
