#include "trace/daikon/declarations.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <charconv>

namespace tacit::trace {

using namespace base;

namespace {

constexpr std::string_view tag_separator = ":::";
/// How many copies of a name are stored: as written, and in its point, its views and its exits.
constexpr size_t text_copies = 6;

Path java_self_prefix() {
  return Path::named(std::string(self_root)).then(Path::Move::field);
}

bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//");
}

std::pair<std::string_view, std::string_view> split_word(std::string_view line) {
  const size_t end = std::min(line.find_first_of(" \t"), line.size());
  return {line.substr(0, end), trim(line.substr(end))};
}

DaikonVariable named(std::string_view written) {
  DaikonVariable result{.written = std::string(written)};
  std::string name = unescape_name(written);
  if (const size_t at = name.find("[..]"); at != std::string::npos) {
    name.replace(at, 4, "[]");
  }
  const Path& path = result.variable.path = Path::parse(name);
  // Daikon names a global with its file or its class.
  const bool is_global =
      path.root().find_first_of(":/") != std::string::npos || path.root().empty();
  if (path.root() == result_root) {
    result.variable.origin = Origin::result;
  } else if (is_global && path.ends().empty()) {
    result.variable.origin = Origin::global;
  } else {
    result.variable.origin = path.root() == self_root ? Origin::member : Origin::parameter;
    result.variable.by_value = path.steps().empty();
  }
  return result;
}

DaikonVariable& add_variable(DaikonPoint& point, std::string_view written, LineReader& lines) {
  if (point.variables.size() == variables_limit.most) {
    variables_limit.require(point.variables.size() + 1, lines.place());
  }
  lines.hold(2 * sizeof(DaikonVariable) + text_copies * written.size());
  DaikonVariable& added = point.variables.emplace_back(named(written));
  lines.hold(added.variable.path.bytes());
  return added;
}

void set_representation(Variable& variable, std::string_view type, const LineReader& lines) {
  const bool is_array = type.ends_with("[]");
  const std::string_view base = type.substr(0, type.find('['));
  variable.shape = is_array ? Shape::sequence : Shape::scalar;
  if (is_one_of(base, "string java.lang.String String")) {
    variable.kind = is_array ? Kind::opaque : Kind::character;
    variable.shape = is_array ? Shape::sequence : Shape::text;
  } else if (is_one_of(base, "hashcode address pointer")) {
    variable.kind = Kind::pointer;
  } else if (is_one_of(base, "double float")) {
    variable.kind = Kind::real;
  } else if (base == "boolean") {
    variable.kind = Kind::boolean;
    variable.bits = 1;
    variable.is_signed = false;
  } else if (!is_one_of(base, "int long short byte char integer")) {
    throw Error("{}: unknown representation type {}", lines.place(), quote(type));
  }
}

void apply_declared_type(Variable& variable, std::string_view type) {
  const std::string base = unescape_name(trim(type.substr(0, type.find_first_of("[#"))));
  // A string is passed as a pointer, so the function may change what it holds.
  variable.by_value = variable.by_value && !variable.is_sequence();
  if (variable.kind == Kind::integer && base == "char") {
    variable.kind = Kind::character;
  } else if (variable.kind == Kind::integer && (base == "boolean" || base == "bool")) {
    variable.kind = Kind::boolean;
  } else if (variable.kind == Kind::integer && (base.find("unsigned long") != std::string::npos ||
                                                is_one_of(base, "size_t uint64_t"))) {
    variable.is_signed = false;
  }
}

/// "3", or "3[4]" with the group of the indices. A negative number is comparable with any.
void set_groups(Variable& variable, std::string_view text, const LineReader& lines) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), variable.group);
  if (error != std::errc()) {
    throw Error("{}: the comparability {} is not a number", lines.place(), quote(text));
  }
  if (end != text.end()) {
    std::from_chars(end + 1, text.end(), variable.size_group);
  }
  variable.group = std::max(variable.group, any_group);
  variable.size_group = std::max(variable.size_group, any_group);
}

/// Kvasir puts two dots before a function that has no class or file.
std::string owner_of(std::string_view name) {
  name = name.substr(0, name.find(tag_separator));
  return unescape_name(name.starts_with("..") ? name.substr(2) : name);
}

