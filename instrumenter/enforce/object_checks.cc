#include "instrumenter/enforce/object_checks.h"

#include "instrumenter/enforce/check_report.h"
#include "instrumenter/lower/guard.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace spec;
using namespace trace;

namespace {

Operand load_sample_value(llvm::IRBuilder<>& builder, llvm::Value* sample, size_t place,
                          const Variable& variable) {
  llvm::Value* value = unchecked(builder.CreateLoad(
      builder.getInt64Ty(), builder.CreateConstGEP1_64(builder.getInt64Ty(), sample, place)));
  llvm::Value* paint = builder.getInt(llvm::APInt::getSplat(64, llvm::APInt(8, abi::paint)));
  return {value, builder.CreateICmpNE(value, paint), variable.kind == Kind::real ? 64U : 65U};
}

llvm::Function* add_check_function(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* function = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()},
                              /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, 0, "tacit.check_object", &module);
  function->setDoesNotThrow();
  return function;
}

} // namespace

LinkedTypeTable::SampleSink check_objects(llvm::Module& module, const LinkedType& type,
                                          EnforcedSpec& enforced, bool continues_after_violation) {
  const PointPtr point = make_points(type.schema)[0];
  const std::vector<CheckedLine> lines = enforced.lines_at(point);
  if (lines.empty()) {
    return {};
  }
  llvm::Function* function = add_check_function(module);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value* shown_values = builder.CreateAlloca(shown_values_type(module.getContext()));
  LinkedTypeTable::SampleSink sink{.check = function};
  Operands operands;
  for (const CheckedLine& line : lines) {
    for (const size_t column : columns_of(line.expr)) {
      if (!operands.contains(column)) {
        operands[column] = load_sample_value(builder, function->getArg(0), sink.columns.size(),
                                             point->variables[column]);
        sink.columns.push_back(type.columns[column]);
      }
    }
    emit_if(builder, is_violated(builder, line.expr, operands), /*is_rare=*/true, [&] {
      call_reporter(
          builder, "__tacit_object_violated",
          {prepare_report(builder, *point, line, operands, shown_values, continues_after_violation),
           function->getArg(1), shown_values},
          continues_after_violation);
    });
  }
  builder.CreateRetVoid();
  return sink;
}

} // namespace tacit::instrumenter
