// A footprint has all that the body itself touches, and then what its callees touch, nearest first,
// up to a limit. A function at the top of a program reaches everything, and little that is true of
// all that says anything about the function.
#include "instrumenter/plan/footprint.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>

namespace tacit::instrumenter {

using namespace base;
using namespace clang;
using namespace trace;

namespace {

using Move = Path::Move;

constexpr size_t max_with_distant = 16;
/// A function often leaves it to a helper to store what it found.
constexpr size_t max_with_outputs = 24;
/// An object with no more fields than this is recorded whole, so that its type can relate them.
constexpr size_t max_fields_of_a_small_type = 12;
constexpr size_t max_writes = 6;

struct UseDistance {
  Distance read = never;
  Distance written = never;

  void add(const Effect& effect) {
    read = std::min(read, effect.read);
    written = std::min(written, effect.written);
  }
  [[nodiscard]] Distance nearest() const { return std::min(read, written); }
};

std::set<std::string> names_of_fields(const Effects& effects) {
  std::set<std::string> names;
  for (const FieldDecl* field : effects.fields) {
    names.insert(field->getNameAsString());
  }
  return names;
}

class Shapes {
public:
  Shapes(const Effects& effects, const Roots& roots)
      : roots_(roots), fields_(names_of_fields(effects)) {
    for (const auto& [key, effect] : effects.by_key) {
      const std::string shape = effect.access.shape();
      exact_[shape].add(effect);
      if (effect.is_whole) {
        wholes_[shape].add(effect);
      }
      if (effect.is_walk) {
        walks_[shape].add(effect);
      }
      if (effect.access.has(Hop::Kind::element)) {
        elements_[roots.path_of(effect.access, true)].add(effect);
      }
    }
  }

  [[nodiscard]] UseDistance use_of(const Variable& variable) const {
    const Path& path = variable.path;
    if (!path.ends().empty()) {
      return use_of_distance(variable);
    }
    if (const auto found = elements_.find(path); found != elements_.end()) {
      return found->second;
    }
    const std::string shape = roots_.shape_of(path, variable.origin);
    UseDistance use = at(exact_, shape);
    if (path.has(Move::chain)) {
      return use_of_list(variable, use);
    }
    // A whole object has its fields, and the contents of its own arrays and containers.
    std::string_view outer = shape;
    outer.remove_suffix(path.ends_with(Move::elements) ? 2 : 0);
    for (; !outer.empty();
         outer = outer.substr(0, outer.rfind('/') == std::string::npos ? 0 : outer.rfind('/'))) {
      const UseDistance whole = at(wholes_, outer);
      use = {std::min(use.read, whole.read), std::min(use.written, whole.written)};
      if (outer.ends_with('*')) {
        break;
      }
    }
    // Storing a pointer into a text reports a position in that text.
    if (variable.shape == Shape::text && !variable.parent.empty()) {
      use.written = std::min(use.written,
                             at(exact_, roots_.shape_of(variable.parent, variable.origin)).written);
    }
    // A sequence of structs stands for its size, which matters wherever an element does.
    if (variable.is_sequence() && variable.width == 0) {
      for (auto each = exact_.lower_bound(shape);
           each != exact_.end() && each->first.starts_with(shape); ++each) {
        use.read = std::min(use.read, each->second.nearest());
      }
    }
    return use;
  }

private:
  using Table = std::map<std::string, UseDistance, std::less<>>;

  static UseDistance at(const Table& table, std::string_view shape) {
    const auto found = table.find(shape);
    return found == table.end() ? UseDistance() : found->second;
  }