/// The fields of `this`, or of what stands for it, are also a sample of the method's class.
void add_view_of_this(Point& point, const DaikonPoint& declared) {
  const std::string_view function = function_name(point.owner);
  const size_t dot = function.rfind('.');
  if (dot == std::string_view::npos && declared.type.empty()) {
    return;
  }
  const bool is_cplusplus = std::ranges::any_of(point.variables, [](const Variable& each) {
    return each.path.below(self_prefix()).has_value();
  });
  const std::string_view holder = !declared.holder.empty() ? std::string_view(declared.holder)
                                  : is_cplusplus           ? "this->"
                                                           : "this.";
  const bool is_pointer = holder.ends_with("->");
  const Variable object = named(holder.substr(0, holder.size() - (is_pointer ? 2 : 1))).variable;
  const ObjectUse use{
      .type = declared.type.empty() ? std::string(function.substr(0, dot)) : declared.type,
      .address = object.path,
      .prefix = object.path.then(is_pointer ? Path::Move::arrow : Path::Move::field),
      .origin = object.origin};
  if (std::optional<ObjectView> view = view_object(point, use)) {
    point.objects.push_back(std::move(*view));
  }
}

/// For a variable's record `parent POINT RELATION NAME`, where `q->size` has the name `this->size`.
void note_parent(std::string_view record, DaikonPoint& point) {
  const auto [parent, rest] = split_word(record);
  const std::string_view name = split_word(rest).second;
  const std::string& own = point.variables.back().written;
  for (const std::string_view self : {"this->", "this."}) {
    if (owner_of(parent) == point.type && point.holder.empty() && name.starts_with(self) &&
        own.size() > name.size() - self_root.size() &&
        own.ends_with(name.substr(self_root.size()))) {
      point.holder = own.substr(0, own.size() - (name.size() - self.size()));
    }
  }
}

void add_entry(Point& exit, const DaikonPoint& exit_declaration, const Point& entry) {
  std::vector<Variable> before = entry.variables;
  // Groups are numbered for each point by itself.
  for (Variable& variable : before) {
    const auto same =
        std::ranges::find(exit_declaration.variables, variable.path,
                          [](const DaikonVariable& each) { return each.variable.path; });
    const bool found = same != exit_declaration.variables.end();
    variable.group = found ? same->variable.group : any_group;
    variable.size_group = found ? same->variable.size_group : any_group;
  }
  add_entry_variables(exit, before);
}

} // namespace

std::string unescape_name(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool escaped =
        name[i] == '\\' && i + 1 < name.size() && (name[i + 1] == '_' || name[i + 1] == '\\');
    result += escaped && name[++i] == '_' ? ' ' : name[i];
  }
  return result;
}

bool DaikonDeclarations::read(std::string_view line, LineReader& lines) {
  const auto [word, rest] = split_word(trim(line));
  if (word == "DECLARE" || word == "ppt") {
    const size_t known = points_.size();
    const size_t held = lines.held();
    word == "ppt" ? read_format_2(rest, lines) : read_format_1(lines);
    lines.release(points_.size() == known ? lines.held() - held : 0);
  } else if (word == "VarComparability" || word == "var-comparability") {
    has_comparability_ =
        (word == "VarComparability" ? trim(lines.next().value_or("")) : rest) != "none";
  } else if (word == "ListImplementors") {
    while (!trim(lines.next().value_or("")).empty()) {
    }
  } else if (word == "decl-version" && rest != "2.0") {
    throw Error("{}: the declarations have format {}, and tacit reads 1 and 2.0", lines.place(),
                quote(rest));
  } else {
    return word.empty() || is_comment(word) || word == "decl-version" || word == "input-language";
  }
  return true;
}

DaikonPoint& DaikonDeclarations::declare(std::string_view name, LineReader& lines) {
  lines.hold(sizeof(DaikonPoint) + sizeof(Point) + text_copies * name.size());
  const auto [entry, is_new] = points_.try_emplace(unescape_name(name));
  const std::string& key = entry->first;
  const size_t tag = key.find(":::EXIT");
  if (is_new && tag != std::string::npos) {
    exits_[key.substr(0, tag)].push_back({key.substr(tag + tag_separator.size())});
  }
  // Traces that were joined declare their points again.
  repeated_ = {};
  return is_new ? entry->second : repeated_;
}

void DaikonDeclarations::read_format_1(LineReader& lines) {
  const auto next = [&](std::string_view what) {
    const std::string_view line = trim(lines.next().value_or(""));
    if (line.empty()) {
      throw Error("{}: the declaration ends where {} should be", lines.place(), what);
    }
    return line;
  };
  DaikonPoint& point = declare(next("the point's name"), lines);
  for (std::string_view name; !(name = trim(lines.next().value_or(""))).empty();) {
    DaikonVariable& declared = add_variable(point, name, lines);
    const std::string type(next("a declared type"));
    const auto [representation, rest] = split_word(next("a representation type"));
    set_representation(declared.variable, representation, lines);
    apply_declared_type(declared.variable, type);
    // Most front ends of this format do not say which variables are parameters.
    declared.variable.by_value =
        declared.variable.by_value && type.find("isParam=false") == std::string::npos;
    if (rest.starts_with('=')) {
      lines.hold(rest.size());
      declared.constant = trim(rest.substr(1));
    }
    if (const std::string_view groups = next("a comparability"); has_comparability_) {
      set_groups(declared.variable, groups, lines);
    }
  }
}

