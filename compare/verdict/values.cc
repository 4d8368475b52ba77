#include "compare/verdict/values.h"

#include "base/text.h"

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <ranges>

namespace tacit::compare {

using namespace base;
using abi::Event;
using abi::ValueKind;

namespace {

ValueKind kind_of(const Event& value) {
  return static_cast<ValueKind>(value.number);
}

bool has_bytes(const Event& value) {
  return kind_of(value) >= ValueKind::text;
}

/// The pieces of a long one are joined.
struct Value {
  const Event* event;
  std::string bytes;

  bool operator==(const Value& other) const {
    return has_bytes(*event) ? bytes == other.bytes : event->second == other.event->second;
  }
};

/// With their positions, in the order of the walk.
std::vector<std::pair<uint64_t, Value>> values_of(std::span<const Event* const> events,
                                                  uint64_t key) {
  std::vector<std::pair<uint64_t, Value>> values;
  for (const Event* event : events) {
    if (event->name != key) {
      continue;
    }
    if (!has_bytes(*event) || event->second == 0) {
      values.push_back({event->first, {event}});
    }
    if (has_bytes(*event) && !values.empty()) {
      values.back().second.bytes.resize(event->second);
      values.back().second.bytes += text_of(*event);
    }
  }
  return values;
}

bool is_unset(const Event& value) {
  constexpr uint64_t painted = UINT64_MAX / UINT8_MAX * abi::paint;
  if (kind_of(value) == ValueKind::real) {
    return value.second == painted || std::bit_cast<double>(value.second) ==
                                          std::bit_cast<float>(static_cast<uint32_t>(painted));
  }
  // A single byte of 0xBE may be a real value, and not paint.
  return !has_bytes(value) && std::ranges::any_of(std::array{16U, 32U, 64U}, [&](unsigned bits) {
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    return value.second == (painted & mask) || value.second == (painted | ~mask);
  });
}

/// Recognises the values of one call that differ, but mean the same.
class BenignDifferences {
public:
  BenignDifferences(const Test& test, CallIndex index, uint64_t key, const Values& values,
                    const Edits& edits)
      : edits_(edits) {
    const Call& call = test.call(index);
    const CallIndex first = std::min(call.birth(), call.parent == no_call ? index : call.parent);
    for (const auto& [entity, within] : test.ran) {
      if (index < 0 || (within >= first && within < call.end)) {
        users_.insert(entity);
      }
    }
    if (const abi::Name member = abi::Facet{key}.member();
        edits.is_function(member) || edits.text_of(member).ends_with(')')) {
      // Of the functions that an observer runs, only the suspects are logged.
      std::ranges::copy(std::views::keys(edits.all()), std::inserter(users_, users_.end()));
    }
    if (call.has(Event::has_hidden_inputs) || call.inputs() != 0) {
      users_.insert(0);
    }
    for (const Event* value : values.at_exit) {
      result_ = value->name == abi::result_root && kind_of(*value) <= ValueKind::natural
                    ? static_cast<int64_t>(value->second)
                    : result_;
    }
  }

  [[nodiscard]] bool cover(const Value& old, const Value& now) const {
    const auto was = static_cast<int64_t>(old.event->second);
    const auto is = static_cast<int64_t>(now.event->second);
    if (old == now || is_unset(*old.event)) {
      return true;
    }
    switch (kind_of(*old.event)) {
    case ValueKind::integer:
    case ValueKind::natural:
      return edits_.is_moved_line(was, is) || std::ranges::any_of(users_, [&](abi::Name user) {
               return edits_.is_renumbered(was, is, user);
             });
    case ValueKind::name:
      return edits_.is_renamed_enumerator(old.event->second, now.event->second);
    case ValueKind::text:
      return edits_.has_only_moved_lines(old.bytes, now.bytes) ||
             is_with_scratch(old.bytes, now.bytes) || is_with_scratch(now.bytes, old.bytes);
    default:
      return false;
    }
  }

private:
  /// A result that is larger than the text may be the length of what follows its null.
  [[nodiscard]] bool is_with_scratch(std::string_view text, std::string_view longer) const {
    const auto is_visible = [](char each) { return each != '\0'; };
    return !text.empty() && std::ranges::all_of(text, is_visible) && longer.size() > text.size() &&
           longer.starts_with(text) && longer[text.size()] == '\0' &&
           result_ <= std::ssize(text) + 1;
  }

