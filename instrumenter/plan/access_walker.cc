#include "instrumenter/plan/access_walker.h"

#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

namespace tacit::instrumenter {

using namespace clang;
using namespace trace;

namespace {

constexpr size_t max_own_elements = 10;
constexpr size_t max_with_callees = 4;
constexpr size_t max_others = 24;

/// In bits, if the record or one of its plain bases has the field.
std::optional<uint64_t> offset_in(const RecordDecl* record, const FieldDecl& field) {
  record = record == nullptr ? nullptr : record->getDefinition();
  if (record == nullptr || record->isInvalidDecl()) {
    return std::nullopt;
  }
  if (record == field.getParent()) {
    return record->getASTContext().getFieldOffset(&field);
  }
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  for (const CXXBaseSpecifier& specifier :
       derived == nullptr ? ArrayRef<CXXBaseSpecifier>()
                          : ArrayRef(derived->bases_begin(), derived->bases_end())) {
    const CXXRecordDecl* base =
        specifier.isVirtual() ? nullptr : specifier.getType()->getAsCXXRecordDecl();
    if (const std::optional<uint64_t> offset = offset_in(base, field)) {
      const ASTRecordLayout& layout = record->getASTContext().getASTRecordLayout(record);
      return *offset + 8 * static_cast<uint64_t>(layout.getBaseClassOffset(base).getQuantity());
    }
  }
  return std::nullopt;
}

class AccessWalker {
public:
  AccessWalker(const Roots& roots, const Effects& effects, UnionTags& tags, PathWalker& paths)
      : roots_(roots), effects_(effects), tags_(tags), paths_(paths), context_(paths.context()) {}

  /// Returns whether the access leads to something that can be recorded.
  bool add(const Access& access, const Path& path) {
    if (ends_in_flexible_array(access)) {
      return add_flexible_array(access, path);
    }
    const size_t mark = paths_.mark();
    const std::map<std::string, ProbedObject> before = located_;
    std::optional<ProbedObject> value = locate(access);
    // The first character of a text is recorded with the others.
    const bool is_in_a_text =
        value && value->type->isCharType() && path.ends_with(Path::Move::target);
    if (!value || !scalar_of(value->type, context_) || is_in_a_text) {
      paths_.go_back(mark);
      located_ = before;
      return false;
    }
    value->path = path;
    value->depth = value->type->isPointerType() && value->type->getPointeeType()->isCharType() &&
                           !access.has(Hop::Kind::element)
                       ? 1
                       : 0;
    paths_.add_touched(*value);
    return true;
  }

  static bool ends_in_flexible_array(const Access& access) {
    const size_t count = access.hops.size();
    return count >= 3 && access.hops[count - 1].kind != Hop::Kind::field &&
           access.hops[count - 2].field != nullptr &&
           is_open_ended(*access.hops[count - 2].field) &&
           access.hops[count - 3].kind == Hop::Kind::target;
  }

private:
  bool add_flexible_array(const Access& access, const Path& path) {
    const FieldDecl& array = *access.hops[access.hops.size() - 2].field;
    const Access object{access.root, {access.hops.begin(), access.hops.end() - 2}};
    const std::optional<ProbedObject> pointer =
        locate({access.root, {access.hops.begin(), access.hops.end() - 3}});
    if (!pointer || !pointer->type->isPointerType()) {
      return false;
    }
    std::optional<ProbedObject> length;
    for (const FieldDecl* field : array.getParent()->fields()) {
      if (!length && field->getType()->isIntegerType() && !field->isBitField() &&
          (names_only_a_length(field->getName()) ||
           names_length_of(field->getName(), array.getName()))) {
        length = locate(object.then({Hop::Kind::field, field}));
      }
    }
    paths_.add_trailing(*pointer, array, path, length ? &*length : nullptr);
    return true;
  }

  std::optional<ProbedObject> locate(const Access& access, const FieldDecl* next = nullptr) {
    // One pointer may be cast to several types.
    const std::string key =
        access.key() + (next == nullptr ? "" : ":" + next->getParent()->getNameAsString());
    if (const auto known = located_.find(key); known != located_.end()) {
      return known->second;
    }
    std::optional<ProbedObject> found =
        access.hops.empty() ? locate_root(access.root) : locate_last(access, next);
    if (!found || found->type.isVolatileQualified()) {
      return std::nullopt;
    }
    found->path = roots_.path_of(access, true);
    return located_.emplace(key, *found).first->second;
  }

  std::optional<ProbedObject> locate_root(const VarDecl* decl) {
    const NamedRoot* root = roots_.find(decl);
    if (root == nullptr || !root->is_behind) {
      return root == nullptr ? std::nullopt : std::optional(root->slot);
    }
    const QualType declared = root->slot.type;
    const QualType type =
        decl == nullptr ? declared->getPointeeType() : declared.getNonReferenceType();
    std::optional<ProbedObject> object = paths_.follow(root->slot, type);
    if (object) {
      object->by_value = object->by_value && !declared->isReferenceType();
      object->read_only = type.isConstQualified();
    }
    return object;
  }

