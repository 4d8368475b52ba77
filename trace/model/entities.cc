#include "trace/model/entities.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"

namespace tacit::trace {

using namespace base;

namespace {

void write_entity(ByteWriter& out, const Entity& entity) {
  out.fixed(entity.id);
  out.fixed(entity.kind);
  out.fixed(entity.role);
  out.varint(entity.is_excluded ? 1 : 0);
  out.sized(entity.name);
  out.sized(entity.file);
  out.fixed(entity.line);
  out.varint(entity.implicit_value ? 1 : 0);
  out.fixed(entity.implicit_value.value_or(0));
  out.each(entity.parameters, [&](const std::string& name) { out.sized(name); });
  out.each(entity.forms, [&](uint64_t form) { out.fixed(form); });
  out.each(entity.codes, [&](uint64_t code) { out.fixed(code); });
  out.each(entity.callees, [&](uint64_t names) { out.fixed(names); });
  out.each(entity.uses, [&](abi::Name name) { out.fixed(name); });
}

Entity read_entity(ByteReader& in) {
  Entity entity{.id = in.fixed<abi::Name>(),
                .kind = in.fixed<Entity::Kind>(),
                .role = in.fixed<abi::Role>(),
                .is_excluded = in.varint() != 0,
                .name = std::string(in.sized()),
                .file = std::string(in.sized()),
                .line = in.fixed<int>()};
  const bool has_value = in.varint() != 0;
  if (const auto value = in.fixed<int64_t>(); has_value) {
    entity.implicit_value = value;
  }
  in.each([&] { entity.parameters.emplace_back(in.sized()); });
  in.each([&] { entity.forms.push_back(in.fixed<uint64_t>()); });
  in.each([&] { entity.codes.insert(in.fixed<uint64_t>()); });
  in.each([&] { entity.callees.insert(in.fixed<uint64_t>()); });
  in.each([&] { entity.uses.insert(in.fixed<abi::Name>()); });
  return entity;
}

} // namespace

std::string encode_entities(const Entities& entities) {
  ByteWriter out;
  out.each(entities.entities, [&](const auto& each) { write_entity(out, each.second); });
  out.each(entities.names, [&](const std::string& name) { out.sized(name); });
  out.varint(entities.excludes_variables ? 1 : 0);
  out.each(entities.named, [&](abi::Name name) { out.fixed(name); });
  out.each(entities.files, [&](const auto& each) {
    out.sized(each.first);
    out.fixed(each.second);
  });
  out.each(entities.line_numbers, [&](const auto& each) {
    out.sized(each.first);
    out.each(each.second, [&](int line) { out.fixed(line); });
  });
  return std::move(out.bytes);
}

void decode_entities(std::string_view bytes, Entities& entities) {
  ByteReader in(bytes);
  in.each([&] {
    Entity entity = read_entity(in);
    Entity& known = entities.entities.try_emplace(entity.id, entity).first->second;
    if (known.forms.empty()) { // a file that does not use a function does not describe it
      known.forms = entity.forms;
    }
    known.codes.merge(entity.codes);
    known.callees.merge(entity.callees);
    known.uses.merge(entity.uses);
  });
  in.each([&] { entities.names.emplace(in.sized()); });
  entities.excludes_variables = in.varint() != 0 || entities.excludes_variables;
  in.each([&] { entities.named.insert(in.fixed<abi::Name>()); });
  in.each([&] {
    const std::string file(in.sized());
    const auto role = in.fixed<abi::Role>();
    // A test may include a source of the library.
    abi::Role& known = entities.files.try_emplace(file, role).first->second;
    known = std::min(known, role);
  });
  in.each([&] {
    std::set<int>& lines = entities.line_numbers[std::string(in.sized())];
    in.each([&] { lines.insert(in.fixed<int>()); });
  });
}

} // namespace tacit::trace
