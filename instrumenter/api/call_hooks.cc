#include "instrumenter/api/call_hooks.h"

#include "abi/api.h"
#include "instrumenter/api/declarations.h"
#include "instrumenter/api/values.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/hooks.h"
#include "instrumenter/lower/registration.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {
namespace {

using abi::Reading;
using trace::ApiValue;

/// Enough for a handle, and for a struct of options.
constexpr uint32_t max_logged_object_bytes = 256;

bool is_given_by_address(const ApiValue& value) {
  return value.passing == ApiValue::Passing::value &&
         (value.kind == ApiValue::Kind::object || value.kind == ApiValue::Kind::string);
}

uint8_t bytes_of_word(const ApiValue& value) {
  return value.is_number() && value.passing == ApiValue::Passing::value ? value.bytes
                                                                        : sizeof(void*);
}

Reading reading_of(const ApiValue& value) {
  using Form = Reading::Form;
  Reading reading{.word_bytes = is_given_by_address(value) ? uint8_t{0} : bytes_of_word(value),
                  .bytes = std::min(value.bytes, max_logged_object_bytes)};
  if (value.passing == ApiValue::Passing::output) {
    reading.form = Form::output;
  } else if (value.kind == ApiValue::Kind::string) {
    reading.form = value.type.ends_with("_view") ? Form::string_view : Form::string;
  } else if (value.kind == ApiValue::Kind::array && value.length >= 0) {
    reading.form = Form::counted;
    reading.length = static_cast<uint8_t>(value.length);
  } else if (value.kind == ApiValue::Kind::array && value.is_text && value.count == 0) {
    reading.form = Form::terminated;
  } else if (value.kind == ApiValue::Kind::array) {
    reading.form = Form::bytes;
    reading.bytes *= std::max(value.count, 1U);
  } else if (value.kind == ApiValue::Kind::object ||
             (value.is_number() && value.passing != ApiValue::Passing::value)) {
    reading.form = Form::bytes;
  }
  return reading;
}

/// A call through a pointer may be to the user's own allocator.
bool may_free(const llvm::Function& function, std::set<const llvm::Function*>& seen) {
  const llvm::StringRef name = function.getName();
  return name == "free" || name.starts_with("_Zd") ||
         (seen.insert(&function).second &&
          any_of(instructions(function), [&](const llvm::Instruction& each) {
            const auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
            const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
            return callee != nullptr ? may_free(*callee, seen)
                                     : call != nullptr && call->isIndirectCall() &&
                                           call->getType()->isVoidTy() && call->arg_size() <= 2;
          }));
}

/// Of a pointer, or of the variable that holds one. Callees of this file count too.
bool is_compared_with_null(const llvm::Value& value, int depth) {
  return any_of(value.uses(), [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) {
      const llvm::Function* callee = call->getCalledFunction();
      return depth > 0 && callee != nullptr && use.getOperandNo() < callee->arg_size() &&
             is_compared_with_null(*callee->getArg(use.getOperandNo()), depth - 1);
    }
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      return llvm::isa<llvm::Argument>(value) &&
             llvm::isa<llvm::AllocaInst>(store->getPointerOperand()) &&
             is_compared_with_null(*store->getPointerOperand(), depth);
    }
    return llvm::isa<llvm::AllocaInst>(value)
               ? llvm::isa<llvm::LoadInst>(user) && is_compared_with_null(*user, depth)
               : llvm::isa<llvm::ICmpInst>(user) &&
                     llvm::isa<llvm::ConstantPointerNull>(user->getOperand(1 - use.getOperandNo()));
  });
}

uint32_t null_tests_of(const Marked& marked) {
  constexpr int max_depth = 3;
  uint32_t bits = 0;
  for (const clang::ParmVarDecl* parameter : marked.outline->function->parameters()) {
    const auto found = marked.addresses.find(parameter);
    const bool is_tested = found != marked.addresses.end() &&
                           parameter->getType()->isPointerType() &&
                           is_compared_with_null(*found->second, max_depth);
    bits = bits << 1U | (is_tested ? 1 : 0);
  }
  return bits;
}

} // namespace

class CallHooks::Builder {
public:
  Builder(llvm::Module& module, const Marks& marks)
      : module_(module), marks_(marks), headers_(*marks.parsed, marks.settings()),
        values_(*marks.parsed), hooks_(add_unsized_array(module)) {}

