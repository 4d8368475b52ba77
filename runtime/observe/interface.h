// The library's interface: what outside code can see of it, going by all the files that the process
// has loaded.
//
// A record's fields are public if a test includes its header. But a record that many public
// functions take is a *handle*, and only those of its fields that outside code names are public.
// The rest of a handle is compared only through its observers.
#pragma once

#include "abi/observed_code.h"

#include <span>

namespace tacit::runtime {

/// A public function without side effects that takes an object and perhaps an index. One that takes
/// nothing shows the library's global state, and has no type.
struct Observer {
  abi::Name type;
  const abi::ObservedFunction* function;
  const abi::ObservedModule* module;
};

struct ForkedObserver {
  abi::Name type;
  const abi::ForkedObserver* observer;
  const abi::ObservedModule* module;
};

struct PublicVariable {
  const abi::PublicVariable* variable;
  const abi::ObservedModule* module;
  const void* address;
};

void add_to_interface(const abi::ObservedModule& module);
void remove_from_interface(const abi::ObservedModule& module);
/// Call this before any function below. It logs the view of the interface if that has changed, or
/// if `must_log`.
void update_interface(uint32_t thread, bool must_log);

bool is_public(const abi::ObservedType& record, const abi::Member& field);
/// Whether a test or a program names it.
bool is_named(abi::Name name);
/// Whether the other version lacks it, so that neither version walks it.
bool is_ignored(abi::Name name);
/// Whether it has state beside its public fields.
bool is_handle(const abi::ObservedType& record);
bool writes_nothing(const abi::ObservedFunction& function);
struct ThrownType {
  const abi::ObservedModule* module;
  const abi::Member* member;
};
/// Null unless the library throws that type.
const ThrownType* find_thrown_type(abi::Name name);
/// In the order of their names.
std::span<const Observer> observers_of(const abi::ObservedType& record);
std::span<const Observer> observers_of_library();
std::span<const ForkedObserver> forked_observers_of(const abi::ObservedType& record);
std::span<const PublicVariable> public_variables();
std::span<const abi::UnionCase> cases_of_union(abi::Name field);

inline std::span<const abi::Member> members_of(const abi::ObservedModule& module,
                                               const abi::ObservedType& type) {
  return {&module.members[type.first_member], type.member_count};
}

/// The function's parameters, and then its result.
inline std::span<const abi::Member> members_of(const abi::ObservedModule& module,
                                               const abi::ObservedFunction& function) {
  return {&module.members[function.first_member], function.parameter_count + 1};
}

/// The record that a type is or points to, or null.
const abi::ObservedType* record_in(const abi::ObservedModule& module, uint32_t type);

} // namespace tacit::runtime
