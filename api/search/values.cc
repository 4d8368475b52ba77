#include "api/search/values.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tacit::api {
namespace {

constexpr uint32_t most_repetitions = 20'000;

} // namespace

const std::string& ValueMaker::word() {
  static const std::string blank = " ";
  const auto& words = !vocabulary_.edit_words.empty() && rng_.percent(30) ? vocabulary_.edit_words
                                                                          : vocabulary_.words;
  return words.empty() ? blank : rng_.pick(words);
}

int64_t ValueMaker::number_from_code() {
  const auto& numbers = !vocabulary_.edit_numbers.empty() && rng_.percent(30)
                            ? vocabulary_.edit_numbers
                            : vocabulary_.numbers;
  const int64_t number = numbers.empty() ? 0 : rng_.pick(numbers);
  return static_cast<int64_t>(static_cast<uint64_t>(number) + rng_.below(3) - 1);
}

uint32_t ValueMaker::repetitions() {
  constexpr uint32_t usual_limit = 100;
  const auto& constants = library_.interface.constants;
  for (int tries = rng_.percent(60) ? 20 : 0; tries > 0; --tries) {
    const int64_t limit =
        constants.empty() || rng_.percent(70)
            ? number_from_code()
            : std::next(constants.begin(), static_cast<ptrdiff_t>(rng_.below(constants.size())))
                  ->second;
    if (limit > usual_limit && limit < most_repetitions) {
      return static_cast<uint32_t>(limit + static_cast<int64_t>(rng_.below(3)));
    }
  }
  return static_cast<uint32_t>(2 +
                               rng_.small(rng_.percent(80) ? usual_limit : most_repetitions / 4));
}

int64_t ValueMaker::integer(const Value& parameter, const ParameterUsage& usage) {
  if (usage.takes_flags) {
    int64_t flags =
        usage.literals.empty() || rng_.percent(50) ? 0 : rng_.pick(usage.literals).number;
    for (size_t left = rng_.below(4); left > 0; --left) {
      flags ^= rng_.pick(usage.constants).second;
    }
    return flags;
  }
  if (!usage.constants.empty() && rng_.percent(90)) {
    return rng_.pick(usage.constants).second;
  }
  const uint64_t top_bit = uint64_t{1} << rng_.below(size_t{8} * parameter.bytes);
  const uint64_t sign_bit = uint64_t{1} << (8 * parameter.bytes - 1);
  const std::array<uint64_t, 12> choices{0,
                                         1,
                                         2,
                                         rng_.below(5),
                                         rng_.below(10),
                                         rng_.small(300),
                                         UINT64_MAX,
                                         static_cast<uint64_t>(number_from_code()),
                                         top_bit - rng_.below(2),
                                         sign_bit - rng_.below(2),
                                         0 - rng_.small(300),
                                         rng_.bits() & (top_bit - 1)};
  return static_cast<int64_t>(rng_.pick(choices));
}

int64_t ValueMaker::real() {
  using Limits = std::numeric_limits<double>;
  constexpr std::array special{0.0,
                               0.1,
                               0.5,
                               1e-7,
                               1e15,
                               1e21,
                               2147483647.0,
                               2147483648.0,
                               0x1p53,
                               0x1p63,
                               Limits::max(),
                               Limits::min(),
                               Limits::denorm_min(),
                               Limits::infinity(),
                               Limits::quiet_NaN()};
  const double size = rng_.percent(40)   ? rng_.pick(special)
                      : rng_.percent(70) ? static_cast<double>(rng_.small(1000)) /
                                               rng_.pick(std::array{1, 1, 3, 10})
                                         : std::bit_cast<double>(rng_.bits());
  return std::bit_cast<int64_t>(std::isnan(size)   ? Limits::quiet_NaN()
                                : rng_.percent(25) ? -size
                                                   : size);
}

int64_t ValueMaker::number(const Value& parameter, const ParameterUsage& usage) {
  const auto& enumerators = library_.interface.type_of(parameter).enumerators;
  return parameter.is_real      ? real()
         : !enumerators.empty() ? rng_.pick(enumerators).second
         : parameter.kind == Kind::boolean || parameter.type == "bool" || parameter.type == "_Bool"
             ? static_cast<int64_t>(rng_.below(2))
             : integer(parameter, usage);
}