  /// Two pointers have a distance only if the code moves along from the first.
  [[nodiscard]] UseDistance use_of_distance(const Variable& variable) const {
    const std::string from = roots_.shape_of(variable.path.ends()[0], variable.origin);
    const UseDistance first = at(exact_, from);
    const UseDistance last = at(exact_, roots_.shape_of(variable.path.ends()[1], variable.origin));
    const bool is_an_output =
        at(exact_, roots_.shape_of(variable.path.ends()[1], variable.origin) + "/*").written !=
        never;
    return is_an_output ? UseDistance()
                        : UseDistance{std::max(first.read, last.read),
                                      std::min(first.written, last.written)};
  }

  /// `first` is what is done to that field of the first node.
  [[nodiscard]] UseDistance use_of_list(const Variable& variable, UseDistance first) const {
    const std::span<const Path::Step> steps = variable.path.steps();
    const auto chain = std::ranges::find(steps, Move::chain, &Path::Step::move);
    const Path link = variable.path.first_steps(static_cast<size_t>(chain - steps.begin()))
                          .then(Move::arrow, chain->name);
    const std::string shape = roots_.shape_of(link, variable.origin);
    // To put a node in or take one out, the code need not walk the list.
    const Distance relinked = at(exact_, shape.substr(0, shape.rfind("/*/"))).written;
    const Distance used = std::min(at(walks_, shape).read, relinked);
    if (variable.path.ends_with(Move::chain) ||
        (relinked != never && fields_.contains(steps.back().name))) {
      return {used, std::min(relinked, first.written)};
    }
    return {std::max(used, first.read), std::max(used, first.written)};
  }