  void add_to(llvm::Function& function, const Marked& marked, uint64_t first_block) {
    const clang::FunctionDecl& decl = *marked.outline->function;
    const bool is_offered = headers_.offers(decl) && decl.param_size() < abi::max_api_parameters;
    unit_.definitions.push_back(
        {qualified_name_of_pattern(decl), file_of(decl),
         line_of(decl.getLocation(), decl.getASTContext()), marked.outline->code, first_block,
         is_offered ? operation_id(decl) : 0, is_offered ? null_tests_of(marked) : 0});
    llvm::Instruction* entry = marked.entry != nullptr
                                   ? marked.entry
                                   : &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (is_offered) {
      log_calls(function, marked, entry);
    } else if (decl.getReturnType()->isVoidType()) {
      tell_of_release(function, marked, entry);
    }
  }

  void finish() {
    if (headers_.is_client()) {
      unit_.command = trace::decode_command(llvm::fromHex(marks_.settings().command));
      unit_.is_cxx = marks_.parsed->getLangOpts().CPlusPlus;
      describe_interface(*marks_.parsed, *marks_.preprocessor, marks_.settings(), headers_, unit_);
    }
    llvm::IRBuilder<> builder(module_.getContext());
    const std::string bytes = encode_unit(unit_);
    llvm::Constant* null = llvm::ConstantPointerNull::get(builder.getPtrTy());
    llvm::GlobalVariable* described =
        add_global(module_,
                   llvm::ConstantStruct::getAnon(
                       {null, null, null, null, add_bytes(bytes), builder.getInt64(bytes.size())}),
                   /*is_constant=*/false);
    hooks_->replaceAllUsesWith(described);
    hooks_->eraseFromParent();
    register_with(abi::api_symbol, Moment::load, *described);
  }

private:
  llvm::Constant* add_bytes(llvm::StringRef bytes) {
    return add_global(module_,
                      llvm::ConstantDataArray::getString(module_.getContext(), bytes, false),
                      /*is_constant=*/true);
  }

