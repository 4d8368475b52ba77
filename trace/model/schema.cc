// A schema is JSON. Each structure lists its fields once, in `describe`, for both directions.
// A field that has its default value is left out.
#include "trace/model/schema.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "trace/model/point.h"

#include <boost/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <type_traits>

namespace tacit::trace {

using namespace base;

namespace {

namespace json = boost::json;

template <typename Visit>
void describe(const Enumerator* /*tag*/, Visit visit) {
  visit("name", &Enumerator::name);
  visit("value", &Enumerator::value);
}

template <typename Visit>
void describe(const Variable* /*tag*/, Visit visit) {
  visit("name", &Variable::path);
  visit("kind", &Variable::kind);
  visit("shape", &Variable::shape);
  visit("origin", &Variable::origin);
  visit("width", &Variable::width);
  visit("bits", &Variable::bits);
  visit("signed", &Variable::is_signed);
  visit("original", &Variable::original);
  visit("by_value", &Variable::by_value);
  visit("const", &Variable::read_only);
  visit("hidden", &Variable::hidden);
  visit("spare", &Variable::is_spare);
  visit("omitted", &Variable::is_omitted);
  visit("private", &Variable::is_private);
  visit("walked", &Variable::is_walked);
  visit("touches", &Variable::touches);
  visit("group", &Variable::group);
  visit("size_group", &Variable::size_group);
  visit("own_group", &Variable::own_group);
  visit("size", &Variable::fixed_size);
  visit("length", &Variable::length);
  visit("parent", &Variable::parent);
  visit("enumerators", &Variable::enumerators);
  visit("constants", &Variable::constants);
}

template <typename Visit>
void describe(const ReturnSite* /*tag*/, Visit visit) {
  visit("text", &ReturnSite::text);
  visit("line", &ReturnSite::line);
}

template <typename Visit>
void describe(const Probe* /*tag*/, Visit visit) {
  visit("kind", &Probe::kind);
  visit("label", &Probe::label);
  visit("line", &Probe::line);
  visit("variables", &Probe::variables);
}

template <typename Visit>
void describe(const ObjectUse* /*tag*/, Visit visit) {
  visit("type", &ObjectUse::type);
  visit("address", &ObjectUse::address);
  visit("prefix", &ObjectUse::prefix);
  visit("origin", &ObjectUse::origin);
  visit("on_entry", &ObjectUse::on_entry);
  visit("on_exit", &ObjectUse::on_exit);
  visit("alias", &ObjectUse::alias);
  visit("handle", &ObjectUse::is_handle);
  visit("bits", &ObjectUse::bits);
}

template <typename Visit>
void describe(const Footprint* /*tag*/, Visit visit) {
  visit("known", &Footprint::is_known);
  visit("all_writes", &Footprint::has_all_writes);
  visit("writes", &Footprint::writes);
  visit("results", &Footprint::results);
  visit("statements", &Footprint::statements);
  visit("guesses", &Footprint::guesses);
  visit("preconditions", &Footprint::preconditions);
  visit("postconditions", &Footprint::postconditions);
  visit("assertions", &Footprint::assertions);
  visit("needs", &Footprint::needs);
  visit("assumptions", &Footprint::assumptions);
  visit("hints", &Footprint::hints);
  visit("trivial", &Footprint::is_trivial);
  visit("leaf", &Footprint::is_leaf);
}

template <typename Visit>
void describe(const FunctionSchema* /*tag*/, Visit visit) {
  visit("signature", &FunctionSchema::signature);
  visit("file", &FunctionSchema::file);
  visit("file_local", &FunctionSchema::file_local);
  visit("probes", &FunctionSchema::probes);
  visit("sites", &FunctionSchema::sites);
  visit("conditions", &FunctionSchema::conditions);
  visit("subscripts", &FunctionSchema::subscripts);
  visit("constants", &FunctionSchema::constants);
  visit("objects", &FunctionSchema::objects);
  visit("handles", &FunctionSchema::handles);
  visit("footprint", &FunctionSchema::footprint);
}

template <typename Visit>
void describe(const ObjectView* /*tag*/, Visit visit) {
  visit("type", &ObjectView::type);
  visit("columns", &ObjectView::columns);
  visit("prefix", &ObjectView::prefix);
  visit("always_due", &ObjectView::always_due);
}

template <typename Visit>
void describe(const Point* /*tag*/, Visit visit) {
  visit("kind", &Point::kind);
  visit("owner", &Point::owner);
  visit("label", &Point::label);
  visit("file", &Point::file);
  visit("file_local", &Point::file_local);
  visit("line", &Point::line);
  visit("variables", &Point::variables);
  visit("sites", &Point::sites);
  visit("conditions", &Point::conditions);
  visit("subscripts", &Point::subscripts);
  visit("constants", &Point::constants);
  visit("objects", &Point::objects);
  visit("footprint", &Point::footprint);
  visit("alias", &Point::alias);
}

template <typename T>
concept List = requires(T list) { list.emplace_back(); };

template <typename T>
json::value encode(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return json::value(value);
  } else if constexpr (std::is_same_v<T, Path>) {
    return encode(value.text());
  } else if constexpr (std::is_same_v<T, PointPtr>) {
    return encode(*value);
  } else if constexpr (List<T>) {
    json::array array;
    for (const auto& element : value) {
      array.push_back(encode(element));
    }
    return array;
  } else {
    json::object object;
    const T defaults{};
    describe(&value, [&](const char* key, auto field) {
      if (value.*field != defaults.*field) {
        object[key] = encode(value.*field);
      }
    });
    return object;
  }
}

template <typename T>
void decode(const json::value& from, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(from.to_number<uint8_t>());
  } else if constexpr (std::is_same_v<T, bool>) {
    value = from.as_bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = from.to_number<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = std::string_view(from.as_string());
  } else if constexpr (std::is_same_v<T, Path>) {
    value = Path::parse(from.as_string());
  } else if constexpr (std::is_same_v<T, PointPtr>) {
    Point point;
    decode(from, point);
    value = share(std::move(point));
  } else if constexpr (List<T>) {
    if constexpr (std::is_same_v<typename T::value_type, Variable>) {
      variables_limit.require(from.as_array().size());
    }
    for (const json::value& element : from.as_array()) {
      decode(element, value.emplace_back());
    }
  } else {
    describe(&value, [&](const char* key, auto field) {
      if (const json::value* found = from.as_object().if_contains(key)) {
        decode(*found, value.*field);
      }
    });
  }
}

