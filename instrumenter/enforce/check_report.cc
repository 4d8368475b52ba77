#include "instrumenter/enforce/check_report.h"

#include "base/clang_versions.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/lower/guard.h"
#include "spec/expr/printer.h"
#include "trace/model/measures.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_shown = 12;

} // namespace

llvm::Type* shown_values_type(llvm::LLVMContext& context) {
  return llvm::ArrayType::get(llvm::Type::getInt64Ty(context), 2 * max_shown);
}

llvm::Constant* prepare_report(llvm::IRBuilder<>& builder, const Point& point,
                               const CheckedLine& line, const Operands& operands,
                               llvm::Value* shown_values, bool continues_after_violation) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  std::vector<llvm::Constant*> shown;
  std::set<size_t> seen;
  for_each_variable(line.expr, [&](const Node& node) {
    const Variable& variable = point.variables[node.column];
    if (variable.hidden || shown.size() == max_shown || !seen.insert(node.column).second) {
      return;
    }
    const Operand& operand = operands.at(node.column);
    const auto slot = [&](size_t word) {
      return builder.CreateConstGEP1_64(builder.getInt64Ty(), shown_values,
                                        2 * shown.size() + word);
    };
    builder.CreateStore(operand.value, slot(0));
    builder.CreateStore(builder.CreateZExt(operand.present, builder.getInt64Ty()), slot(1));
    shown.push_back(llvm::ConstantStruct::getAnon(
        {builder.CreateGlobalString(print(make(node))),
         builder.getInt8(static_cast<uint8_t>(encoding_of(variable))),
         builder.getInt8(variable.width), builder.getInt8(variable.is_sequence() ? 1 : 0),
         builder.getInt8(node.is_text ? 1 : 0)}));
  });
  const bool has_chain =
      has_node(line.expr, [](const Node& each) { return follows_chain(each.path); });
  llvm::Constant* check = llvm::ConstantStruct::getAnon(
      {builder.CreateGlobalString(printable(display_path(point.file))),
       builder.CreateGlobalString(line.claim), builder.CreateGlobalString(line.evidence),
       add_global(module, llvm::ConstantStruct::getAnon(builder.getContext(), shown),
                  /*is_constant=*/true),
       builder.getInt32(shown.size()), builder.getInt8(continues_after_violation ? 1 : 0),
       builder.getInt8(0), builder.getInt8(has_chain ? 1 : 0)});
  return add_global(module, check, /*is_constant=*/false);
}

void call_reporter(llvm::IRBuilder<>& builder, llvm::StringRef name,
                   llvm::ArrayRef<llvm::Value*> arguments, bool continues_after_violation) {
  llvm::CallInst* call = call_checker(builder, name, builder.getVoidTy(), arguments);
  call->addFnAttr(llvm::Attribute::Cold);
  mark_not_captured(*call, arguments.size() - 1);
  if (!continues_after_violation) {
    call->setDoesNotReturn();
  }
}

} // namespace tacit::instrumenter