  llvm::Value* load_hook(llvm::IRBuilder<>& builder, size_t offset) {
    return unchecked(builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getInt8Ty(), hooks_, offset)));
  }

  static llvm::Value* call(llvm::IRBuilder<>& builder, llvm::Value* hook,
                           llvm::ArrayRef<llvm::Value*> arguments) {
    const llvm::SmallVector<llvm::Type*> types(arguments.size(), builder.getPtrTy());
    llvm::CallInst* made = builder.CreateCall(
        llvm::FunctionType::get(builder.getInt64Ty(), types, /*isVarArg=*/false), hook, arguments);
    made->setDoesNotThrow();
    return made;
  }

  /// A library's own pool hides from the heap that an object was freed. A function counts as
  /// releasing to a pool if it takes a pointer to void, returns nothing, and may free memory.
  void tell_of_release(llvm::Function& function, const Marked& marked, llvm::Instruction* entry) {
    for (const clang::ParmVarDecl* parameter : marked.outline->function->parameters()) {
      const auto found = marked.addresses.find(parameter);
      if (std::set<const llvm::Function*> seen; parameter->getType()->isVoidPointerType() &&
                                                found != marked.addresses.end() &&
                                                may_free(function, seen)) {
        llvm::IRBuilder<> builder(entry);
        llvm::Value* hook = load_hook(builder, offsetof(abi::ApiModule, release));
        builder.SetInsertPoint(when_set(hook, entry));
        call(builder, hook, {unchecked(builder.CreateLoad(builder.getPtrTy(), found->second))});
      }
    }
  }

  void log_calls(llvm::Function& function, const Marked& marked, llvm::Instruction* entry) {
    const clang::FunctionDecl& decl = *marked.outline->function;
    // The header's names decide what is a length. In C it may declare no parameters at all.
    const clang::FunctionDecl& declared = *decl.getFirstDecl();
    const Prototype prototype =
        values_.describe(declared.param_size() == decl.param_size() ? declared : decl);
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    llvm::Value* frame =
        builder.CreateAlloca(builder.getInt64Ty(), builder.getInt32(decl.param_size() + 1));
    llvm::Value* is_logged = builder.CreateAlloca(builder.getInt64Ty());
    builder.SetInsertPoint(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.CreateStore(builder.getInt64(0), is_logged);
    builder.SetInsertPoint(entry);
    llvm::Value* hook = load_hook(builder, offsetof(abi::ApiModule, enter));
    builder.SetInsertPoint(when_set(hook, entry));

    std::vector<Reading> readings;
    const auto add = [&](Reading reading, llvm::Value* word) {
      unchecked(builder.CreateStore(
          word, builder.CreateConstGEP1_64(builder.getInt64Ty(), frame, readings.size())));
      readings.push_back(reading);
    };
    const size_t first = prototype.parameters.size() - decl.param_size();
    llvm::Value* object = function.arg_begin() + (function.hasStructRetAttr() ? 1 : 0);
    if (first == 1) {
      add(reading_of(prototype.parameters[0]), object);
    }
    for (unsigned i = 0; i < decl.param_size(); ++i) {
      const ApiValue& value = prototype.parameters[first + i];
      const auto found = marked.addresses.find(decl.getParamDecl(i));
      if (found == marked.addresses.end() || value.kind == ApiValue::Kind::nothing) {
        add({}, builder.getInt64(0));
      } else if (value.kind == ApiValue::Kind::callback &&
                 !decl.getParamDecl(i)->getType()->isPointerType()) {
        add({}, builder.getInt64(1)); // a std::function counts as set
      } else if (is_given_by_address(value)) {
        add(reading_of(value), found->second);
      } else {
        llvm::Value* word = unchecked(builder.CreateAlignedLoad(
            builder.getIntNTy(8 * bytes_of_word(value)), found->second, llvm::Align()));
        add(reading_of(value), builder.CreateZExt(word, builder.getInt64Ty()));
      }
    }
    Reading result = reading_of(prototype.result);
    result.form =
        prototype.result.kind == ApiValue::Kind::object ? result.form : Reading::Form::word;
    const bool is_constructor = llvm::isa<clang::CXXConstructorDecl>(decl);
    result.form = is_constructor ? Reading::Form::constructed : result.form;
    add(result, is_constructor ? object : builder.getInt64(0));

    const abi::ApiFunction head{operation_id(decl), prototype.parameters.size()};
    std::string described(reinterpret_cast<const char*>(&head), sizeof head);
    for (const Reading& each : readings) { // without its padding
      described += {static_cast<char>(each.form), static_cast<char>(each.length),
                    static_cast<char>(each.word_bytes), '\0'};
      described.append(reinterpret_cast<const char*>(&each.bytes), sizeof each.bytes);
    }
    builder.CreateStore(
        call(builder, hook,
             {add_bytes(described), frame,
              builder.CreateIntrinsic(builder.getPtrTy(), llvm::Intrinsic::frameaddress,
                                      {builder.getInt32(0)}),
              builder.CreateIntrinsic(builder.getPtrTy(), llvm::Intrinsic::returnaddress,
                                      {builder.getInt32(0)})}),
        is_logged);
    const bool has_result = prototype.result.kind != ApiValue::Kind::nothing && !is_constructor;
    for (llvm::Instruction* exit : exits_of(function)) {
      if (auto* returned = llvm::dyn_cast<llvm::ReturnInst>(exit)) {
        builder.SetInsertPoint(exit);
        builder.SetInsertPoint(when_set(builder.CreateLoad(builder.getInt64Ty(), is_logged), exit));
        call(builder, load_hook(builder, offsetof(abi::ApiModule, leave)),
             {has_result ? address_of_result(builder, function, returned)
                         : llvm::ConstantPointerNull::get(builder.getPtrTy())});
      }
    }
  }

  llvm::Module& module_;
  const Marks& marks_;
  Headers headers_;
  ValueDescriber values_;
  llvm::GlobalVariable* hooks_;
  trace::ApiUnit unit_;
};

CallHooks::CallHooks(llvm::Module& module, const Marks& marks)
    : builder_(std::make_unique<Builder>(module, marks)) {}

CallHooks::~CallHooks() = default;

void CallHooks::add_to(llvm::Function& function, const Marked& marked, uint64_t first_block) {
  builder_->add_to(function, marked, first_block);
}

void CallHooks::finish() {
  builder_->finish();
}

} // namespace tacit::instrumenter
