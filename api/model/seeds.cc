// An object is identified by its address. A view can be copied without a call, so it is identified
// by its bytes. An object that no call produced is a variable of the test, whose fields the test
// has set.
#include "api/model/seeds.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace tacit::api {
namespace {

uint64_t word_at(std::string_view bytes, size_t offset, size_t size) {
  uint64_t word = 0;
  if (offset + size <= bytes.size() && size <= sizeof word) {
    std::memcpy(&word, bytes.data() + offset, size);
  }
  return word;
}

class ObjectTracer {
public:
  ObjectTracer(const Interface& interface, const IsSecret& is_secret)
      : interface_(interface), is_secret_(is_secret) {
    for (uint32_t i = 0; i < interface.operations.size(); ++i) {
      const Operation& operation = interface.operations[i];
      operations_.emplace(operation.id, i);
      if (operation.variadic_id != 0) {
        shapes_[operation.variadic_id].push_back(i);
      }
      if (operation.parameters.empty() && operation.form >= Form::constructor) {
        declarations_.emplace(operation.result.type, i);
      } else if (operation.form == Form::setter) {
        setters_[operation.parameters[0].type].push_back(i);
      }
    }
  }

  void add(const LoggedCall& logged) {
    const auto [index, example] = find_operation(logged);
    if (index == no_operation) {
      return;
    }
    const Operation& operation = interface_.operations[index];
    forget_if_reinitialized(index, logged);
    Call call{index};
    for (size_t i = 0; i < operation.parameters.size(); ++i) {
      const std::optional<Argument> argument =
          i + 1 < logged.values.size() ? argument_of(operation.parameters[i], logged.values[i])
                                       : unlogged_argument(operation.parameters[i], example);
      if (!argument) {
        return;
      }
      call.arguments.push_back(*argument);
    }
    sequence.push_back(std::move(call));
    if (const Value* product = product_of(operation); product != nullptr && logged.has_returned) {
      const bool is_result = product == &operation.result;
      const size_t place = is_result ? logged.values.size() - 1
                                     : static_cast<size_t>(product - operation.parameters.data());
      if (is_result || place + 1 < logged.values.size()) {
        const LoggedValue& value = logged.values[place];
        remember(*product, is_result ? value.word : word_at(value.bytes, 0, sizeof(void*)),
                 value.bytes);
      }
    }
  }

  Sequence sequence;

private:
  static constexpr uint32_t no_operation = UINT32_MAX;

  /// For a variadic function, this also finds the example in the tests' source that has the same
  /// format.
  [[nodiscard]] std::pair<uint32_t, size_t> find_operation(const LoggedCall& logged) const {
    if (const auto known = operations_.find(logged.function); known != operations_.end()) {
      const size_t count = interface_.operations[known->second].parameters.size();
      return {logged.values.size() == count + 1 ? known->second : no_operation, 0};
    }
    const auto shapes = shapes_.find(logged.function);
    for (const uint32_t shape :
         shapes == shapes_.end() ? std::span<const uint32_t>() : shapes->second) {
      const Operation& operation = interface_.operations[shape];
      if (logged.values.size() != operation.required + 1) {
        break;
      }
      const Value& format = operation.parameters[operation.required - 1];
      const LoggedValue& given = logged.values[operation.required - 1];
      const Argument wanted = format.is_number() ? Argument{number_from_memory(given.word, format)}
                                                 : Argument{.bytes = given.bytes};
      for (size_t i = 0; i < format.literals.size(); ++i) {
        if (!format.is_pinned || literal_at(format, i) == wanted) {
          return {shape, i};
        }
      }
    }
    return {no_operation, 0};
  }

  /// An argument beyond the declared ones. An object is assumed to be the latest of its type.
  [[nodiscard]] std::optional<Argument> unlogged_argument(const Value& parameter,
                                                          size_t example) const {
    if (parameter.kind != Kind::object || !is_input(parameter)) {
      return literal_at(parameter, example);
    }
    const auto latest = latest_.find(parameter.type);
    return latest != latest_.end() && interface_.fits(operation_of(latest->second), parameter)
               ? std::optional(Argument{.object = latest->second})
               : std::nullopt;
  }

