#include "instrumenter/observe/observation.h"

#include "abi/observation_log.h"
#include "base/text.h"
#include "instrumenter/lower/attachment.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/hooks.h"
#include "instrumenter/lower/purity.h"
#include "instrumenter/observe/catalogue.h"
#include "instrumenter/observe/forked_observers.h"
#include "instrumenter/observe/public_variables.h"
#include "instrumenter/observe/result_length.h"
#include "instrumenter/observe/type_table.h"
#include "instrumenter/observe/unused_observers.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {
namespace {

using abi::Role;
using abi::Shape;
using clang::CXXMethodDecl;
using clang::FunctionDecl;
using clang::QualType;
using llvm::Constant;

bool gives_memory(const FunctionDecl& function) {
  const bool is_allocators = has_this(function) && function.getNameAsString() == "allocate";
  const auto* size = llvm::find_if_not(function.parameters(), [](const clang::ParmVarDecl* each) {
    const QualType target = each->getType()->getPointeeType();
    return !target.isNull() && !target.isConstQualified(); // its state, or the old block
  });
  return (function.getReturnType()->isVoidPointerType() || is_allocators) &&
         size != function.param_end() && (*size)->getType()->isUnsignedIntegerType();
}

/// The library may copy, compare and hash the test's objects as often as it likes.
bool shows_nothing(const FunctionDecl& function, bool writes_nothing) {
  const auto* method = llvm::dyn_cast<CXXMethodDecl>(&function);
  const bool is_special =
      llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function) ||
      function.getOverloadedOperator() == clang::OO_Equal ||
      (method != nullptr && function.getNameAsString() == "deallocate");
  const QualType result = function.getReturnType();
  const bool is_hash = result->isUnsignedIntegerType() && !result->isBooleanType();
  const bool is_comparison =
      function.param_size() >= 2 && function.getParamDecl(0)->getType().getCanonicalType() ==
                                        function.getParamDecl(1)->getType().getCanonicalType();
  const bool is_query = has_this(function) && function.param_empty();
  return is_special || (writes_nothing && (is_hash || is_comparison || is_query));
}

void add_effects(const llvm::Function& function, abi::ObservedFunction& description) {
  for (const llvm::Instruction& instruction : instructions(function)) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(store->getPointerOperand());
      description.sets_errno |=
          call != nullptr && call->getCalledOperand()->getName() == "__errno_location";
    }
    for (const llvm::Value* operand : instruction.operands()) {
      const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(operand->stripInBoundsOffsets());
      description.uses_globals |= global != nullptr && !global->isConstant();
    }
  }
}

/// A function that does not test its index would be called with indices that are out of bounds.
bool compares(const llvm::Value* variable) {
  return variable != nullptr && any_of(variable->users(), [](const llvm::User* load) {
           return any_of(load->users(), [](const llvm::User* each) {
             return llvm::isa<llvm::ICmpInst>(each) &&
                    llvm::none_of(each->operands(), [](const llvm::Value* bound) {
                      return llvm::isa<Constant>(bound);
                    });
           });
         });
}

/// A callback that ignores its arguments still learns that it was called.
bool returns_constant(const llvm::Function& function) {
  return all_of(function, [](const llvm::BasicBlock& block) {
    const auto* returned = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    return returned == nullptr || returned->getReturnValue() == nullptr ||
           llvm::isa<Constant>(returned->getReturnValue());
  });
}

} // namespace

