// A number takes a name only from the variable beside it, and only where that cannot mislead: every
// description of the point knows the name, no other name has that value there, and the name means
// nothing else anywhere in the program.
#include "inference/select/source_names.h"

#include "base/among.h"
#include "spec/expr/parser.h"

#include <algorithm>
#include <ranges>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

using Constants = std::vector<Enumerator>;

bool is_a_character(const Enumerator& constant) {
  return constant.name.starts_with('\'');
}

bool reads_as_a_name(const std::string& name) {
  const Expr read = try_parse(name);
  return read != nullptr && read->op == Op::variable && read->path.is(name) && name != "in" &&
         name != "index";
}

std::vector<const Point*> descriptions_in(std::span<const Variant* const> variants) {
  std::vector<const Point*> all;
  for (const Variant* variant : variants) {
    std::ranges::transform(variant->points, std::back_inserter(all), &PointPtr::get);
  }
  return all;
}

std::map<std::string, int64_t> unambiguous_constants(const Evidence& evidence) {
  std::map<std::string, int64_t> values;
  std::set<std::string> taken;
  std::map<std::string, std::set<int64_t>> enumerators;
  for (const auto& [place, variants] : evidence.places()) {
    for (const Point* point : descriptions_in(variants)) {
      for (const Variable& variable : point->variables) {
        taken.insert(global_of(variable.path));
        taken.insert(variable.path.below(self_prefix()).value_or(Path()).root());
        for (const auto& [name, value] : variable.enumerators) {
          enumerators[name].insert(value);
        }
        for (const auto& [name, value] : variable.constants) {
          if (values.try_emplace(name, value).first->second != value) {
            taken.insert(name);
          }
        }
      }
    }
  }
  std::erase_if(values, [&](const auto& each) {
    const auto& [name, value] = each;
    // A field of a smaller type may hold an enum's values.
    const auto namesakes = enumerators.find(name);
    return taken.contains(name) || !reads_as_a_name(name) ||
           (namesakes != enumerators.end() && namesakes->second != std::set{value});
  });
  return values;
}

bool is_a_set_of_flags(const Expr& value, const Point& point) {
  const auto is_a_flag = [](const Enumerator& each) {
    return !is_a_character(each) && std::has_single_bit(static_cast<uint64_t>(each.value));
  };
  return value->op == Op::variable && (point.variables[value->column].touches & as_bits) != 0 &&
         std::ranges::count_if(point.variables[value->column].constants, is_a_flag) > 1;
}

bool takes_flags_for_a_number(const Node& node, const Point& point) {
  const auto is_a_number = [](const Expr& each) {
    return each->op == Op::integer && each->integer != 0;
  };
  const bool compares_bits = is_among(node.op, {Op::equal, Op::not_equal}) &&
                             std::ranges::none_of(node.operands, is_a_number);
  return !is_bitwise(node.op) && !compares_bits && node.op != Op::unchanged &&
         node.op != Op::modifies && std::ranges::any_of(node.operands, [&](const Expr& each) {
           return is_a_set_of_flags(each, point);
         });
}

class Namer {
public:
  Namer(const Point& point, std::vector<const Point*> descriptions,
        const std::map<std::string, int64_t>& usable)
      : point_(point), descriptions_(std::move(descriptions)), usable_(usable) {}

  [[nodiscard]] Expr named(const Expr& expr) const {
    if (expr->operands.empty() ||
        is_among(expr->op, {Op::element, Op::slice, Op::at, Op::calls, Op::modifies})) {
      return expr;
    }
    Node node = *expr;
    for (Expr& operand : node.operands) {
      operand = named(operand);
    }
    if (node.op == Op::member && node.operands[1]->op == Op::set) {
      std::vector<Expr> members = node.operands[1]->operands;
      for (Expr& member : members) {
        member = name_for(member, constants_beside(node.operands[0]));
      }
      node.operands[1] = make(Op::set, members);
    } else if (node.operands.size() == 2 && !is_connective(node.op)) {
      name_operand(node, node.operands[0]->op == Op::integer ? 0 : 1);
    }
    return make(std::move(node));
  }

private:
  /// The named constants of the variable or element that a value is, or is some bits of.
  [[nodiscard]] Constants constants_beside(const Expr& value) const {
    if (value->op == Op::element || is_bitwise(value->op)) {
      return constants_beside(value->operands[0]);
    }
    if (value->op != Op::variable || value->type != Type::integer) {
      return {};
    }
    const Variable& variable = point_.variables[value->column];
    Constants constants = variable.constants;
    std::erase_if(constants, [&](const Enumerator& constant) {
      const auto lacks_it = [&](const Point* each) {
        const std::optional<size_t> column = each->find(variable.path, variable.original);
        return column && std::ranges::count(each->variables[*column].constants, constant) == 0;
      };
      return (!is_a_character(constant) && !usable_.contains(constant.name)) ||
             std::ranges::any_of(descriptions_, lacks_it);
    });
    return constants;
  }

