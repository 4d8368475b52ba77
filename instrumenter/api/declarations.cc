#include "instrumenter/api/declarations.h"

#include "base/text.h"
#include "instrumenter/api/macros.h"
#include "instrumenter/api/mentions.h"
#include "instrumenter/api/values.h"
#include "instrumenter/api/variadic_calls.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

namespace tacit::instrumenter {
namespace {

using clang::CXXMethodDecl;
using clang::CXXRecordDecl;
using clang::FunctionDecl;
using clang::QualType;
using trace::ApiOperation;
using trace::ApiValue;
using Form = ApiOperation::Form;

bool has_mutable_twin(const CXXMethodDecl& method) {
  return method.isConst() &&
         llvm::any_of(
             method.getParent()->lookup(method.getDeclName()), [&](const clang::NamedDecl* each) {
               const auto* other = llvm::dyn_cast_or_null<CXXMethodDecl>(each->getAsFunction());
               return other != nullptr && !other->isConst() &&
                      other->param_size() == method.param_size();
             });
}

class InterfaceDescriber {
public:
  InterfaceDescriber(clang::ASTContext& context, const clang::Preprocessor& preprocessor,
                     const Settings& settings, const Headers& headers, trace::ApiUnit& unit)
      : context_(context), preprocessor_(preprocessor), sources_(context.getSourceManager()),
        headers_(headers), unit_(unit), values_(context),
        mentions_(find_mentions(context, settings, headers)) {}