class Observation::Builder {
public:
  Builder(llvm::Module& module, const Marks& marks, const MarkedFunctions& functions)
      : module_(module), settings_(marks.settings()), roles_(*marks.parsed, settings_),
        types_(*marks.parsed, settings_, roles_), catalogue_(roles_),
        purity_(hooked_among(functions)) {
    list_entities(marks);
    for (const auto& [function, marked] : functions) {
      if (is_hooked(marked)) {
        describe(*function, marked);
      } else {
        describe_excluded(*function, marked);
      }
    }
    variables_ = find_public_variables(*marks.parsed, module, settings_, roles_, types_);
    slots_ = add_global(module,
                        Constant::getNullValue(
                            llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                                 descriptions_.size() * sizeof(abi::FunctionSlot))),
                        /*is_constant=*/false);
    for (auto& [function, plan] : plans_) {
      if (!excluded_.contains(function) && !purity_.of(*function).anything) {
        insert_noreturn_hooks(*function);
      }
    }
  }

  void hook(llvm::Function& function, llvm::Instruction* entry) {
    if (auto* found = plans_.find(&function); found != plans_.end()) {
      llvm::IRBuilder<> builder(module_.getContext());
      const size_t offset = static_cast<size_t>(found - plans_.begin()) * sizeof(abi::FunctionSlot);
      found->second.slot = llvm::cast<Constant>(
          builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), slots_, offset));
      found->second.entry = entry;
      if (excluded_.contains(&function)) {
        insert_exclusion_hook(found->second);
      } else {
        insert_hooks(function, found->second);
      }
    }
    if (!function.isPresplitCoroutine()) {
      insert_resumptions(function, entry);
    }
  }

  Constant* finish() {
    std::vector<Constant*> stubs;
    std::ranges::transform(observers_, std::back_inserter(stubs),
                           [](const auto& each) { return make_stub(*each.first, each.second); });
    catalogue_.entities.names = types_.names;
    const std::vector<abi::Name> named(catalogue_.entities.named.begin(),
                                       catalogue_.entities.named.end());
    std::vector<Constant*> words{hooks_of(module_)};
    const auto add_items = [&](Constant* items, size_t count) {
      words.push_back(items);
      words.push_back(llvm::IRBuilder<>(module_.getContext()).getInt64(count));
    };
    const auto add_table = [&](const auto& items) {
      const llvm::StringRef bytes(reinterpret_cast<const char*>(items.data()),
                                  items.size() * sizeof items[0]);
      add_items(constant(llvm::ConstantDataArray::getString(module_.getContext(), bytes, false)),
                items.size());
    };
    add_items(slots_, descriptions_.size());
    add_table(descriptions_);
    add_table(types_.types);
    add_table(types_.members);
    add_table(pure_functions_);
    add_table(callees_);
    add_items(table_of_pointers(stubs), stubs.size());
    add_table(thrown_);
    add_table(named);
    add_table(forked_observers_);
    add_table(types_.union_cases);
    add_table(variables_.descriptions);
    words.push_back(table_of_pointers(variables_.addresses));
    words.push_back(add_catalogue(module_, encode_entities(catalogue_.entities)));
    return constant(llvm::ConstantStruct::getAnon(words));
  }