  static Expr find(Wide value, const Constants& constants) {
    const auto has_it = [&](const Enumerator& each) { return each.value == value; };
    return std::ranges::count_if(constants, has_it) == 1
               ? integer(value, std::ranges::find_if(constants, has_it)->name)
               : nullptr;
  }

  /// A `char` may hold numbers, so its literal gives way to a name.
  static bool is_unnamed(const Expr& number) {
    return number->op == Op::integer &&
           (number->spelling.empty() || number->spelling.starts_with('\''));
  }

  static Expr name_for(const Expr& number, const Constants& constants) {
    const Expr name = is_unnamed(number) ? find(number->integer, constants) : nullptr;
    return name != nullptr ? name : number;
  }

  /// `A`, or `A | B` for a few single bits.
  static Expr mask_for(Wide value, const Constants& constants) {
    constexpr int most_flags = 4;
    const auto bits = static_cast<uint64_t>(value);
    if (Expr whole = find(value, constants);
        whole != nullptr || value != bits || std::popcount(bits) > most_flags) {
      return whole;
    }
    Expr mask;
    for (uint64_t rest = bits; rest != 0; rest &= rest - 1) {
      const Expr flag = find(rest & -rest, constants);
      if (flag == nullptr) {
        return nullptr;
      }
      mask = mask == nullptr ? flag : make(Op::bit_or, {mask, flag});
    }
    return mask;
  }

  void name_operand(Node& node, size_t side) const {
    Expr& number = node.operands[side];
    const Expr& other = node.operands[1 - side];
    if (!is_unnamed(number)) {
      return;
    }
    const Constants constants = constants_beside(other);
    const bool is_equality = node.op == Op::equal || node.op == Op::not_equal;
    if (is_bitwise(node.op) || is_bitwise(other->op) ||
        (is_equality && is_a_set_of_flags(other, point_))) {
      const bool is_inverse = number->integer < 0;
      const Expr mask = number->integer == 0
                            ? nullptr
                            : mask_for(is_inverse ? ~number->integer : number->integer, constants);
      number = mask == nullptr ? number : is_inverse ? make(Op::bit_not, {mask}) : mask;
    } else if (is_equality || number->integer < -1 || number->integer > 1) {
      // In a bound or a sum, 0 and 1 are only themselves.
      number = name_for(number, constants);
      name_strict_bound(node, side, constants);
    }
  }

  /// `x < LIMIT` for `x <= 63`.
  static void name_strict_bound(Node& node, size_t side, const Constants& constants) {
    Expr& number = node.operands[side];
    if (!number->spelling.empty() || !is_among(node.op, {Op::less_equal, Op::greater_equal})) {
      return;
    }
    const bool is_upper = (node.op == Op::less_equal) == (side == 1);
    if (const Expr limit = find(number->integer + (is_upper ? 1 : -1), constants)) {
      number = limit;
      node.op = node.op == Op::less_equal ? Op::less : Op::greater;
    }
  }

  const Point& point_;
  std::vector<const Point*> descriptions_;
  const std::map<std::string, int64_t>& usable_;
};

} // namespace

void remove_arithmetic_on_flags(Points& points) {
  for (auto& [place, point] : points) {
    std::erase_if(point.findings, [&described = *point.point](const Finding& each) {
      return !each.kind.is_in_code && each.kind.reason != Reason::assertion &&
             has_node(each.expr,
                      [&](const Node& node) { return takes_flags_for_a_number(node, described); });
    });
  }
}

std::map<std::string, int64_t> name_constants(Points& points, const Evidence& evidence) {
  std::map<std::string, int64_t> usable = unambiguous_constants(evidence);
  const auto places = evidence.places();
  for (auto& [place, point] : points) {
    std::vector<const Point*> descriptions;
    if (places.contains(place)) {
      descriptions = descriptions_in(places.at(place));
    } else { // of a whole template
      std::ranges::transform(point.descriptions, std::back_inserter(descriptions), &PointPtr::get);
    }
    const Namer namer(*point.point, std::move(descriptions), usable);
    for (std::vector<Finding>* findings : {&point.findings, &point.others}) {
      for (Finding& finding : *findings) {
        finding.expr = namer.named(finding.expr);
      }
    }
  }
  return usable;
}

std::map<std::string, std::string> typedefs_in(const Evidence& evidence) {
  std::map<std::string, std::set<std::string>> types_by_name;
  for (const auto& [place, variants] : evidence.places()) {
    for (const Point* point : place.kind == PointKind::object ? descriptions_in(variants)
                                                              : std::vector<const Point*>()) {
      types_by_name[point->owner].insert(point->owner);
      types_by_name[point->alias].insert(point->owner);
    }
  }
  std::map<std::string, std::string> typedefs;
  for (const auto& [name, types] : types_by_name) {
    if (types.size() == 1 && !types.contains(name) && reads_as_a_name(name) &&
        reads_as_a_name(*types.begin())) {
      typedefs.emplace(*types.begin(), name);
    }
  }
  return typedefs;
}

} // namespace tacit::inference
