// A unit never outlasts the build that it is in, so its encoding has no version.
#include "trace/api/unit.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"

#include <tuple>

namespace tacit::trace {
namespace {

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

auto fields_of(Is<ApiValue> auto& v) {
  return std::tie(v.kind, v.passing, v.name, v.type, v.bytes, v.count, v.length, v.is_signed,
                  v.is_const, v.is_text, v.is_real, v.constants, v.literals, v.is_pinned);
}

auto fields_of(Is<ApiOperation> auto& v) {
  return std::tie(v.id, v.form, v.name, v.callee, v.header, v.parameters, v.result, v.required,
                  v.offset, v.has_mutable_twin, v.is_named, v.is_instance, v.is_variadic,
                  v.obstacle);
}

auto fields_of(Is<ApiType> auto& v) {
  return std::tie(v.header, v.is_trivial, v.bases, v.enumerators, v.parameters, v.signature,
                  v.overrides);
}

auto fields_of(Is<ApiType::Override> auto& v) {
  return std::tie(v.name, v.qualifiers, v.callback);
}

auto fields_of(Is<ApiHeader> auto& v) {
  return std::tie(v.spelling, v.folder, v.includer, v.switches, v.earlier_includes, v.opaque_types);
}

auto fields_of(Is<ApiDefinition> auto& v) {
  return std::tie(v.name, v.file, v.line, v.code, v.first_block, v.id, v.null_tests);
}

auto fields_of(Is<BuildCommand> auto& v) {
  return std::tie(v.folder, v.words);
}

auto fields_of(Is<ApiUnit> auto& v) {
  return std::tie(v.definitions, v.command, v.is_cxx, v.headers, v.operations, v.types, v.constants,
                  v.variadic_calls);
}

auto fields_of(auto& pair)
  requires requires { pair.second; }
{
  return std::tie(pair.first, pair.second);
}

template <typename T>
void put(base::ByteWriter& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.varint(static_cast<uint64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.sized(value);
  } else if constexpr (std::ranges::range<T>) {
    out.each(value, [&](const auto& item) { put(out, item); });
  } else {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, fields_of(value));
  }
}

template <typename T>
void get(base::ByteReader& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.varint());
  } else if constexpr (std::same_as<T, std::string>) {
    value = in.sized();
  } else if constexpr (requires { typename T::mapped_type; }) {
    in.each([&] { get(in, value[std::string(in.sized())]); });
  } else if constexpr (std::ranges::range<T>) {
    in.each([&] {
      typename T::value_type item;
      get(in, item);
      value.insert(value.end(), std::move(item));
    });
  } else {
    std::apply([&](auto&... field) { (get(in, field), ...); }, fields_of(value));
  }
}

template <typename T>
std::string encode(const T& value) {
  base::ByteWriter out;
  put(out, value);
  return out.bytes;
}

template <typename T>
T decode(std::string_view bytes) {
  base::ByteReader in(bytes);
  T value;
  get(in, value);
  return value;
}

} // namespace

std::string encode_unit(const ApiUnit& unit) {
  return encode(unit);
}

ApiUnit decode_unit(std::string_view bytes) {
  return decode<ApiUnit>(bytes);
}

std::string encode_command(const BuildCommand& command) {
  return encode(command);
}

BuildCommand decode_command(std::string_view bytes) {
  return decode<BuildCommand>(bytes);
}

} // namespace tacit::trace