  std::optional<ProbedObject> locate_last(const Access& access, const FieldDecl* next) {
    const Hop& hop = access.hops.back();
    std::optional<ProbedObject> outer =
        locate({access.root, {access.hops.begin(), access.hops.end() - 1}}, hop.field);
    if (outer && hop.field != nullptr && hop.field->getParent()->isUnion()) {
      outer = while_in_use(*outer, access);
    }
    if (!outer || hop.kind == Hop::Kind::any) {
      return std::nullopt;
    }
    return hop.kind == Hop::Kind::field ? field_of(*outer, *hop.field)
                                        : element_of(*outer, hop, next);
  }

  /// The union, for as long as the member that the access ends with is the one in use.
  ProbedObject while_in_use(ProbedObject whole, const Access& access) {
    const FieldDecl& member = *access.hops.back().field;
    const FieldDecl* holder = access.hops.size() < 2 ? nullptr : access.hops.end()[-2].field;
    if (const std::optional<UnionTag> tag =
            holder == nullptr ? std::nullopt : tags_.tag_of(*holder, member)) {
      const uint64_t offset = whole.offset - context_.getFieldOffset(holder) / 8 +
                              context_.getFieldOffset(tag->field) / 8;
      if (const std::optional<ProbedObject> guarded = paths_.guard_by_tag(
              whole, offset, bytes_of(tag->field->getType(), context_), tag->values)) {
        return *guarded;
      }
    }
    whole.may_be_unused = whole.may_be_unused || touches_another(member);
    return whole;
  }

  /// Whether the function touches another member of the same union.
  [[nodiscard]] bool touches_another(const FieldDecl& member) const {
    return llvm::any_of(effects_.fields, [&](const FieldDecl* each) {
      return each != &member && each->getParent() == member.getParent();
    });
  }

  [[nodiscard]] std::optional<ProbedObject> field_of(ProbedObject object,
                                                     const FieldDecl& field) const {
    const std::optional<uint64_t> bits = offset_in(object.type->getAsRecordDecl(), field);
    if (!bits || is_open_ended(field) || !is_user_code(*field.getParent(), paths_.settings())) {
      return std::nullopt;
    }
    enter_field(object, field, *bits);
    return object;
  }

  /// The type that the code casts the target to is used where the declaration does not give one.
  [[nodiscard]] QualType type_behind(QualType declared, const Hop& hop,
                                     const FieldDecl* next) const {
    if (next != nullptr && !offset_in(declared->getAsRecordDecl(), *next)) {
      const bool may_be_cast = declared->isVoidType() ||
                               (!context_.getLangOpts().CPlusPlus && hop.kind == Hop::Kind::target);
      return may_be_cast ? context_.getTypeDeclType(cast<TypeDecl>(next->getParent())) : QualType();
    }
    if (declared->isVoidType() || next != nullptr || hop.type.isNull()) {
      return declared->isVoidType() ? hop.type : declared;
    }
    return bytes_of(declared, context_) == bytes_of(hop.type, context_) ? declared : QualType();
  }

  std::optional<ProbedObject> element_of(ProbedObject holder, const Hop& hop,
                                         const FieldDecl* next) {
    const ConstantArrayType* array = context_.getAsConstantArrayType(holder.type);
    QualType declared = array != nullptr ? array->getElementType() : holder.type->getPointeeType();
    const std::optional<LibraryType> library =
        struct_of(holder.type) == nullptr ? std::nullopt : library_type(*struct_of(holder.type));
    if (library && (library->form == LibraryType::Form::pointer ||
                    base::is_among(library->op, {abi::Op::counted, abi::Op::ranged}))) {
      holder.offset += library->offset;
      declared = context_.getBaseElementType(library->element);
    }
    const QualType type = declared.isNull() ? declared : type_behind(declared, hop, next);
    if (type.isNull() || (array == nullptr && holder.depth == 0 && hop.kind == Hop::Kind::target)) {
      return std::nullopt;
    }
    std::optional<ProbedObject> index;
    if (hop.index.source != nullptr) {
      index = locate(*hop.index.source);
      if (!index || !index->type->isIntegerType() || index->bit_count != 0 ||
          bytes_of(index->type, context_) > sizeof(uint64_t)) {
        return std::nullopt;
      }
    }
    const abi::Layout layout = library ? library->layout : abi::Layout::usual;
    std::optional<ProbedObject> inner =
        array == nullptr && hop.kind == Hop::Kind::target && layout != abi::Layout::libcxx
            ? paths_.follow(holder, type)
            : paths_.follow_element(
                  holder, type, index ? &*index : nullptr, hop.index.offset,
                  array == nullptr ? 0 : static_cast<uint32_t>(array->getSize().getZExtValue()),
                  layout);
    if (inner) {
      inner->term = holder.term.element();
      inner->by_value = false;
      if (array == nullptr) {
        inner->parent = holder.path;
        inner->read_only = declared.isConstQualified();
        inner->depth -= inner->depth > 0 ? 1 : 0;
      }
    }
    return inner;
  }

