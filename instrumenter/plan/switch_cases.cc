#include "instrumenter/plan/switch_cases.h"

#include "base/text.h"
#include "instrumenter/plan/translator.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr size_t max_listed_cases = 8;

Text cases_of(const SwitchStmt& choice, const Translator& translator) {
  std::vector<std::string> values;
  for (const SwitchCase* each = choice.getSwitchCaseList(); each != nullptr;
       each = each->getNextSwitchCase()) {
    const auto* label = dyn_cast<CaseStmt>(each);
    const Text value = label == nullptr || label->caseStmtIsGNURange()
                           ? std::nullopt
                           : translator.constant(*label->getLHS());
    if (!value) {
      return std::nullopt;
    }
    values.insert(values.begin(), *value); // Clang lists the last case first
  }
  return values.size() > 1 && values.size() <= max_listed_cases && !choice.isAllEnumCasesCovered()
             ? translator.combine("", choice.getCond(), " in {" + base::join(values, ", ") + "}")
             : std::nullopt;
}

} // namespace

void list_switch_cases(const FunctionDecl& function, const BodyFacts& facts,
                       trace::Footprint& footprint) {
  const Translator translator(function, facts);
  for (const Stmt* statement : function.getBody()->children()) {
    const auto* choice = dyn_cast_or_null<SwitchStmt>(statement);
    if (const Text claim = choice == nullptr ? std::nullopt : cases_of(*choice, translator)) {
      footprint.assumptions.push_back(*claim);
    }
  }
}

} // namespace tacit::instrumenter