std::string ValueMaker::elements(const Value& parameter) {
  const size_t count = parameter.count != 0                        ? parameter.count
                       : parameter.length >= 0 || rng_.percent(15) ? 1 + rng_.small(64)
                                                                   : 1;
  std::string bytes;
  for (size_t i = 0; i < count; ++i) {
    const bool is_blank = !parameter.is_const && count == 1 && rng_.percent(70);
    const uint64_t word = is_blank ? 0 : number_in_memory(number(parameter, {}), parameter);
    bytes.append(reinterpret_cast<const char*>(&word), parameter.bytes);
  }
  return bytes;
}

bool ValueMaker::is_length(uint32_t operation, size_t parameter) const {
  return std::ranges::count(library_.interface.operations[operation].parameters,
                            static_cast<int32_t>(parameter), &Value::length) > 0;
}

Argument ValueMaker::make(uint32_t operation, size_t parameter, const Sequence& sequence) {
  const Value& value = library_.interface.operations[operation].parameters[parameter];
  const ParameterUsage& usage = library_.usage.of(operation).parameters[parameter];
  if (value.is_pinned) {
    return literal_at(value, rng_.below(std::max<size_t>(value.literals.size(), 1)));
  }
  const bool is_unwritable =
      value.kind == Kind::callback && !can_write_callback(library_.interface.type_of(value));
  if (is_unwritable || (may_be_null(value) && rng_.percent(usage.takes_null           ? 15
                                                           : value.is_tested_for_null ? 3
                                                                                      : 0))) {
    return {.is_null = true};
  }
  if (is_length(operation, parameter)) { // a negative length stands for the whole array
    return {rng_.percent(85) ? -1 : static_cast<int64_t>(rng_.small(64))};
  }
  if (!usage.literals.empty() && rng_.percent(50)) {
    return rng_.pick(usage.literals);
  }
  if (value.is_number()) {
    return {number(value, usage)};
  }
  if (value.kind == Kind::token || value.kind == Kind::callback) {
    return {static_cast<int64_t>(value.kind == Kind::token ? rng_.below(item_count)
                                                           : rng_.percent(20))};
  }
  if (!is_input(value)) {
    return {};
  }
  if (value.kind == Kind::array && !value.is_text) {
    return {.bytes = elements(value)};
  }
  const bool is_buffer = value.kind == Kind::array && !value.is_const && value.length >= 0;
  return {.bytes =
              is_buffer && rng_.percent(60) ? std::string(rng_.small(1024), '\0') : text(sequence)};
}

void ValueMaker::change(Call& call, size_t parameter, const Sequence& sequence,
                        const Sequence& other) {
  const Value& value = library_.operation_of(call).parameters[parameter];
  const ParameterUsage& usage = library_.usage.of(call.operation).parameters[parameter];
  Argument argument = call.arguments[parameter];
  const bool is_text = (value.is_text && is_input(value)) || value.kind == Kind::string;
  const bool may_edit = !value.is_pinned;
  if (may_edit && is_text && !argument.is_null && argument.object == no_call && rng_.percent(80)) {
    for (size_t left = 1 + rng_.small(4); left > 0; --left) {
      const bool is_of_tests = !usage.literals.empty() && rng_.percent(40);
      change_text(argument.bytes, is_of_tests ? rng_.pick(usage.literals).bytes : text_in(other),
                  sequence);
    }
    argument.bytes.resize(std::min(argument.bytes.size(), max_array_bytes));
  } else if (may_edit && usage.takes_flags) {
    argument.number ^= rng_.pick(usage.constants).second;
  } else if (may_edit && value.kind == Kind::integer && rng_.percent(30)) {
    argument.number =
        static_cast<int64_t>(static_cast<uint64_t>(argument.number) + rng_.below(5) - 2);
  } else {
    argument = make(call.operation, parameter, sequence);
  }
  argument.is_unterminated = value.length >= 0 && rng_.percent(50);
  call.arguments[parameter] = std::move(argument);
  if (value.length >= 0 && rng_.percent(90)) {
    call.arguments[value.length].number = -1;
  }
}

} // namespace tacit::api