  const Roots& roots_;
  const Effects& effects_;
  UnionTags& tags_;
  PathWalker& paths_;
  const ASTContext& context_;
  std::map<std::string, ProbedObject> located_;
};

/// A spec can write only one subscript in a path, though that may have one of its own.
bool can_be_written(const Access& access) {
  return llvm::count_if(access.hops,
                        [](const Hop& hop) { return hop.kind == Hop::Kind::element; }) <= 1 &&
         llvm::all_of(access.hops, [](const Hop& hop) {
           return hop.kind != Hop::Kind::any &&
                  (hop.index.source == nullptr || can_be_written(*hop.index.source));
         });
}

/// Whether a walk by type has recorded that value, under whatever name.
bool is_known(const Access& access, const Roots& roots, const std::set<Path>& known) {
  Access plain = access;
  for (Hop& hop : plain.hops) {
    const bool is_first =
        hop.kind == Hop::Kind::element && hop.index.source == nullptr && hop.index.offset == 0;
    hop.kind = is_first ? Hop::Kind::target : hop.kind;
  }
  if (known.contains(roots.path_of(plain, true))) {
    return true;
  }
  const auto last =
      std::ranges::find(plain.hops.rbegin(), plain.hops.rend(), Hop::Kind::target, &Hop::kind);
  if (last == plain.hops.rend() || access.has(Hop::Kind::element)) {
    return false;
  }
  last->kind = Hop::Kind::any;
  return known.contains(roots.path_of(plain, true));
}

/// The keys of the targets that the code casts to several structs. The real type depends on
/// something else, and the fields of the other structs would be garbage.
std::set<std::string> pointers_with_many_types(const Effects& effects) {
  std::map<std::string, const RecordDecl*> types;
  std::set<std::string> keys;
  for (const auto& [key, effect] : effects.by_key) {
    const std::vector<Hop>& hops = effect.access.hops;
    for (auto hop = hops.begin(); hop != hops.end(); ++hop) {
      if (hop == hops.begin() || std::prev(hop)->kind != Hop::Kind::target ||
          hop->field == nullptr) {
        continue;
      }
      const RecordDecl* type = hop->field->getParent();
      const std::string target = Access{effect.access.root, {hops.begin(), hop}}.key() + "/";
      const RecordDecl* first = types.try_emplace(target, type).first->second;
      if (first != type && !offset_in(first, *hop->field) &&
          (first->field_empty() || !offset_in(type, **first->field_begin()))) {
        keys.insert(target);
      }
    }
  }
  return keys;
}

} // namespace

void walk_accesses(const Effects& effects, const GuardedFields& guarded, const Roots& roots,
                   Origin origin, const std::set<Path>& known, UnionTags& tags, PathWalker& paths) {
  std::vector<const Effect*> touched;
  for (const auto& [key, effect] : effects.by_key) {
    const NamedRoot* root = roots.find(effect.access.root);
    const std::vector<Hop>& hops = effect.access.hops;
    const size_t hops_to_own_field = origin == Origin::member ? 1 : 2;
    const bool is_guarded = hops.size() == hops_to_own_field && guarded.contains(hops.back().field);
    if (root != nullptr && root->slot.origin == origin && !hops.empty() &&
        (std::min(effect.read, effect.written) <= 1 || is_guarded)) {
      touched.push_back(&effect);
    }
  }
  // Near and simple accesses come first, so that the limits keep them.
  llvm::stable_sort(touched, [](const Effect* a, const Effect* b) {
    const auto rank = [](const Effect* each) {
      return std::pair(std::min(each->read, each->written), each->access.key().size());
    };
    return rank(a) < rank(b);
  });
  AccessWalker walker(roots, effects, tags, paths);
  const std::set<std::string> overlaid = pointers_with_many_types(effects);
  std::set<Path> added;
  size_t elements = 0;
  for (const Effect* effect : touched) {
    const Access& access = effect->access;
    const bool is_flexible = AccessWalker::ends_in_flexible_array(access);
    const Path path = roots.path_of(is_flexible ? access.shifted(nullptr) : access, true);
    const bool is_element = path.has(Path::Move::subscript);
    const bool has_room =
        is_element ? elements < (std::min(effect->read, effect->written) == 0 ? max_own_elements
                                                                              : max_with_callees)
                   : added.size() - elements < max_others;
    const bool is_overlaid = llvm::any_of(
        overlaid, [key = access.key()](const std::string& each) { return key.starts_with(each); });
    if (has_room && !is_overlaid && !path.empty() && !added.contains(path) &&
        (is_flexible || can_be_written(access)) && !is_known(access, roots, known) &&
        walker.add(access, path)) {
      added.insert(path);
      elements += is_element ? 1 : 0;
    }
  }
}

} // namespace tacit::instrumenter