  const Edits& edits_;
  std::set<abi::Name> users_; ///< the functions that ran in its objects' history; 0 for the test
  int64_t result_ = 0;
};

std::string print_element(const Value& array, size_t index) {
  const size_t width = array.event->third >> 2U;
  uint64_t word = 0;
  if (index * width >= array.bytes.size()) {
    return "none";
  }
  array.bytes.copy(reinterpret_cast<char*>(&word), std::min(width, sizeof word), index * width);
  if ((array.event->third & 2U) != 0) {
    return fmt::format("{}", width == sizeof(float)
                                 ? std::bit_cast<float>(static_cast<uint32_t>(word))
                                 : std::bit_cast<double>(word));
  }
  const unsigned unused = 64 - 8 * static_cast<unsigned>(std::min(width, sizeof word));
  return (array.event->third & 1U) != 0
             ? std::to_string(static_cast<int64_t>(word << unused) >> unused)
             : std::to_string(word);
}

std::string print(const Value& value, const Edits& edits) {
  constexpr size_t shown = 44;
  const uint64_t word = value.event->second;
  if (is_unset(*value.event)) {
    return "unset";
  }
  if (value.event->name == abi::exception_root) {
    return boost::core::demangle(value.bytes.c_str());
  }
  if (value.event->name == abi::errno_root && strerrorname_np(static_cast<int>(word)) != nullptr) {
    return strerrorname_np(static_cast<int>(word));
  }
  switch (kind_of(*value.event)) {
  case ValueKind::integer:
    return std::to_string(static_cast<int64_t>(word));
  case ValueKind::real:
    return fmt::format("{}", std::bit_cast<double>(word));
  case ValueKind::name:
    return word == 0 ? "no answer" : edits.text_of(word);
  case ValueKind::pointer:
    return word == 0 ? "NULL" : word == 1 ? "an object" : "another object";
  case ValueKind::size:
    return count_of(word, "element");
  case ValueKind::text:
    return quote(value.bytes.substr(0, shown)) + (value.bytes.size() > shown ? "..." : "");
  case ValueKind::bytes:
    return "{" + print_element(value, 0) + ", ...}";
  default:
    return std::to_string(word);
  }
}

Change change_between(const std::string& name, const Value& old, const Value& now,
                      const Edits& edits) {
  const ValueKind kind = kind_of(*old.event);
  const bool is_binary = kind == ValueKind::text && has_bytes(*now.event) &&
                         valid_utf8(old.bytes) != old.bytes && valid_utf8(now.bytes) != now.bytes;
  if (kind == ValueKind::text && !is_binary && old.event->name != abi::exception_root) {
    return change_of_text(name, old.bytes, now.bytes);
  }
  if (is_binary || (kind == ValueKind::bytes && has_bytes(*now.event))) {
    // Zeros at the end are not logged.
    const auto whole = [&](std::string bytes) {
      return bytes.append(old.bytes.size() + now.bytes.size(), '\0');
    };
    const std::string was = whole(old.bytes);
    const auto same = std::ranges::mismatch(was, whole(now.bytes)).in1 - was.begin();
    const size_t index = static_cast<size_t>(same) / (old.event->third >> 2U);
    return {name.starts_with('*') ? fmt::format("{}[{}]", name.substr(1), index)
                                  : fmt::format("element {} of {}", index, name),
            print_element(now, index), print_element(old, index)};
  }
  const bool are_objects = kind == ValueKind::pointer && old.event->second != 0 &&
                           now.event->second != 0 && !is_unset(*now.event);
  return are_objects ? Change{name, "another object", "one object"}
                     : Change{name, print(now, edits), print(old, edits)};
}

std::string name_of_root(const Call& call, uint8_t root, const Edits& edits) {
  if (root >= abi::result_root) {
    return root == abi::result_root ? "return" : root == abi::errno_root ? "errno" : "exception";
  }
  const trace::Entity* function = edits.entity(call.entity());
  if (function == nullptr || root >= function->parameters.size()) {
    return "an argument";
  }
  const std::vector<std::string>& names = function->parameters;
  return !names[root].empty() ? names[root]
                              : fmt::format("argument {}", root + (names[0] == "this" ? 0 : 1));
}

} // namespace

std::string name_of_facet(const Call& call, uint64_t key, const Edits& edits) {
  const abi::Facet facet{key};
  if (facet.root() == abi::global_root) {
    return edits.text_of(facet.member()) + (edits.is_function(facet.member()) ? "()" : "");
  }
  const std::string root = name_of_root(call, facet.root(), edits);
  if (facet.member() == abi::Facet::pointee || facet.member() == abi::Facet::untyped) {
    return facet.root() == abi::exception_root ? "exception.what()" : "*" + root;
  }
  return facet.member() <= abi::Facet::identity
             ? root
             : fmt::format("{}{} within {}", edits.text_of(facet.member()),
                           edits.is_function(facet.member()) ? "()" : "", root);
}

std::optional<Change> change_of_facet(const Values& old, const Values& now, const Test& test,
                                      CallIndex index, uint64_t old_key, uint64_t key,
                                      const Edits& edits) {
  const Call& call = test.call(index);
  const BenignDifferences benign(test, index, key, now, edits);
  const auto side = call.has(Event::is_callback) ? &Values::at_entry : &Values::at_exit;
  const auto old_values = values_of(old.*side, old_key);
  const auto new_values = values_of(now.*side, key);
  std::multimap<uint64_t, const Value*> unmatched;
  for (const auto& [position, value] : new_values) {
    unmatched.emplace(position, &value);
  }
  const std::string name = name_of_facet(call, key, edits);
  const Value* lost = nullptr;
  bool is_benign = false;
  for (const auto& [position, value] : old_values) {
    const auto found = unmatched.lower_bound(position);
    if (found == unmatched.end() || found->first != position) {
      lost = lost != nullptr ? lost : &value;
    } else if (!benign.cover(value, *found->second)) {
      return change_between(name, value, *found->second, edits);
    } else {
      is_benign = is_benign || value != *found->second;
      unmatched.erase(found);
    }
  }
  if (lost != nullptr || !unmatched.empty()) {
    return Change{name, unmatched.empty() ? "none" : print(*unmatched.begin()->second, edits),
                  lost == nullptr ? "none" : print(*lost, edits)};
  }
  // The difference lies beyond what is logged of a long value.
  return is_benign ? std::nullopt : std::optional(Change{name, "another value", "one value"});
}

std::vector<std::pair<std::string, std::string>> inputs_of(const Values& values, const Call& call,
                                                           const Edits& edits) {
  constexpr size_t most = 6;
  std::vector<std::pair<std::string, std::string>> inputs;
  std::set<uint64_t> seen;
  for (const Event* event : values.at_entry) {
    const abi::Facet facet{event->name};
    const bool is_simple = kind_of(*event) != ValueKind::pointer || event->second == 0;
    const bool is_printable = is_simple && facet.member() <= abi::Facet::pointee &&
                              !is_unset(*event) && !(has_bytes(*event) && event->bytes == 0);
    if (is_printable && inputs.size() < most && seen.insert(facet.key).second) {
      inputs.emplace_back(has_bytes(*event) ? name_of_root(call, facet.root(), edits)
                                            : name_of_facet(call, facet.key, edits),
                          print({event, std::string(text_of(*event))}, edits));
    }
  }
  return inputs;
}

} // namespace tacit::compare
