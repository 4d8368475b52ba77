#include "instrumenter/plan/asserted_reads.h"

#include "spec/expr/parser.h"

#include <clang/AST/DeclCXX.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

const FieldDecl* field_named(QualType type, StringRef name) {
  const RecordDecl* record = type.isNull() ? nullptr : type->getAsRecordDecl();
  record = record == nullptr ? nullptr : record->getDefinition();
  if (record == nullptr) {
    return nullptr;
  }
  const auto field = llvm::find_if(record->fields(),
                                   [&](const FieldDecl* each) { return each->getName() == name; });
  return field == record->field_end() ? nullptr : *field;
}

class AssertedReads {
public:
  AssertedReads(const FunctionDecl& function, Effects& effects)
      : function_(function), effects_(effects) {}

  void visit(const spec::Expr& expr) {
    if (expr->op == spec::Op::variable || expr->op == spec::Op::element) {
      read(expr);
    } else {
      llvm::for_each(expr->operands, [this](const spec::Expr& each) { visit(each); });
    }
  }

  /// Whether the fact says which of some values a field of a parameter has.
  [[nodiscard]] bool is_type_tag(const spec::Expr& fact) const {
    const auto is_further_off = [this](const spec::Node& node) {
      const bool is_a_parameter =
          llvm::any_of(function_.parameters(), [&](const ParmVarDecl* each) {
            return each->getName() == node.path.root();
          });
      return node.op == spec::Op::variable && node.path.steps().size() > (is_a_parameter ? 1 : 0);
    };
    return base::is_among(fact->op, {spec::Op::equal, spec::Op::not_equal, spec::Op::member}) &&
           fact->operands[1]->spelling != "NULL" && !spec::has_node(fact, is_further_off);
  }

private:
  struct Typed {
    Access access;
    QualType type;
  };

  [[nodiscard]] static std::optional<Typed> field_of(const Typed& object, StringRef name) {
    const FieldDecl* field = field_named(object.type, name);
    return field == nullptr ? std::nullopt
                            : std::optional(Typed{object.access.then({Hop::Kind::field, field}),
                                                  field->getType()});
  }

  /// Following a pointer reads it.
  std::optional<Typed> behind(const Typed& holder, Hop hop) {
    if (!holder.type->isPointerType() && !holder.type->isArrayType()) {
      return std::nullopt;
    }
    if (holder.type->isPointerType()) {
      effects_.add({.access = holder.access, .read = 0});
    }
    return Typed{holder.access.then(std::move(hop)),
                 QualType(holder.type->getPointeeOrArrayElementType(), 0)};
  }

  [[nodiscard]] std::optional<Typed> root_named(const std::string& name) const {
    for (const ParmVarDecl* parameter : function_.parameters()) {
      if (parameter->getName() == name) {
        return Typed{{parameter}, parameter->getType().getNonReferenceType()};
      }
    }
    const auto* method = dyn_cast<CXXMethodDecl>(&function_);
    return method != nullptr && method->isImplicitObjectMemberFunction()
               ? field_of({{}, method->getFunctionObjectParameterType()}, name)
               : std::nullopt;
  }

  /// `i`, `3` or `i + 1`.
  std::optional<Index> index_of(const spec::Expr& expr) {
    if (expr->op == spec::Op::integer) {
      return Index{.offset = static_cast<int64_t>(expr->integer)};
    }
    if (expr->op == spec::Op::add || expr->op == spec::Op::subtract) {
      std::optional<Index> index =
          expr->operands[1]->op == spec::Op::integer ? index_of(expr->operands[0]) : std::nullopt;
      if (index) {
        index->offset += static_cast<int32_t>(expr->operands[1]->integer) *
                         int64_t{expr->op == spec::Op::add ? 1 : -1};
      }
      return index;
    }
    const std::optional<Typed> source = read(expr);
    return source ? std::optional(Index{std::make_shared<Access>(source->access)}) : std::nullopt;
  }

  std::optional<Typed> take(const Typed& from, const trace::Path::Step& step, const Hop& element) {
    using Move = trace::Path::Move;
    switch (step.move) {
    case Move::field:
      return field_of(from, step.name);
    case Move::arrow: {
      const std::optional<Typed> object = behind(from, {Hop::Kind::target});
      return object ? field_of(*object, step.name) : std::nullopt;
    }
    case Move::target:
      return behind(from, {Hop::Kind::target});
    case Move::elements:
      return behind(from, element);
    default:
      return std::nullopt;
    }
  }

  std::optional<Typed> read(const spec::Expr& expr) {
    const bool is_element = expr->op == spec::Op::element;
    const spec::Expr& variable = is_element ? expr->operands[0] : expr;
    if (variable->op != spec::Op::variable) {
      return std::nullopt;
    }
    const std::optional<Index> index = is_element ? index_of(expr->operands[1]) : std::nullopt;
    const Hop element =
        index ? Hop{.kind = Hop::Kind::element, .index = *index} : Hop{Hop::Kind::any};
    const trace::Path path = is_element ? variable->path.contents() : variable->path;
    std::optional<Typed> value = root_named(path.root());
    for (const trace::Path::Step& step : path.steps()) {
      value = value ? take(*value, step, element) : std::nullopt;
    }
    if (value) {
      effects_.add({.access = value->access, .read = 0});
    }
    return value;
  }

  const FunctionDecl& function_;
  Effects& effects_;
};

} // namespace

void add_asserted_reads(const FunctionDecl& function, const trace::Footprint& footprint,
                        Effects& effects) {
  AssertedReads reads(function, effects);
  for (const std::string& text : llvm::concat<const std::string>(
           footprint.preconditions, footprint.postconditions, footprint.assertions)) {
    if (const spec::Expr assertion = spec::try_parse(text)) {
      reads.visit(assertion);
    }
  }
  // A function need not read what its callers have already tested for it.
  for (const std::string& text :
       llvm::concat<const std::string>(footprint.needs, footprint.assumptions)) {
    const spec::Expr fact = spec::try_parse(text);
    if (fact != nullptr && reads.is_type_tag(fact)) {
      reads.visit(fact);
    }
  }
}

} // namespace tacit::instrumenter
