#include "api/model/sequence.h"

#include "base/text.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

namespace tacit::api {
namespace {

void normalize_array(const Value& parameter, Argument& argument, Call& call) {
  const size_t element = std::max(parameter.bytes, 1U);
  std::string& bytes = argument.bytes;
  const bool needs_element = !parameter.is_text;
  const size_t count = parameter.count != 0
                           ? parameter.count
                           : std::max<size_t>(std::min(bytes.size(), max_array_bytes) / element,
                                              needs_element ? 1 : 0);
  bytes.resize(argument.is_null ? 0 : count * element);
  argument.is_unterminated = argument.is_unterminated && parameter.length >= 0;
  if (parameter.length >= 0) {
    int64_t& length = call.arguments[parameter.length].number;
    const auto most = static_cast<int64_t>(bytes.size() / element);
    length = length < 0 || length > most ? most : length;
    argument.is_unterminated =
        argument.is_unterminated && parameter.is_text && parameter.is_const && length > 0;
    bytes.resize(argument.is_unterminated ? length : bytes.size());
  } else if (parameter.is_text && parameter.count == 0) {
    bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  }
}

void pin(const Value& parameter, Argument& argument) {
  for (size_t i = 0; i < parameter.literals.size(); ++i) {
    if (argument == literal_at(parameter, i)) {
      return;
    }
  }
  argument = literal_at(parameter, 0);
}

} // namespace

Argument literal_at(const Value& parameter, size_t index) {
  if (parameter.literals.empty()) {
    return {.is_null = true};
  }
  const std::string& literal = parameter.literals[index];
  if (!parameter.is_number()) {
    return {.bytes = literal};
  }
  Argument argument;
  std::memcpy(&argument.number, literal.data(), std::min(literal.size(), sizeof argument.number));
  return argument;
}

bool is_well_formed(const Sequence& sequence, const Interface& interface) {
  for (size_t i = 0; i < sequence.size(); ++i) {
    const Call& call = sequence[i];
    const auto is_available = [&](const Argument& each) {
      return each.object == no_call ||
             (each.object < i &&
              product_of(interface.operations[sequence[each.object].operation]) != nullptr);
    };
    if (call.operation >= interface.operations.size() ||
        call.arguments.size() != interface.operations[call.operation].parameters.size() ||
        !std::ranges::all_of(call.arguments, is_available)) {
      return false;
    }
  }
  return true;
}

size_t loop_size(const Sequence& sequence, size_t first) {
  assert(first < sequence.size() && "there is no such call");
  size_t end = first + 1;
  while (sequence[first].iterations != 0 && end < sequence.size() &&
         sequence[end].iterations == sequence[first].iterations) {
    ++end;
  }
  return end - first;
}

std::vector<CallIndex> erase_calls(Sequence& sequence, std::vector<bool> is_doomed) {
  assert(is_doomed.size() >= sequence.size() && "each call needs a flag");
  std::vector<CallIndex> places(sequence.size(), no_call);
  CallIndex kept = 0;
  for (size_t i = 0; i < sequence.size(); ++i) {
    is_doomed[i] =
        is_doomed[i] || std::ranges::any_of(sequence[i].arguments, [&](const auto& each) {
          return each.object != no_call && is_doomed[each.object];
        });
    places[i] = is_doomed[i] ? no_call : kept++;
  }
  for (size_t i = 0; i < sequence.size(); ++i) {
    for (Argument& each : sequence[i].arguments) {
      each.object = each.object == no_call ? no_call : places[each.object];
      each.carried = each.carried >= places.size() ? no_call : places[each.carried];
    }
    if (places[i] < i) {
      sequence[places[i]] = std::move(sequence[i]);
    }
  }
  sequence.resize(kept);
  return places;
}

std::map<CallIndex, CallIndex> append_calls(Sequence& to, const Sequence& from,
                                            std::span<const CallIndex> wanted) {
  std::map<CallIndex, CallIndex> places;
  for (std::vector pending(wanted.begin(), wanted.end()); !pending.empty();) {
    const CallIndex next = pending.back();
    pending.pop_back();
    if (next != no_call && places.emplace(next, 0).second) {
      std::ranges::transform(from[next].arguments, std::back_inserter(pending), &Argument::object);
    }
  }
  for (auto next = static_cast<CallIndex>(to.size()); auto& [old, place] : places) {
    place = next++;
  }
  for (const auto& [old, place] : places) {
    for (Argument& each : to.emplace_back(from[old]).arguments) {
      each.object = each.object == no_call ? no_call : places.at(each.object);
      each.carried = places.contains(each.carried) ? places.at(each.carried) : no_call;
    }
  }
  return places;
}

void normalize(Sequence& sequence, const Interface& interface) {
  for (Call& call : sequence) {
    const Operation& operation = interface.operations[call.operation];
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Value& parameter = operation.parameters[i];
      Argument& argument = call.arguments[i];
      if (parameter.is_pinned) {
        pin(parameter, argument);
      } else if (parameter.is_number() && parameter.count != 0) {
        argument.number = parameter.count;
      } else if (parameter.is_number()) {
        argument.number =
            number_from_memory(number_in_memory(argument.number, parameter), parameter);
      } else if (parameter.kind == Kind::array && is_input(parameter) &&
                 argument.object == no_call) {
        normalize_array(parameter, argument, call);
      }
    }
    // A variable that a loop assigns must be cheap to declare before it.
    const Value* product = product_of(operation);
    if (product != nullptr && !is_held_by_pointer(*product) && !interface.gives_view(operation)) {
      call.iterations = 0;
    }
  }
  for (size_t first = 0; first < sequence.size(); first += loop_size(sequence, first)) {
    const size_t end = sequence[first].iterations == 0 ? first : first + loop_size(sequence, first);
    for (Call& call : std::span(sequence).subspan(first, loop_size(sequence, first))) {
      for (Argument& each : call.arguments) {
        const bool is_in_loop =
            each.object != no_call && each.carried >= first && each.carried < end;
        each.carried = is_in_loop ? each.carried : no_call;
      }
    }
  }
}