/// Appends bytes that are equal just for equal values, far sooner than `encode` would.
template <typename T>
void spell(const T& value, std::string& out) {
  if constexpr (std::is_enum_v<T> || std::is_arithmetic_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    spell(static_cast<uint32_t>(value.size()), out);
    out += value;
  } else if constexpr (std::is_same_v<T, Path>) {
    spell(value.text(), out);
  } else if constexpr (List<T>) {
    spell(static_cast<uint32_t>(value.size()), out);
    std::ranges::for_each(value, [&](const auto& element) { spell(element, out); });
  } else {
    describe(&value, [&](const char* /*key*/, auto field) { spell(value.*field, out); });
  }
}

bool is_valid(const Variable& variable) {
  const unsigned width = variable.width;
  const bool known_width = width == 1 || width == 2 || width == 4 || width == 8 ||
                           (width == 0 && variable.is_sequence());
  return known_width && !variable.path.empty() && variable.bits >= 1 && variable.bits <= 64 &&
         is_known(variable.kind) && is_known(variable.shape) && is_known(variable.origin);
}

bool is_valid(const Point& point) {
  const auto fits = [&](const ObjectView& view) {
    return view.type == nullptr ||
           (is_valid(*view.type) && view.columns.size() == view.type->variables.size() &&
            std::ranges::all_of(view.columns,
                                [&](size_t each) { return each < point.variables.size(); }));
  };
  return is_known(point.kind) &&
         (!spans_calls(point.kind) || point.variables == variables_across_calls(point.kind)) &&
         std::ranges::all_of(point.objects, fits) && (point.sites.empty() || point.site_column()) &&
         std::ranges::all_of(point.variables, [](const Variable& each) { return is_valid(each); });
}

template <typename T>
T parse(std::string_view text) {
  T value;
  try {
    json::parse_options options;
    options.allow_invalid_utf8 = true;
    decode(json::parse(text, {}, options), value);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw Error("a function's description is not valid");
  }
  return value;
}

constexpr std::array first_probes{PointKind::entry, PointKind::exit, PointKind::thrown};

bool is_valid(const Probe& probe, size_t index, bool is_of_type) {
  const bool in_place =
      is_of_type ||
      (index < first_probes.size() ? probe.kind == first_probes[index] : is_inner(probe.kind));
  return in_place &&
         std::ranges::all_of(probe.variables, [](const Variable& each) { return is_valid(each); });
}

} // namespace

Slots slots_of(const FunctionSchema& schema) {
  Slots slots;
  std::map<std::pair<std::string_view, uint8_t>, uint16_t> known;
  for (const Probe& probe : schema.probes) {
    std::vector<uint16_t>& numbers = slots.of_variables.emplace_back();
    for (const Variable& variable : probe.variables) {
      if (!variable.is_omitted) {
        numbers.push_back(
            known.try_emplace({variable.path.text(), variable.width}, known.size()).first->second);
      }
    }
  }
  slots.count = known.size();
  return slots;
}

std::string encode_schema(const FunctionSchema& schema) {
  return json::serialize(encode(schema));
}

uint64_t identity_of(const Point& point) {
  std::string out;
  const auto spell_all = [&](const auto&... values) { (spell(values, out), ...); };
  spell_all(point.kind, point.owner, point.label, point.conditions, point.subscripts,
            point.constants, point.footprint, point.sites.size(),
            is_in_function(point.kind) || point.file_local ? point.file : std::string());
  for (const ReturnSite& site : point.sites) {
    spell(site.text, out);
  }
  for (const Variable& variable : point.variables) {
    if (!is_shared(point.kind)) {
      spell(variable, out);
      continue;
    }
    Variable field = variable;
    field.group = field.size_group = any_group;
    field.is_private = false;
    field.constants.clear();
    spell(field, out);
  }
  return hash_text(out);
}

std::string encode_point(const Point& point) {
  return json::serialize(encode(point));
}

PointPtr decode_point(std::string_view text) {
  auto point = parse<PointPtr>(text);
  if (!is_valid(*point)) {
    throw Error("the description of {} is not valid", point->owner);
  }
  return point;
}

FunctionSchema decode_schema(std::string_view text) {
  auto schema = parse<FunctionSchema>(text);
  const bool is_of_type = schema.probes.size() == 1 && schema.probes[0].kind == PointKind::object;
  bool valid = is_of_type || schema.probes.size() >= first_probes.size();
  for (size_t i = 0; i < schema.probes.size(); ++i) {
    valid = valid && is_valid(schema.probes[i], i, is_of_type);
  }
  if (!valid) {
    throw Error("the description of {} is not valid", schema.signature);
  }
  return schema;
}

} // namespace tacit::trace
