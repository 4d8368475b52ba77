#include "instrumenter/lower/attachment.h"

#include "abi/probes.h"
#include "abi/wire.h"
#include "base/byte_writer.h"
#include "base/compression.h"
#include "base/text.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/registration.h"
#include "trace/model/literals.h"
#include "trace/model/run.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

namespace tacit::instrumenter {

using namespace base;
using namespace trace;

namespace {

using namespace llvm;

/// After the sanitizers' constructors, and before any of the program's.
constexpr int attach_priority = 2;

/// An abi::Module.
Value* describe(Module& module, std::string_view catalogue, Constant* observed) {
  IRBuilder<> builder(module.getContext());
  StructType* entry = StructType::get(builder.getPtrTy(), builder.getInt64Ty());
  std::vector<Constant*> arrays;
  for (GlobalVariable& global : module.globals()) {
    // A comparison must not read past a literal, since different data follow it in each version.
    const bool is_own = global.hasExternalLinkage() || global.hasInternalLinkage() ||
                        (observed != nullptr && global.getName().starts_with(".str"));
    const bool is_ordinary_data = !global.isThreadLocal() && !global.hasSection() &&
                                  !global.getName().starts_with("_ZT") &&
                                  global.getAddressSpace() == 0;
    if (is_own && is_ordinary_data && global.hasInitializer() &&
        global.getValueType()->isArrayTy()) {
      global.setAlignment(std::max(global.getAlign().valueOrOne(), Align(abi::granule)));
      arrays.push_back(ConstantStruct::get(
          entry, &global,
          builder.getInt64(module.getDataLayout().getTypeAllocSize(global.getValueType()))));
    }
  }
  Constant* contents = ConstantArray::get(ArrayType::get(entry, arrays.size()), arrays);
  auto* table = new GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                                   GlobalValue::PrivateLinkage, contents, "tacit.arrays");
  return add_global(
      module,
      ConstantStruct::getAnon(
          {builder.getInt64(abi::version), table, builder.getInt64(arrays.size()),
           probes_pointer(module), add_catalogue(module, catalogue),
           observed != nullptr ? observed : ConstantPointerNull::get(builder.getPtrTy())}),
      /*is_constant=*/true);
}

Function* new_function(Module& module, StringRef name) {
  FunctionType* type = FunctionType::get(Type::getVoidTy(module.getContext()), /*isVarArg=*/false);
  Function* function =
      Function::createWithDefaultAttr(type, GlobalValue::InternalLinkage, 0, name, &module);
  function->setDoesNotThrow();
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::OptimizeNone);
  return function;
}

void build_constructor(Function& function, ArrayRef<Value*> arguments, bool has_checks) {
  Module& module = *function.getParent();
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
  BasicBlock* end = BasicBlock::Create(module.getContext(), "", &function);
  IRBuilder<>(end).CreateRetVoid();
  FunctionType* type = FunctionType::get(builder.getPtrTy(), {builder.getPtrTy()}, false);
  Value* attach = has_checks ? module.getOrInsertFunction(abi::enforce_symbol, type).getCallee()
                             : find_in_runtime(builder, abi::attach_symbol, type, end);
  builder.CreateStore(builder.CreateCall(type, attach, arguments), probes_pointer(module));
  builder.CreateBr(end);
}

class LiteralFinder {
public:
  Literals found;

  void add(const Value* value) {
    const auto* constant = dyn_cast<Constant>(value);
    if (constant == nullptr || isa<GlobalValue>(constant) || !seen_.insert(constant).second) {
      return;
    }
    if (const auto* integer = dyn_cast<ConstantInt>(constant)) {
      add_integer(integer->getValue());
    } else if (const auto* real = dyn_cast<ConstantFP>(constant)) {
      add_real(real->getValueAPF());
    } else if (const auto* array = dyn_cast<ConstantDataSequential>(constant)) {
      add_array(*array);
    }
    for (const Value* operand : constant->operand_values()) {
      add(operand);
    }
  }

private:
  /// The IR does not say whether it has a sign.
  void add_integer(const APInt& value) {
    found.add_integer(value.sextOrTrunc(64).getSExtValue());
    found.add_integer(value.zextOrTrunc(64).getSExtValue());
  }