uint64_t hash_of(const Sequence& sequence) {
  uint64_t hash = 0;
  for (const Call& call : sequence) {
    hash = base::mix_hash(base::mix_hash(hash, call.operation),
                          call.iterations + call.failing_allocation);
    for (const Argument& each : call.arguments) {
      hash = base::hash_text(each.bytes, base::mix_hash(hash, each.number));
      hash = base::mix_hash(hash, uint64_t{each.object} << 1U | (each.is_null ? 1U : 0U));
    }
  }
  return hash;
}

size_t steps_in(const Sequence& sequence) {
  constexpr size_t bytes_per_step = 4;
  size_t steps = 0;
  for (const Call& call : sequence) {
    size_t bytes = 0;
    for (const Argument& each : call.arguments) {
      bytes += each.bytes.size();
    }
    steps += std::max<size_t>(call.iterations, 1) * (1 + bytes / bytes_per_step);
  }
  return steps;
}

bool is_output_array(const Value& parameter, const Argument& argument) {
  return parameter.kind == Kind::array && is_input(parameter) && !parameter.is_const &&
         !argument.is_null && argument.object == no_call;
}

int64_t number_from_memory(uint64_t word, const Value& value) {
  if (value.is_real && value.bytes == sizeof(float)) {
    return std::bit_cast<int64_t>(
        static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(word))));
  }
  const unsigned spare = value.kind == Kind::boolean ? 63 : 64 - 8 * value.bytes;
  return value.is_signed ? static_cast<int64_t>(word << spare) >> spare
                         : static_cast<int64_t>(word << spare >> spare);
}

uint64_t number_in_memory(int64_t number, const Value& value) {
  return value.is_real && value.bytes == sizeof(float)
             ? std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(number)))
             : static_cast<uint64_t>(number);
}

size_t capacity_of(const Value& parameter, const Argument& argument) {
  constexpr size_t room_to_grow = 256; // for a text that may be written, and has no length
  const size_t count = argument.bytes.size() / std::max(parameter.bytes, 1U);
  if (!parameter.is_text || parameter.count != 0 || argument.is_unterminated) {
    return count;
  }
  return count + (parameter.is_const || parameter.length >= 0 ? 1 : room_to_grow);
}

std::optional<Repetition> find_repetition(std::string_view text) {
  constexpr size_t longest_unit = 24;
  for (size_t begin = 0; begin + fewest_repeated_units <= text.size(); ++begin) {
    for (size_t unit = 1;
         unit <= longest_unit && begin + unit * fewest_repeated_units <= text.size(); ++unit) {
      const std::string_view rest = text.substr(begin);
      const auto same = std::ranges::mismatch(rest.substr(unit), rest).in2 - rest.begin();
      if (const size_t count = 1 + static_cast<size_t>(same) / unit;
          count >= fewest_repeated_units) {
        return Repetition{begin, unit, count};
      }
    }
  }
  return std::nullopt;
}

} // namespace tacit::api