  [[nodiscard]] CallIndex last_call() const { return static_cast<CallIndex>(sequence.size() - 1); }

  [[nodiscard]] const Operation& operation_of(CallIndex call) const {
    return interface_.operations[sequence[call].operation];
  }

  /// A struct on the stack counts as a new one if its first call comes again after a call that may
  /// have destroyed it.
  void forget_if_reinitialized(uint32_t operation, const LoggedCall& logged) {
    const std::vector<Value>& parameters = interface_.operations[operation].parameters;
    if (parameters.empty() || parameters[0].kind != Kind::object) {
      return;
    }
    const uint64_t address = logged.values[0].word;
    Life& life = lives_.try_emplace(address, operation).first->second;
    if (const auto known = by_address_.find(address);
        life.may_be_over && life.first == operation && known != by_address_.end() &&
        operation_of(known->second).form == Form::declaration) {
      by_address_.erase(known);
    }
    life.may_be_over = operation != life.first && parameters.size() == 1 && !parameters[0].is_const;
  }

  void remember(const Value& product, uint64_t address, const std::string& bytes) {
    if (interface_.gives_view(operation_of(last_call()))) {
      by_bytes_[product.type + bytes] = last_call();
    } else if (address != 0) {
      by_address_[address] = last_call();
    }
    latest_[product.type] = last_call();
  }

  std::optional<Argument> argument_of(const Value& parameter, const LoggedValue& logged) {
    if (parameter.is_number()) {
      const bool is_value = parameter.passing == Passing::value;
      return Argument{number_from_memory(
          is_value ? logged.word : word_at(logged.bytes, 0, parameter.bytes), parameter)};
    }
    if (logged.word == 0 && may_be_null(parameter)) {
      return Argument{.is_null = true};
    }
    if (parameter.kind == Kind::object && is_input(parameter)) {
      const CallIndex object = find_object(parameter, logged);
      return object == no_call ? std::nullopt : std::optional(Argument{.object = object});
    }
    if (const auto known = by_address_.find(logged.word);
        known != by_address_.end() && !(parameter.is_text && parameter.is_const) &&
        interface_.fits(operation_of(known->second), parameter)) {
      return Argument{.object = known->second};
    }
    if (parameter.kind == Kind::token) {
      return Argument{
          tokens_.try_emplace(logged.word, std::ssize(tokens_) % item_count).first->second};
    }
    const bool is_shown = is_input(parameter) && !is_secret_(logged.bytes);
    return Argument{.bytes = is_shown ? logged.bytes : ""};
  }

  CallIndex find_object(const Value& parameter, const LoggedValue& logged) {
    const auto fitting = [&](const auto& places, const auto& key) {
      const auto found = places.find(key);
      return found != places.end() && interface_.fits(operation_of(found->second), parameter)
                 ? found->second
                 : no_call;
    };
    // All empty views are alike, and would tie the tests of a suite into one.
    const bool is_blank = logged.bytes.find_first_not_of('\0') == std::string::npos;
    CallIndex object = is_blank ? no_call : fitting(by_bytes_, parameter.type + logged.bytes);
    object = object != no_call ? object : fitting(by_address_, logged.word);
    if (object == no_call && !is_blank) {
      const CallIndex latest = fitting(latest_, parameter.type);
      object =
          latest != no_call && operation_of(latest).form != Form::declaration ? latest : no_call;
    }
    if (const auto declared = declarations_.find(parameter.type);
        object == no_call && declared != declarations_.end()) {
      sequence.push_back({declared->second});
      remember(parameter, logged.word, logged.bytes);
      object = last_call();
      fields_.erase(object);
    }
    if (object != no_call && operation_of(object).form == Form::declaration) {
      set_fields(object, parameter.type, logged.bytes);
    }
    return object;
  }