  void run() {
    visit(*context_.getTranslationUnitDecl());
    for (const clang::CallExpr* call : mentions_.variadic_calls) {
      const FunctionDecl& callee = *call->getDirectCallee();
      if (auto arguments =
              headers_.offers(callee) ? describe_variadic_call(*call, values_) : std::nullopt) {
        unit_.variadic_calls.emplace_back(operation_id(callee), std::move(*arguments));
      }
    }
    // A type's fields lead to more types.
    for (size_t known = 0; known < values_.met.size();) {
      known = values_.met.size();
      for (const auto& [name, type] : std::map(values_.met)) {
        if (const auto [place, is_new] = unit_.types.try_emplace(name); is_new) {
          add_type(name, type, place->second);
        }
      }
    }
  }

private:
  void visit(const clang::Decl& decl) {
    const bool is_scope =
        llvm::isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(decl);
    if (is_scope
            ? sources_.isInSystemHeader(decl.getLocation())
            : !headers_.is_in_header(decl.getLocation()) || decl.getAccess() == clang::AS_private ||
                  decl.getAccess() == clang::AS_protected) {
      return;
    }
    if (const auto* functions = llvm::dyn_cast<clang::FunctionTemplateDecl>(&decl)) {
      for (const FunctionDecl* instance : functions->specializations()) {
        add_function(*instance);
      }
    } else if (const auto* classes = llvm::dyn_cast<clang::ClassTemplateDecl>(&decl)) {
      for (const clang::Decl* instance : classes->specializations()) {
        visit(*instance);
      }
    } else if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(&decl)) {
      if (const clang::NamedDecl* named = befriended->getFriendDecl();
          named != nullptr && named->getAsFunction() != nullptr) {
        visit(*named);
      }
    } else if (const auto* function = llvm::dyn_cast<FunctionDecl>(&decl)) {
      add_function(*function);
    } else if (const auto* value = llvm::dyn_cast<clang::ValueDecl>(&decl)) {
      add_constant(*value);
    } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&decl);
               scope != nullptr && !scope->isDependentContext()) {
      for (const clang::Decl* inner : scope->decls()) {
        visit(*inner);
      }
    }
  }

  void add_constant(const clang::ValueDecl& decl) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&decl);
    const auto* enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(&decl);
    if (variable != nullptr && variable->getType().isConstQualified() &&
        variable->getType()->isIntegerType() && variable->getInit() != nullptr &&
        !variable->getInit()->isValueDependent()) {
      if (const auto number = variable->getInit()->getIntegerConstantExpr(context_)) {
        unit_.constants[decl.getQualifiedNameAsString()] = number->extOrTrunc(64).getSExtValue();
      }
    } else if (enumerator != nullptr && !decl.getType()->isScopedEnumeralType()) {
      unit_.constants[decl.getQualifiedNameAsString()] =
          enumerator->getInitVal().extOrTrunc(64).getSExtValue();
    }
  }

  /// Lists the header that this place is in, after those that include it.
  std::string header_of(clang::SourceLocation place) {
    if (place.isInvalid() || !headers_.is_in_header(place)) {
      return "";
    }
    std::string path = file_of(place, context_);
    if (listed_.insert(path).second) {
      const clang::FileID file = sources_.getFileID(sources_.getExpansionLoc(place));
      const clang::SourceLocation directive = sources_.getIncludeLoc(file);
      const std::string real =
          sources_.getFileManager().getCanonicalName(*sources_.getFileEntryRefForID(file)).str();
      trace::ApiHeader header{.spelling = spelling_at(directive, real),
                              .includer = header_of(directive)};
      header.folder = real.substr(0, real.size() - header.spelling.size());
      if (header.includer.empty() && directive.isValid()) {
        add_preamble(directive, sources_.getBufferData(file), header);
      }
      unit_.headers.emplace_back(path, std::move(header));
    }
    return path;
  }

  void add_preamble(clang::SourceLocation directive, llvm::StringRef text,
                    trace::ApiHeader& header) const {
    const auto is_earlier = [&](clang::SourceLocation place) {
      return place.isValid() && sources_.isWrittenInSameFile(place, directive) && place < directive;
    };
    for (unsigned i = 0; i < sources_.local_sloc_entry_size(); ++i) {
      if (const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(i);
          entry.isFile() && is_earlier(entry.getFile().getIncludeLoc()) &&
          clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic())) {
        const std::string path = entry.getFile().getName().str();
        if (!is_test_framework(path)) {
          header.earlier_includes.push_back(spelling_at(entry.getFile().getIncludeLoc(), path));
        }
      }
    }
    for (const auto& [name, state] : preprocessor_.macros(/*IncludeExternalMacros=*/false)) {
      if (const clang::MacroInfo* macro = preprocessor_.getMacroInfo(name);
          macro != nullptr && macro->tokens_empty() && macro->isObjectLike() &&
          is_earlier(macro->getDefinitionLoc()) && text.contains(name->getName())) {
        header.switches.emplace(name->getName());
      }
    }
  }

  /// Only the header's name, if a test includes it by a path that would not work from another
  /// folder.
  [[nodiscard]] std::string spelling_at(clang::SourceLocation name, const std::string& path) const {
    const std::string_view text = name.isValid() ? sources_.getCharacterData(name) : "";
    const std::string spelled(text.starts_with('"') || text.starts_with('<')
                                  ? text.substr(1, text.find_first_of("\">\n", 1) - 1)
                                  : "");
    return path.ends_with("/" + spelled) ? spelled : path.substr(path.rfind('/') + 1);
  }

  [[nodiscard]] std::string name_of(const FunctionDecl& function, bool is_qualified) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    if (function.isOverloadedOperator()) {
      out << function.getDeclName(); // its template arguments are deduced
    } else {
      function.getNameForDiagnostic(out, context_.getPrintingPolicy(), is_qualified);
    }
    return text;
  }

  void add_function(const FunctionDecl& function) {
    const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    const bool is_unused_instance = pattern != nullptr && !function.isUsed();
    const bool is_callable = !function.isDependentContext() && !function.isInvalidDecl() &&
                             !llvm::isa<clang::CXXDeductionGuideDecl>(function) &&
                             !(is_unused_instance && function.getPrimaryTemplate() != nullptr);
    if (!is_callable || !headers_.offers(function) ||
        !seen_.insert(function.getFirstDecl()).second) {
      return;
    }
    add_operation(function);
  }

  void add_operation(const FunctionDecl& function) {
    auto [parameters, result] = values_.describe(function);
    const auto first = static_cast<unsigned>(parameters.size() - function.param_size());
    for (unsigned i = 0; i < function.param_size(); ++i) {
      if (const auto found = mentions_.constants.find({function.getFirstDecl(), i});
          found != mentions_.constants.end()) {
        parameters[first + i].constants = found->second;
      }
    }
    ApiOperation operation{.id = operation_id(function),
                           .form = first == 0 ? Form::function : Form::method,
                           .name = qualified_name_of_pattern(function),
                           .callee = name_of(function, first == 0),
                           .header = header_of(function.getFirstDecl()->getLocation()),
                           .parameters = std::move(parameters),
                           .result = std::move(result),
                           .required = first + function.getMinRequiredArguments(),
                           .is_instance = function.getTemplateInstantiationPattern() != nullptr,
                           .is_variadic = function.isVariadic(),
                           .obstacle = function.getNumParams() !=
                                               function.getMostRecentDecl()->getNumParams()
                                           ? "it has no prototype"
                                           : ""};
    if (const auto* method = llvm::dyn_cast<CXXMethodDecl>(&function)) {
      describe_method(*method, operation);
    }
    if (operation.result.kind == ApiValue::Kind::callback) {
      operation.result = {};
    }
    unit_.operations.push_back(std::move(operation));
  }

  void describe_method(const CXXMethodDecl& method, ApiOperation& operation) {
    operation.has_mutable_twin = has_mutable_twin(method);
    if (llvm::isa<clang::CXXConstructorDecl>(method)) {
      operation.form = Form::constructor;
      operation.callee = operation.result.type;
      operation.obstacle = method.getParent()->isAbstract() ? "its class is abstract" : "";
    } else if (llvm::isa<clang::CXXConversionDecl>(method)) {
      const QualType target = method.getReturnType();
      const bool is_truth = target->isFunctionPointerType() || target->isMemberPointerType();
      operation.form = Form::conversion;
      operation.callee = values_.spell(is_truth ? context_.BoolTy : target);
      operation.result = is_truth ? values_.describe(context_.BoolTy, "") : operation.result;
    }
  }

  void add_type(const std::string& name, QualType type, trace::ApiType& described) {
    if (const clang::TagDecl* tag = type->getAsTagDecl()) {
      const clang::TagDecl* definition = tag->getDefinition();
      described.header = definition == nullptr ? "" : header_of(definition->getLocation());
      const std::string first = header_of(tag->getFirstDecl()->getLocation());
      for (auto& [path, header] : unit_.headers) {
        if (path == first && first != described.header) {
          header.opaque_types.insert(name);
        }
      }
      if (const auto* list = llvm::dyn_cast_or_null<clang::EnumDecl>(definition)) {
        for (const clang::EnumConstantDecl* each : list->enumerators()) {
          described.enumerators.emplace_back(each->getQualifiedNameAsString(),
                                             each->getInitVal().extOrTrunc(64).getSExtValue());
        }
      } else if (definition != nullptr && !definition->isInvalidDecl()) {
        described.is_trivial = type.isTriviallyCopyableType(context_);
        add_record(*llvm::cast<clang::RecordDecl>(definition), type, described);
      }
    } else if (const auto* function = type->getPointeeType()->getAs<clang::FunctionProtoType>()) {
      for (const QualType parameter : function->param_types()) {
        described.parameters.push_back(values_.describe(parameter, ""));
        described.signature.push_back(values_.spell(parameter));
      }
      find_callback_lengths(described.parameters);
      described.parameters.push_back(values_.describe(function->getReturnType(), ""));
      described.signature.push_back(values_.spell(function->getReturnType()));
    }
  }

  /// A callback's parameters have no names, so any number after its text may be the length.
  static void find_callback_lengths(std::vector<ApiValue>& parameters) {
    for (size_t i = 0; i + 1 < parameters.size(); ++i) {
      const ApiValue& next = parameters[i + 1];
      if (next.kind == ApiValue::Kind::integer &&
          (parameters[i].is_text || (parameters[i].is_const && next.bytes == sizeof(size_t)))) {
        parameters[i].length = static_cast<int32_t>(i + 1);
      }
    }
  }

  void add_record(const clang::RecordDecl& record, QualType type, trace::ApiType& described) {
    const ApiValue object = values_.describe(context_.getLValueReferenceType(type), "this");
    const auto* with_bases = llvm::dyn_cast<CXXRecordDecl>(&record);
    if (with_bases != nullptr) {
      add_bases(*with_bases, described);
    }
    const bool is_container = llvm::isa<clang::ClassTemplateSpecializationDecl>(record) &&
                              record.isInStdNamespace() && !record.getName().starts_with("basic_");
    if (described.header.empty() && !is_container) {
      return;
    }
    if (is_container) {
      add_container_methods(*with_bases);
    } else if (with_bases != nullptr && with_bases->isAbstract() &&
               with_bases->hasDefaultConstructor()) {
      add_derived_class(*with_bases, object.type, described);
    }
    if (with_bases == nullptr ||
        (with_bases->hasDefaultConstructor() && !with_bases->isAbstract() &&
         ((is_container && !record.getName().starts_with("_")) ||
          !with_bases->hasUserDeclaredConstructor()))) {
      unit_.operations.push_back({.id = base::hash_text(object.type + " x"),
                                  .form = Form::declaration,
                                  .name = object.type,
                                  .callee = object.type,
                                  .header = described.header,
                                  .result = values_.describe(type, "")});
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (!record.isUnion() && field->getIdentifier() != nullptr &&
          field->getAccess() != clang::AS_private && field->getAccess() != clang::AS_protected) {
        add_field(*field, object, described.header);
      }
    }
  }

  /// A class that the user must derive is a set of callbacks.
  void add_derived_class(const CXXRecordDecl& record, const std::string& base,
                         const trace::ApiType& described) {
    trace::ApiType derived{.header = described.header, .bases = described.bases};
    derived.bases.insert(derived.bases.begin(), base);
    for (const CXXMethodDecl* method : record.methods()) {
      if (method->isPureVirtual() && !llvm::isa<clang::CXXDestructorDecl>(method)) {
        const bool is_nothrow =
            method->getType()->castAs<clang::FunctionProtoType>()->hasNoexceptExceptionSpec();
        derived.overrides.push_back(
            {method->getNameAsString(),
             std::string(method->isConst() ? " const" : "") + (is_nothrow ? " noexcept" : ""),
             values_.describe(context_.getPointerType(method->getType()), "").type});
      }
    }
    const std::string name = "my_" + record.getNameAsString();
    if (!derived.overrides.empty() && unit_.types.emplace(name, std::move(derived)).second) {
      unit_.operations.push_back({.id = base::hash_text(name),
                                  .form = Form::declaration,
                                  .name = name,
                                  .callee = name,
                                  .header = described.header,
                                  .result = {.kind = ApiValue::Kind::object, .type = name}});
    }
  }

  /// Adds the methods that fill and read a container, and cannot be misused.
  void add_container_methods(const CXXRecordDecl& record) {
    for (const clang::CXXBaseSpecifier& each : record.bases()) {
      if (const CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl();
          base != nullptr && each.getAccessSpecifier() == clang::AS_public) {
        add_container_methods(*base);
      }
    }
    for (const CXXMethodDecl* method : record.methods()) {
      const bool takes_copy =
          method->param_empty() || !method->getParamDecl(0)->getType()->isRValueReferenceType();
      if (method->getIdentifier() != nullptr && takes_copy &&
          base::is_one_of(method->getName(),
                          method->isConst() ? "at get has_value size value" : "push_back") &&
          method->getRefQualifier() != clang::RQ_RValue) {
        add_operation(*method);
        unit_.operations.back().has_mutable_twin = false; // which does the same
      }
    }
  }

  void add_bases(const CXXRecordDecl& record, trace::ApiType& described) {
    for (const clang::CXXBaseSpecifier& each : record.bases()) {
      if (const CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl();
          base != nullptr && each.getAccessSpecifier() == clang::AS_public) {
        described.bases.push_back(values_.spell(each.getType()));
        add_bases(*base, described);
      }
    }
  }

  void add_field(const clang::FieldDecl& field, const ApiValue& object, const std::string& header) {
    const QualType type = field.getType();
    const ApiValue value = values_.describe(
        type->isRecordType() ? context_.getLValueReferenceType(type.withConst()) : type,
        field.getNameAsString());
    if (value.kind == ApiValue::Kind::nothing || value.passing == ApiValue::Passing::output) {
      return;
    }
    ApiOperation getter{.id = base::hash_text(object.type + "." + value.name),
                        .form = Form::getter,
                        .name = object.type + "::" + value.name,
                        .callee = value.name,
                        .header = header,
                        .parameters = {object},
                        .result = value,
                        .required = 1,
                        .offset = field.isBitField()
                                      ? UINT32_MAX
                                      : static_cast<uint32_t>(context_.getFieldOffset(&field) / 8),
                        .is_named = mentions_.read_fields.contains(&field)};
    if (!type->isArrayType() && !type->isRecordType() && !type->isReferenceType() &&
        !type.isConstQualified()) {
      ApiOperation& setter = unit_.operations.emplace_back(getter);
      setter.id = base::hash_text("=", getter.id);
      setter.form = Form::setter;
      setter.parameters.push_back(value);
      setter.result = {};
      setter.required = 2;
      setter.is_named = mentions_.written_fields.contains(&field);
    }
    if (value.kind != ApiValue::Kind::callback && value.kind != ApiValue::Kind::token) {
      getter.parameters[0].is_const = true;
      unit_.operations.push_back(std::move(getter));
    }
  }

  clang::ASTContext& context_;
  const clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const Headers& headers_;
  trace::ApiUnit& unit_;
  ValueDescriber values_;
  Mentions mentions_;
  std::set<const clang::Decl*> seen_;
  std::set<std::string> listed_;
};

} // namespace

void describe_interface(clang::ASTContext& context, const clang::Preprocessor& preprocessor,
                        const Settings& settings, const Headers& headers, trace::ApiUnit& unit) {
  unit.constants = integer_macros(preprocessor, headers);
  InterfaceDescriber(context, preprocessor, settings, headers, unit).run();
}

} // namespace tacit::instrumenter