  const Roots& roots_;
  std::set<std::string> fields_;
  Table exact_;
  Table wholes_;
  Table walks_;
  std::map<Path, UseDistance> elements_;
};

uint8_t touches_for(const UseDistance& use) {
  return (use.read != never ? read : 0) | (use.written != never ? written : 0) |
         (use.read == 0 ? read_here : 0) | (use.written == 0 ? written_here : 0);
}

/// A large buffer in an object is represented by the elements that the code names. Recording the
/// rest in every function would cost much, and say the same in each.
bool is_background(const Variable& variable, const UseDistance& use,
                   const std::set<std::string>& subscripted, const Roots& roots) {
  if (!variable.is_sequence() || !variable.path.has_fields() || variable.path.has(Move::chain)) {
    return false;
  }
  const bool is_field_of_elements = !variable.path.ends_with(Move::elements);
  const std::string shape = roots.shape_of(variable.path, variable.origin);
  if (!is_field_of_elements) {
    return variable.read_only && variable.shape == Shape::text && subscripted.contains(shape);
  }
  const std::string element = shape.substr(0, shape.rfind('/') + 1);
  const auto next = subscripted.lower_bound(element);
  return use.nearest() > 0 || (next != subscripted.end() && next->starts_with(element));
}

bool is_field_of(const Variable& variable, const ObjectUse& object) {
  const bool is_direct = object.origin == Origin::member
                             ? variable.parent.empty()
                             : variable.parent == object.address || variable.parent.empty();
  return variable.origin == object.origin && is_direct && !variable.hidden &&
         !variable.path.has(Move::subscript) &&
         (object.prefix.empty() || variable.path.below(object.prefix));
}

void keep_small_objects(std::span<Variable* const> variables, std::span<const ObjectUse> objects) {
  for (const ObjectUse& object : objects) {
    std::vector<Variable*> fields;
    llvm::copy_if(variables, std::back_inserter(fields),
                  [&](const Variable* each) { return is_field_of(*each, object); });
    for (Variable* field :
         fields.size() <= max_fields_of_a_small_type ? fields : std::vector<Variable*>()) {
      field->is_spare = false;
    }
  }
}

} // namespace

const NamedRoot* Roots::find(const VarDecl* decl) const {
  const auto found = std::ranges::find(roots_, decl, &NamedRoot::decl);
  return found == roots_.end() ? nullptr : &*found;
}

Path Roots::path_of(const Access& access, bool with_indices) const {
  const NamedRoot* root = find(access.root);
  if (root == nullptr) {
    return {};
  }
  Path path = access.root == nullptr ? Path() : root->slot.path;
  bool is_behind = false;
  for (const Hop& hop : access.hops) {
    if (hop.kind == Hop::Kind::field) {
      const std::string name = hop.field->getNameAsString();
      if (name.empty() && !hop.field->isAnonymousStructOrUnion()) {
        return {};
      }
      if (!name.empty()) {
        path = path.empty()
                   ? Path::named(name).within(hidden_.contains(name) ? self_prefix() : Path())
                   : path.then(std::exchange(is_behind, false) ? Move::arrow : Move::field, name);
      }
      continue;
    }
    path = std::exchange(is_behind, hop.kind == Hop::Kind::target) ? path.then(Move::target) : path;
    if (hop.kind == Hop::Kind::element && with_indices) {
      const auto& [source, offset, is_start_of_range] = hop.index;
      const Path index =
          source == nullptr ? Path::named(std::to_string(offset)) : path_of(*source, true);
      if (index.empty()) {
        return {};
      }
      const std::string sum = (offset < 0 ? " - " : " + ") + std::to_string(std::abs(offset));
      path =
          path.then(Move::subscript, index.text() + (source == nullptr || offset == 0 ? "" : sum));
    } else if (!is_behind) {
      path = path.then(Move::elements);
    }
  }
  return is_behind ? path.then(Move::target) : path;
}

std::string Roots::shape_of(const Path& path, Origin origin) const {
  const auto root = std::ranges::find_if(roots_, [&](const NamedRoot& each) {
    return each.slot.origin == origin && each.slot.path.is(path.root());
  });
  // A field that another hides has its class before it.
  const auto field = [](const std::string& name) { return "/" + name.substr(name.rfind(':') + 1); };
  std::string shape =
      root != roots_.end() ? key_of(root->decl) : key_of(nullptr) + field(path.root());
  bool is_self = path.root() == self_root;
  for (const auto& [move, name] : path.steps()) {
    shape += move == Move::field || std::exchange(is_self, false) ? "" : "/*";
    shape += is_among(move, {Move::field, Move::arrow}) && !name.ends_with("()") ? field(name) : "";
  }
  return shape;
}

void mark_footprint(std::span<std::vector<Reading>* const> lists, const Effects& effects,
                    const Roots& roots, std::span<const ObjectUse> objects) {
  std::vector<Variable*> variables;
  std::set<std::string> subscripted;
  for (std::vector<Reading>* list : lists) {
    for (Reading& reading : *list) {
      if (reading.variable && reading.may_be_unused) {
        reading.variable->is_spare = true;
      } else if (reading.variable && !reading.variable->hidden) {
        const Variable* variable = variables.emplace_back(&*reading.variable);
        if (variable->path.has(Move::subscript)) {
          subscripted.insert(roots.shape_of(variable->path, variable->origin));
        }
      }
    }
  }
  const Shapes shapes(effects, roots);
  // At each distance, what is written comes before what is only read.
  std::map<std::pair<Distance, bool>, std::vector<std::pair<Variable*, UseDistance>>> by_distance;
  for (Variable* variable : variables) {
    UseDistance use = shapes.use_of(*variable);
    // The caller chose what to pass, whether or not it is used.
    use.read = variable->by_value && variable->path.container().steps().empty()
                   ? std::min<Distance>(use.read, 1)
                   : use.read;
    variable->is_spare = true;
    if (use.nearest() != never && !is_background(*variable, use, subscripted, roots)) {
      const bool is_an_argument = variable->origin == Origin::parameter &&
                                  !variable->path.has_fields() &&
                                  !variable->path.has(Move::subscript);
      by_distance[{is_an_argument ? 0 : use.nearest(), use.written > use.nearest()}].emplace_back(
          variable, use);
    }
  }
  size_t count = 0;
  for (const auto& [rank, some] : by_distance) {
    const auto [distance, is_only_read] = rank;
    const size_t limit = distance == 1 && !is_only_read ? max_with_outputs : max_with_distant;
    if (count += some.size(); distance > 0 && count > limit) {
      break;
    }
    for (const auto& [variable, use] : some) {
      variable->is_spare = false;
      variable->touches |= touches_for(use);
    }
  }
  keep_small_objects(variables, objects);
}

void mark_result(std::vector<Reading>& readings, const Effects& effects, bool is_a_reference) {
  const std::set<std::string> names = names_of_fields(effects);
  for (Reading& reading : readings) {
    if (!reading.variable) {
      continue;
    }
    Variable& variable = *reading.variable;
    const std::span<const Path::Step> steps = variable.path.steps();
    const auto pointers = std::ranges::count(steps, Move::arrow, &Path::Step::move);
    const bool is_named = std::ranges::all_of(steps, [&](const Path::Step& step) {
      return step.name.empty() || names.contains(step.name);
    });
    // An object that is only passed on by reference is not the function's own concern.
    const bool is_near =
        !variable.path.has(Move::chain) && !(is_a_reference && variable.path.has_fields()) &&
        (pointers == 0 || (pointers == 1 && steps[0].move == Move::arrow && is_named));
    variable.is_spare = !is_near;
    variable.touches |= is_near ? written | written_here : 0;
  }
}

bool may_call_back(const clang::Stmt* statement) {
  using namespace clang;
  if (statement == nullptr) {
    return false;
  }
  bool may = isa<CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr, CXXThrowExpr, CXXDefaultArgExpr,
                 CXXDefaultInitExpr>(statement);
  if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    may = !constructor->isTrivial() || !constructor->getParent()->hasTrivialDestructor();
  } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
    // As `size()` of a container.
    const auto* member = dyn_cast<CXXMemberCallExpr>(call);
    const CXXMethodDecl* method = member == nullptr ? nullptr : member->getMethodDecl();
    const bool only_asks = method != nullptr && method->isConst() && !method->isVirtual() &&
                           call->getNumArgs() == 0 && method->getParent()->isInStdNamespace();
    may = !only_asks && call->getBuiltinCallee() == 0;
  }
  return may || llvm::any_of(statement->children(), may_call_back);
}