  void add_real(APFloat value) {
    bool is_rounded = false;
    value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &is_rounded);
    found.add_real(value.convertToDouble());
  }

  void add_array(const ConstantDataSequential& array) {
    constexpr uint64_t max_elements = 4096; // the rest of a large table is seldom in a spec
    std::string bytes;
    for (unsigned i = 0; i < std::min<uint64_t>(array.getNumElements(), max_elements); ++i) {
      add(array.getElementAsConstant(i));
      bytes += array.getElementType()->isIntegerTy()
                   ? static_cast<char>(array.getElementAsInteger(i))
                   : '\0';
    }
    found.add_bytes(bytes);
    found.add_bytes(std::string_view(bytes).substr(0, bytes.find('\0')));
  }

  SmallPtrSet<const Constant*, 32> seen_;
};

} // namespace

std::string list_literals(const Module& module) {
  LiteralFinder finder;
  for (const GlobalVariable& global : module.globals()) {
    if (global.hasInitializer() && global.getSection() != "llvm.metadata") {
      finder.add(global.getInitializer());
    }
  }
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      for (const Value* operand : instruction.operand_values()) {
        finder.add(operand);
      }
      // Not every LLVM counts these among the operands.
      if (const auto* choice = dyn_cast<SwitchInst>(&instruction)) {
        for (const auto& each : choice->cases()) {
          finder.add(each.getCaseValue());
        }
      }
    }
  }
  ByteWriter entry;
  entry.sized(finder.found.encode());
  entry.sized("");
  entry.varint(static_cast<uint64_t>(Listing::literals));
  return std::move(entry.bytes);
}

Constant* add_catalogue(Module& module, std::string_view contents) {
  const std::string bytes = compress(contents);
  ByteWriter out;
  out.fixed(abi::Catalogue{hash_text(bytes) | 1U, bytes.size()});
  return add_global(
      module,
      ConstantDataArray::getString(module.getContext(), out.bytes + bytes, /*AddNull=*/false),
      /*is_constant=*/true);
}

void add_to_catalogue(const Plan& plan, uint64_t code, ByteWriter& catalogue) {
  const auto add = [&](const std::string& file, const std::string& signature, size_t exits) {
    catalogue.sized(file);
    catalogue.sized(signature);
    catalogue.varint(exits);
  };
  if (catalogue.bytes.empty()) {
    add("", "", static_cast<size_t>(Listing::global));
  }
  add(plan.schema.file, plan.schema.signature, plan.schema.sites.size());
  const auto add_name = [&](const std::string& name, Listing listing) {
    add(name, "", static_cast<size_t>(listing));
  };
  ByteWriter definition;
  definition.varint(static_cast<uint64_t>(plan.schema.probes[0].line));
  definition.varint(code);
  add_name(definition.bytes, Listing::definition);
  for (const std::string& file : plan.type_files) {
    if (file != plan.schema.file) {
      add_name(file, Listing::type_file);
    }
  }
  for (const ObjectUse& use : plan.schema.objects) {
    add_name(use.type, Listing::type);
    if (!use.alias.empty()) {
      add_name(use.alias, Listing::type);
    }
  }
  for (const ObjectUse& use : plan.schema.handles) {
    add_name(use.type, Listing::type);
  }
  for (const WorkPlan::Anchor& anchor : plan.work.anchors) {
    for (const LinkedType* type : anchor.type->reachable()) {
      add_name(type->name, Listing::type);
      if (const std::string& alias = type->schema.objects[0].alias; !alias.empty()) {
        add_name(alias, Listing::type);
      }
    }
  }
  std::set<std::string> globals;
  for (const Variable& variable : plan.schema.probes[0].variables) {
    if (variable.origin == Origin::global && globals.insert(global_of(variable.path)).second) {
      add_name(global_of(variable.path), Listing::global);
    }
  }
}

void add_attachment(Module& module, std::string_view catalogue, Constant* observed,
                    bool has_checks) {
  const std::array arguments{describe(module, catalogue, observed)};
  Function* constructor = new_function(module, "tacit.attach");
  build_constructor(*constructor, arguments, has_checks);
  appendToGlobalCtors(module, constructor, attach_priority);

  Function* destructor = new_function(module, "tacit.detach");
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", destructor));
  builder.SetInsertPoint(when_recording(builder.CreateRetVoid()));
  call_runtime(builder, offsetof(abi::Probes, detach), builder.getVoidTy(), arguments);
  appendToGlobalDtors(module, destructor, attach_priority);

  // The files of one program share this pointer, but one of another version must not see the table.
  GlobalVariable* pointer = probes_pointer(module);
  pointer->setName(Twine(abi::probes_symbol) + "_" + Twine(abi::version));
  pointer->setComdat(module.getOrInsertComdat(pointer->getName()));
}

} // namespace tacit::instrumenter