void DaikonDeclarations::read_format_2(std::string_view name, LineReader& lines) {
  DaikonPoint& point = declare(name, lines);
  std::vector<std::string> types;
  std::vector<bool> are_parameters;
  size_t represented = 0;
  for (std::string_view line; !(line = trim(lines.next().value_or(""))).empty();) {
    const auto [word, rest] = split_word(line);
    lines.hold(rest.size());
    if (word == "variable") {
      add_variable(point, rest, lines);
      types.emplace_back();
      are_parameters.push_back(false);
    } else if (!is_comment(word) &&
               !is_one_of(
                   word,
                   "ppt-type parent flags lang-flags var-kind enclosing-var reference-type array "
                   "function-args dec-type rep-type comparability constant min-value "
                   "max-value min-length max-length valid-values")) {
      throw Error("{}: unknown word {} in a declaration", lines.place(), quote(word));
    } else if (point.variables.empty()) {
      const std::string_view parent = split_word(split_word(rest).second).first;
      if (word == "parent" && rest.starts_with("parent") && parent.ends_with(":::OBJECT")) {
        point.type = owner_of(parent);
      }
    } else if (word == "parent") {
      note_parent(rest, point);
    } else if (word == "flags") {
      are_parameters.back() = is_one_of("is_param", rest);
    } else if (word == "rep-type") {
      set_representation(point.variables.back().variable, rest, lines);
      ++represented;
    } else if (word == "dec-type") {
      types.back() = rest;
    } else if (word == "comparability" && has_comparability_) {
      set_groups(point.variables.back().variable, rest, lines);
    } else if (word == "constant") {
      point.variables.back().constant = rest;
    } else if (word == "enclosing-var") {
      point.variables.back().variable.parent = named(rest).variable.path;
    }
  }
  if (represented != types.size()) {
    throw Error("{}: a variable of the declaration that ends here has no rep-type", lines.place());
  }
  for (size_t i = 0; i < types.size(); ++i) {
    Variable& variable = point.variables[i].variable;
    apply_declared_type(variable, types[i]);
    variable.by_value = variable.by_value && are_parameters[i];
  }
}

const DaikonPoint* DaikonDeclarations::resolve(const std::string& name) {
  const auto found = points_.find(name);
  if (found == points_.end() || found->second.point != nullptr) {
    return found == points_.end() ? nullptr : &found->second;
  }
  DaikonPoint& declared = found->second;
  const size_t separator = name.find(tag_separator);
  const std::string function = name.substr(0, separator);
  const std::string tag =
      separator == std::string::npos ? "" : name.substr(separator + tag_separator.size());
  Point point{.kind = tag == "ENTER"                                         ? PointKind::entry
                      : tag.starts_with("EXIT")                              ? PointKind::exit
                      : tag.starts_with("THROW") || tag.starts_with("EXCEP") ? PointKind::thrown
                      : tag == "OBJECT" || tag == "CLASS"                    ? PointKind::object
                                                                             : PointKind::table,
              .owner = owner_of(name)};
  point.owner +=
      point.kind == PointKind::table && !tag.empty() && tag != "POINT" ? ":::" + tag : "";
  if (point.kind == PointKind::exit || point.kind == PointKind::thrown) {
    declared.entry = resolve(function + ":::ENTER");
  }
  for (const DaikonVariable& each : declared.variables) {
    const bool is_copy = each.variable.by_value && declared.entry != nullptr &&
                         declared.entry->point->find(each.variable.path);
    declared.columns.push_back(is_copy ? std::nullopt : std::optional(point.variables.size()));
    if (!is_copy) {
      Variable& variable = point.variables.emplace_back(each.variable);
      variable.by_value = variable.by_value && point.kind == PointKind::entry;
      if (point.kind == PointKind::object) {
        variable.path = variable.path.below(java_self_prefix()).value_or(variable.path);
      }
    }
  }
  if (declared.entry != nullptr) {
    add_entry(point, declared, *declared.entry->point);
  }
  if (point.kind == PointKind::exit) {
    point.sites = exits_[function];
    declared.site = static_cast<size_t>(std::ranges::find(point.sites, tag, &ReturnSite::text) -
                                        point.sites.begin());
    point.variables.push_back(site_variable());
  }
  if (is_entry_or_exit(point.kind)) {
    add_view_of_this(point, declared);
    add_view_of_globals(point);
  }
  declared.point = share(std::move(point));
  return &declared;
}

const DaikonPoint* DaikonDeclarations::find(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  return resolve(unescape_name(name));
}

} // namespace tacit::trace