void narrow_if_accessor(const clang::CXXMethodDecl& method, const Footprint& footprint,
                        std::vector<Reading>& members) {
  const bool asserts = !footprint.preconditions.empty() || !footprint.postconditions.empty() ||
                       !footprint.assertions.empty();
  if (!footprint.is_accessor() || asserts ||
      llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method)) {
    return;
  }
  for (Reading& reading : members) {
    const auto is_its_private_field = [&](const clang::FieldDecl* field) {
      return field == reading.decl && field->getAccess() == clang::AS_private;
    };
    if (reading.variable && reading.variable->touches == 0 &&
        llvm::any_of(method.getParent()->fields(), is_its_private_field)) {
      reading.variable->is_spare = true;
    }
  }
}

void list_writes(const Effects& effects, const Roots& roots, Footprint& footprint) {
  std::set<Path> writes;
  footprint.has_all_writes = !effects.is_cut_short;
  for (const auto& [key, effect] : effects.by_key) {
    const Access& access = effect.access;
    if (effect.written == never || access.is_a_copy()) {
      continue;
    }
    const Path path = roots.path_of(access, false);
    footprint.has_all_writes = footprint.has_all_writes && !effect.is_assumed && !path.empty();
    writes.insert(path);
  }
  for (const Path& path : writes) {
    if (llvm::none_of(writes, [&](const Path& other) {
          return other != path && covers(other, path) && (!covers(path, other) || other > path);
        })) {
      footprint.writes.push_back(path);
    }
  }
  if (footprint.writes.size() > max_writes || !footprint.has_all_writes) {
    footprint.has_all_writes = false;
    footprint.writes.clear();
  }
}

} // namespace tacit::instrumenter