  void set_fields(CallIndex object, const std::string& type, const std::string& bytes) {
    for (const uint32_t setter : setters_[type]) {
      const Operation& operation = interface_.operations[setter];
      const Value& field = operation.parameters[1];
      const uint64_t word =
          word_at(bytes, operation.offset, field.is_number() ? field.bytes : sizeof(void*));
      if (std::exchange(fields_[object][setter], word) != word && field.kind != Kind::object) {
        const Argument value{.number = field.is_number() ? number_from_memory(word, field) : 0,
                             .is_null = word == 0 && may_be_null(field)};
        sequence.push_back({setter, {{.object = object}, value}});
      }
    }
  }

  struct Life {
    uint32_t first; ///< operation
    bool may_be_over = false;
  };

  const Interface& interface_;
  std::unordered_map<uint64_t, Life> lives_;
  const IsSecret& is_secret_;
  std::unordered_map<uint64_t, uint32_t> operations_;
  std::unordered_map<uint64_t, std::vector<uint32_t>> shapes_; ///< of variadic functions
  std::map<std::string, uint32_t> declarations_;
  std::map<std::string, std::vector<uint32_t>> setters_;
  std::unordered_map<uint64_t, CallIndex> by_address_;
  std::unordered_map<std::string, CallIndex> by_bytes_;
  std::unordered_map<std::string, CallIndex> latest_;
  std::unordered_map<uint64_t, int64_t> tokens_;
  std::map<CallIndex, std::map<uint32_t, uint64_t>> fields_;
};

std::vector<std::vector<CallIndex>> groups_of(const Sequence& process) {
  std::vector<CallIndex> leaders(process.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](CallIndex call) {
    while (leaders[call] != call) {
      call = leaders[call] = leaders[leaders[call]];
    }
    return call;
  };
  for (CallIndex i = 0; i < process.size(); ++i) {
    for (const Argument& each : process[i].arguments) {
      if (each.object != no_call) {
        leaders[leader_of(i)] = leader_of(each.object);
      }
    }
  }
  std::vector<std::vector<CallIndex>> groups(process.size());
  for (CallIndex i = 0; i < process.size(); ++i) {
    groups[leader_of(i)].push_back(i);
  }
  return groups;
}

} // namespace

Sequence sequence_of(const CallLog& log, const Interface& interface, const IsSecret& is_secret) {
  ObjectTracer tracer(interface, is_secret);
  for (const LoggedCall& call : log) {
    tracer.add(call);
  }
  normalize(tracer.sequence, interface);
  return std::move(tracer.sequence);
}

std::vector<Sequence> prefixes_of(std::span<const Sequence> processes) {
  constexpr size_t longest = 500;
  std::vector<Sequence> beginnings;
  for (const Sequence& process : processes) {
    for (const std::vector<CallIndex>& group : groups_of(process)) {
      if (group.size() > 1) {
        append_calls(beginnings.emplace_back(), process,
                     std::span(group).first(std::min(group.size(), longest)));
      }
    }
  }
  return beginnings;
}

std::vector<Sequence> cut_into_seeds(std::span<const Sequence> processes) {
  constexpr size_t window = 24;
  constexpr size_t set_up = 6; // each part of a long test starts with its first few calls
  constexpr size_t most_windows = 40;
  constexpr size_t longest = 4 * window;
  std::vector<Sequence> seeds;
  std::unordered_set<uint64_t> known;
  for (const Sequence& process : processes) {
    for (const std::vector<CallIndex>& group : groups_of(process)) {
      const size_t step = std::max(window, group.size() / most_windows);
      for (size_t first = 0; first < group.size(); first += step) {
        const auto part = std::span(group).subspan(first, std::min(window, group.size() - first));
        std::vector<CallIndex> wanted(part.begin(), part.end());
        wanted.insert(wanted.end(), group.begin(),
                      group.begin() + std::min<ptrdiff_t>(first, set_up));
        Sequence seed;
        append_calls(seed, process, wanted);
        if (seed.size() <= longest && known.insert(hash_of(seed)).second) {
          seeds.push_back(std::move(seed));
        }
      }
    }
  }
  return seeds;
}

} // namespace tacit::api