private:
  Constant* constant(Constant* contents) { return add_global(module_, contents, true); }

  Constant* table_of_pointers(llvm::ArrayRef<Constant*> pointers) {
    return constant(llvm::ConstantArray::get(
        llvm::ArrayType::get(slots_->getType(), pointers.size()), pointers));
  }

  static bool is_hooked(const Marked& marked) { return marked.outline->is_observed; }

  static std::set<const llvm::Function*> hooked_among(const MarkedFunctions& functions) {
    std::set<const llvm::Function*> hooked;
    for (const auto& [function, marked] : functions) {
      if (is_hooked(marked)) {
        hooked.insert(function);
      }
    }
    return hooked;
  }

  void list_entities(const Marks& marks) {
    for (const Outline& outline : marks.outlines()) {
      if (roles_.is_own(*outline.function)) {
        entities_[&outline] = &catalogue_.add_function(outline);
      }
    }
    catalogue_.add_variables(*marks.parsed);
    describe_thrown_types(*marks.parsed);
    catalogue_.entities.excludes_variables = !settings_.exclude_variables.empty();
    catalogue_.entities.line_numbers = marks.line_numbers;
    catalogue_.entities.files.emplace(roles_.main_file(), roles_.of_main_file());
    // A file of data or macros belongs to whoever includes it.
    std::set<std::string_view> with_functions;
    for (const auto& [outline, entity] : entities_) {
      with_functions.insert(entity->file);
    }
    for (const std::string& file : roles_.included()) {
      if (!with_functions.contains(file)) {
        catalogue_.entities.files[file] = roles_.of_main_file();
      }
    }
    if (roles_.of_main_file() != Role::library) {
      for (const std::string& header : roles_.headers()) {
        catalogue_.entities.named.insert(name_of_header(header));
      }
    }
  }

  void describe_thrown_types(clang::ASTContext& context) {
    constexpr std::string_view symbol_prefix = "_ZTS";
    const std::unique_ptr<clang::MangleContext> mangler(context.createMangleContext());
    for (const QualType type : catalogue_.thrown) {
      const uint32_t number = types_.add(type);
      if (std::ranges::count(thrown_, number, &abi::Member::type) == 0) {
        std::string symbol;
        llvm::raw_string_ostream out(symbol);
        mangler->mangleCXXRTTIName(type, out);
        thrown_.push_back({.name = abi::name_of(symbol.substr(symbol_prefix.size())),
                           .type = number,
                           .length = abi::Member::no_length});
      }
    }
  }

  void describe(llvm::Function& function, const Marked& marked) {
    const FunctionDecl& decl = *marked.outline->function;
    const auto known = entities_.find(marked.outline);
    if (known == entities_.end()) {
      return;
    }
    trace::Entity& entity = *known->second;
    const bool is_librarys = entity.role == Role::library;
    const Writes& writes = purity_.of(function);
    const bool is_pure = writes.is_nothing_but_result(function);
    abi::ObservedFunction& description = descriptions_.emplace_back();
    description.name = abi::name_of(entity.name);
    description.entity = entity.id;
    description.header = name_of_header(roles_.file_of(*decl.getFirstDecl()));
    description.symbol =
        abi::name_of(function.getName().str() + (function.hasLocalLinkage() ? entity.file : ""));
    description.role = entity.role;
    description.is_public = is_librarys && is_offered(decl, entity.name);
    description.is_constructor = llvm::isa<clang::CXXConstructorDecl>(decl);
    description.is_disposal =
        decl.param_size() + (has_this(decl) ? 1 : 0) == 1 &&
        has_word(decl.getNameAsString(), "free destroy delete dispose release");
    description.allocates = !is_librarys && gives_memory(decl);
    description.is_unobservable =
        !is_librarys &&
        shows_nothing(decl, is_pure && writes.callees.empty() && !returns_constant(function));
    add_effects(function, description);

    HookedFunction& plan = plans_[&function];
    plan.counts_work = entity.role != Role::test;
    plan.may_cross = !is_librarys || !function.hasLocalLinkage() || function.hasAddressTaken() ||
                     !is_in_main_file(decl);
    describe_members(function, marked, description, plan);
    if (entity.forms.empty()) {
      for (const abi::Member& each : parameters_of(description)) {
        entity.forms.push_back(each.place);
      }
    }
    if (is_pure && is_librarys && plan.may_cross) {
      pure_functions_.push_back({description.symbol, static_cast<uint32_t>(callees_.size()),
                                 static_cast<uint32_t>(writes.callees.size())});
      for (const llvm::Function* callee : writes.callees) {
        callees_.push_back(abi::name_of(callee->getName()));
      }
      std::sort(callees_.begin() + pure_functions_.back().first_callee, callees_.end());
      if (description.is_public && may_be_observer(function, decl, description, plan)) {
        observers_.emplace_back(&function, StubPlan());
        description.stub = static_cast<uint32_t>(observers_.size());
      }
    }
    if (is_librarys) {
      add_forked_observer(function, decl, description.stub != 0 ? description.symbol : 0);
    }
  }

  void add_forked_observer(llvm::Function& function, const FunctionDecl& decl, abi::Name symbol) {
    // An observer could reveal a variable that the user has excluded.
    std::optional<PlannedObserver> plan = settings_.exclude_variables.empty()
                                              ? plan_forked_observer(function, decl, roles_, types_)
                                              : std::nullopt;
    if (plan) {
      plan->description.symbol = symbol;
      plan->description.stub = static_cast<uint32_t>(observers_.size());
      forked_observers_.push_back(plan->description);
      observers_.emplace_back(&function, std::move(plan->stub));
      types_.names.insert(plan->name);
    }
  }

  void describe_excluded(llvm::Function& function, const Marked& marked) {
    const auto known = entities_.find(marked.outline);
    if (known != entities_.end() && known->second->role == Role::library &&
        !marked.outline->function->hasAttr<clang::NoInstrumentFunctionAttr>()) {
      descriptions_.push_back(
          {.entity = known->second->id, .first_member = types_.add_members({abi::Member{}}, {})});
      plans_[&function] = {};
      excluded_.insert(&function);
    }
  }

  void describe_members(llvm::Function& function, const Marked& marked,
                        abi::ObservedFunction& description, HookedFunction& plan) {
    const FunctionDecl& decl = *marked.outline->function;
    std::vector<abi::Member> members;
    std::vector<const clang::ValueDecl*> declarations;
    const std::string name = qualified_name(decl);
    const auto type_of = [&](QualType type, const std::string& variable) {
      const bool is_left_out = !settings_.exclude_variables.empty() && !variable.empty() &&
                               !settings_.selects_variable(trace::Path::parse(variable), name);
      return is_left_out || !plan.may_cross ? 0 : types_.add(type);
    };
    if (has_this(decl) && plan.may_cross) {
      // What remains of a destroyed object is not observed, and nor is a callback's own state.
      const bool is_shown =
          description.role == Role::library && !llvm::isa<clang::CXXDestructorDecl>(decl);
      members.push_back(
          {.type = is_shown ? types_.add(llvm::cast<CXXMethodDecl>(decl).getThisType()) : 0,
           .is_in_frame = true});
      declarations.push_back(nullptr);
      plan.arguments.push_back({function.getArg(function.hasStructRetAttr() ? 1 : 0), 0, true});
    }
    for (const clang::ParmVarDecl* parameter :
         decl.parameters().take_front(plan.may_cross ? SIZE_MAX : 0)) {
      const auto found = marked.addresses.find(parameter);
      llvm::Value* address = found == marked.addresses.end() ? nullptr : found->second;
      const uint32_t type =
          address == nullptr ? 0 : type_of(parameter->getType(), parameter->getNameAsString());
      const abi::ObservedType& described = types_.types[type];
      const bool is_copied = described.shape >= Shape::integer &&
                             described.shape <= Shape::pointer &&
                             described.bytes <= sizeof(uint64_t);
      members.push_back({.type = type, .is_in_frame = is_copied || type == 0});
      declarations.push_back(type == 0 ? nullptr : parameter);
      plan.arguments.push_back({type == 0 ? nullptr : address, is_copied ? described.bytes : 0});
    }
    const bool has_result =
        (function.hasStructRetAttr() || !function.getReturnType()->isVoidTy()) &&
        none_of(function, std::mem_fn<const llvm::CallInst*() const>(
                              &llvm::BasicBlock::getTerminatingMustTailCall));
    members.push_back({.type = has_result ? type_of(decl.getReturnType(), "return") : 0});
    declarations.push_back(nullptr);
    description.parameter_count = static_cast<uint32_t>(members.size() - 1);
    description.first_member = types_.add_members(std::move(members), declarations);
    if (has_result && plan.may_cross && description.role == Role::library) {
      derive_length(decl, declarations, types_.members.back());
    }
    description.signature = place_parameters(description);
  }

  static void derive_length(const FunctionDecl& function,
                            llvm::ArrayRef<const clang::ValueDecl*> members, abi::Member& result) {
    const clang::ValueDecl* length =
        result.length == abi::Member::no_length ? length_of_result(function) : nullptr;
    if (length != nullptr && llvm::is_contained(members, length)) {
      result.length = static_cast<uint16_t>(llvm::find(members, length) - members.begin());
      result.name = abi::name_of("the length of " + qualified_name_of_pattern(function));
    }
  }

  std::span<abi::Member> parameters_of(const abi::ObservedFunction& function) {
    return std::span(types_.members).subspan(function.first_member, function.parameter_count);
  }

  /// Numbers each parameter by how it is read, and by how many earlier ones are read that way.
  /// Returns the signature.
  uint32_t place_parameters(const abi::ObservedFunction& function) {
    uint64_t signature = 0;
    std::map<uint64_t, uint64_t> counts;
    for (abi::Member& member : parameters_of(function)) {
      const abi::ObservedType& type = types_.types[member.type];
      const abi::ObservedType& element = types_.types[type.element];
      uint64_t form = 0;
      for (const uint64_t part :
           std::initializer_list<uint64_t>{static_cast<uint8_t>(type.shape), type.is_read_only,
                                           member.length == abi::Member::no_length, type.name,
                                           static_cast<uint8_t>(element.shape), element.name,
                                           element.shape == Shape::integer ? element.bytes : 0}) {
        form = abi::mix(form, part);
      }
      member.place = abi::mix(form, counts[form]++);
      signature = abi::mix(abi::mix(signature, form), member.length);
    }
    return static_cast<uint32_t>(signature >> 32U);
  }

  [[nodiscard]] bool may_be_observer(const llvm::Function& function, const FunctionDecl& decl,
                                     const abi::ObservedFunction& description,
                                     const HookedFunction& plan) const {
    const auto members = std::span(types_.members)
                             .subspan(description.first_member, description.parameter_count + 1);
    const auto type = [&](size_t index) { return types_.types[members[index].type]; };
    const auto is_object = [&](size_t index) {
      const abi::ObservedType& target = types_.types[type(index).element];
      return type(index).shape == Shape::pointer && target.shape == Shape::record &&
             !target.is_systems;
    };
    const size_t count = description.parameter_count;
    const auto* method = llvm::dyn_cast<CXXMethodDecl>(&decl);
    const bool has_usable_result = type(count).shape != Shape::unknown &&
                                   type(count).bytes <= abi::max_result_bytes &&
                                   (decl.getReturnType()->isReferenceType() ||
                                    decl.getReturnType().isDestructedType() == QualType::DK_none);
    const bool has_subject = count == 0 ? description.uses_globals : is_object(0);
    return has_usable_result && has_subject && !function.isVarArg() &&
           !function.isDeclarationForLinker() && (method == nullptr || !method->isVirtual()) &&
           function.arg_size() == count + (function.hasStructRetAttr() ? 1 : 0) &&
           (count <= 1 || (count == 2 && type(1).shape == Shape::integer && type(1).bytes >= 4 &&
                           compares(plan.arguments[1].value)));
  }

  llvm::Module& module_;
  const Settings& settings_;
  Roles roles_;
  TypeTable types_;
  Catalogue catalogue_;
  Purity purity_;
  std::map<const Outline*, trace::Entity*> entities_;
  std::vector<abi::ObservedFunction> descriptions_;
  llvm::MapVector<llvm::Function*, HookedFunction> plans_; ///< in the order of the descriptions
  std::vector<abi::PureFunction> pure_functions_;
  std::vector<abi::Name> callees_;
  std::vector<abi::Member> thrown_;
  std::vector<std::pair<llvm::Function*, StubPlan>> observers_;
  std::vector<abi::ForkedObserver> forked_observers_;
  PublicVariables variables_;
  std::set<const llvm::Function*> excluded_;
  llvm::GlobalVariable* slots_ = nullptr;
};

Observation::Observation(llvm::Module& module, const Marks& marks, const MarkedFunctions& functions)
    : builder_(std::make_unique<Builder>(module, marks, functions)) {}

Observation::~Observation() = default;

void Observation::hook(llvm::Function& function, llvm::Instruction* entry) {
  builder_->hook(function, entry);
}

Constant* Observation::finish() {
  return builder_->finish();
}

} // namespace tacit::instrumenter
