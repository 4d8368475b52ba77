// Besides its object, such a function may take a stream, and parameters with constant defaults. One
// that returns a text may also take flags, which get 0.
#include "instrumenter/observe/forked_observers.h"

#include "abi/observation_log.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/observe/unused_observers.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/VTableBuilder.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;
using abi::Shape;
using Stream = abi::ForkedObserver::Stream;

const FunctionDecl* first_overridden(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method == nullptr || method->size_overridden_methods() == 0
             ? function
             : first_overridden(*method->begin_overridden_methods());
}

bool is_constant_object(QualType type, const Roles& roles) {
  const QualType target = type->getPointeeType();
  const RecordDecl* record = target.isNull() ? nullptr : target->getAsRecordDecl();
  return record != nullptr && target.isConstQualified() && roles.is_own(*record) &&
         roles.of(*record) == abi::Role::library && !record->isUnion() &&
         record->hasNameForLinkage();
}

Stream stream_of(QualType type, TypeTable& types) {
  const QualType target = type->getPointeeType();
  const RecordDecl* record = target.isNull() ? nullptr : target->getAsRecordDecl();
  if (record == nullptr ||
      !(record->getName() == "_IO_FILE" || record->getName() == "basic_ostream")) {
    return Stream::none;
  }
  const uint32_t number = types.add(target);
  const abi::ObservedType& stream = types.types[number];
  return stream.shape == Shape::file                                             ? Stream::file
         : stream.shape != Shape::stream || !types.types[stream.element].is_byte ? Stream::none
         : stream.is_libcxx                                                      ? Stream::libcxx
                            : Stream::libstdcxx;
}

llvm::Constant* default_of(const ParmVarDecl& parameter, llvm::Argument& argument) {
  if (!parameter.hasDefaultArg() || parameter.hasUninstantiatedDefaultArg() ||
      parameter.hasUnparsedDefaultArg()) {
    return nullptr;
  }
  const Expr& value = *parameter.getDefaultArg();
  if (Expr::EvalResult number;
      argument.getType()->isIntegerTy() && value.EvaluateAsInt(number, parameter.getASTContext())) {
    return llvm::ConstantInt::get(
        argument.getType(),
        number.Val.getInt().extOrTrunc(argument.getType()->getIntegerBitWidth()));
  }
  const auto* text = dyn_cast<StringLiteral>(value.IgnoreParenImpCasts());
  if (text == nullptr || text->getCharByteWidth() != 1 || !parameter.getType()->isPointerType()) {
    return nullptr;
  }
  return add_global(*argument.getParent()->getParent(),
                    llvm::ConstantDataArray::getString(argument.getContext(), text->getString()),
                    /*is_constant=*/true);
}

bool is_text(const abi::ObservedType& type, const TypeTable& types) {
  return (type.shape == Shape::pointer || type.shape >= Shape::counted) &&
         types.types[type.element].is_text;
}

/// A link or a handle says nothing by itself.
bool is_informative(const abi::ObservedType& type, const TypeTable& types) {
  if (type.shape == Shape::pointer && type.count == 1) { // a reference
    return is_informative(types.types[type.element], types);
  }
  return type.shape == Shape::pointer ? is_text(type, types)
         : type.shape == Shape::record
             ? !type.hides_state
             : type.shape != Shape::unknown && type.shape != Shape::stream;
}

/// Returns false if some argument cannot be made up. Appends those that are to the observer's name.
bool plan_arguments(llvm::Function& function, const FunctionDecl& decl, const Roles& roles,
                    TypeTable& types, PlannedObserver& plan) {
  QualType object = has_this(decl) ? cast<CXXMethodDecl>(decl).getThisType() : QualType();
  Stream& stream = plan.description.stream;
  std::vector<std::string> made_up;
  plan.stub.constants.resize(has_this(decl) ? 1 : 0);
  for (const ParmVarDecl* parameter : decl.parameters()) {
    const auto index = static_cast<unsigned>(plan.stub.constants.size());
    llvm::Argument& argument = *function.getArg(index + (function.hasStructRetAttr() ? 1 : 0));
    llvm::Constant*& constant = plan.stub.constants.emplace_back();
    const Stream own_stream = stream_of(parameter->getType(), types);
    if (object.isNull() && is_constant_object(parameter->getType(), roles)) {
      object = parameter->getType();
      plan.stub.object = index;
    } else if (stream == Stream::none && own_stream != Stream::none) {
      stream = own_stream;
      made_up.emplace_back(stream == Stream::file ? "stdout" : "std::cout");
    } else if (constant = default_of(*parameter, argument); constant == nullptr) {
      if (!is_flags(*parameter)) {
        return false;
      }
      constant = llvm::Constant::getNullValue(argument.getType());
      made_up.emplace_back("0");
    }
  }
  if (object.isNull() || !is_constant_object(object, roles)) {
    return false;
  }
  const uint32_t type = types.add(object->getPointeeType());
  plan.description.type = types.types[type].name;
  plan.name += "(" + base::join(made_up, ", ") + ")";
  return true;
}

} // namespace

std::optional<PlannedObserver> plan_forked_observer(llvm::Function& function,
                                                    const FunctionDecl& definition,
                                                    const Roles& roles, TypeTable& types) {
  const FunctionDecl& decl = *first_overridden(&definition);
  const auto* method = dyn_cast<CXXMethodDecl>(&decl);
  const size_t hidden = (has_this(decl) ? 1 : 0) + (function.hasStructRetAttr() ? 1 : 0);
  PlannedObserver plan{.name = qualified_name_of_pattern(decl)};
  abi::ForkedObserver& description = plan.description;
  description.function = abi::name_of(plan.name);
  const bool can_have_stub = !function.isVarArg() && !function.isDeclarationForLinker() &&
                             function.arg_size() == decl.param_size() + hidden;
  const bool may_change_object = has_this(decl) && !method->isConst();
  if (!can_have_stub || may_change_object || !roles.is_own(decl) ||
      !is_offered(*decl.getFirstDecl(), plan.name) ||
      !plan_arguments(function, decl, roles, types, plan)) {
    return std::nullopt;
  }
  if (decl.getReturnType()->isVoidType() && description.stream == Stream::none &&
      has_word(decl.getNameAsString(), "print dump show")) {
    description.stream = Stream::file;
  }
  description.result = types.add(decl.getReturnType());
  const abi::ObservedType& result = types.types[description.result];
  const bool has_answer =
      description.stream != Stream::none ||
      (plan.name.ends_with("()") ? is_informative(result, types) : is_text(result, types));
  if (!has_answer || result.bytes > abi::max_result_bytes) {
    return std::nullopt;
  }
  if (method != nullptr && method->isVirtual()) {
    plan.stub.virtual_slot = cast<ItaniumVTableContext>(decl.getASTContext().getVTableContext())
                                 ->getMethodVTableIndex(method->getCanonicalDecl());
  }
  description.name = abi::name_of(plan.name);
  description.header = name_of_header(roles.file_of(*decl.getFirstDecl()));
  return plan;
}

} // namespace tacit::instrumenter
