// Greedy shrinking. Each step proposes a simpler sequence, and keeps it if it is still wanted.
// Calls are dropped in chunks that halve in size, as in delta debugging, and then each remaining
// loop and argument is simplified. The steps repeat until a whole pass changes nothing.
#include "api/search/shrinking.h"

#include "api/search/substitutes.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <chrono>

namespace tacit::api {
namespace {

using Clock = std::chrono::steady_clock;

class Shrinker {
public:
  Shrinker(Sequence sequence, const Library& library,
           const std::function<bool(const Sequence&)>& is_wanted, double seconds)
      : best_(std::move(sequence)), library_(library), is_wanted_(is_wanted),
        end_(Clock::now() +
             std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds))) {}

  Sequence run() {
    for (uint64_t before = 0; std::exchange(before, hash_of(best_)) != hash_of(best_);) {
      drop_calls();
      for (size_t call = best_.size(); call-- > 0;) {
        shorten_loop(call);
        use_defaults(call);
        attempt([&](Sequence& each) { each[call].failing_allocation = 0; });
        for (size_t i = 0; i < best_[call].arguments.size(); ++i) {
          simplify(call, i);
        }
      }
      bypass_calls();
      make_objects_directly();
    }
    return std::move(best_);
  }

  Sequence run_on_calls() {
    drop_calls();
    return std::move(best_);
  }

private:
  /// Keeps the change if the result is still wanted.
  bool attempt(const std::function<void(Sequence&)>& change) {
    if (Clock::now() > end_) {
      return false;
    }
    Sequence changed = best_;
    change(changed);
    normalize(changed, library_.interface);
    assert(is_well_formed(changed, library_.interface) && "a step of shrinking broke the sequence");
    if (changed == best_ || !library_.usage.initializes_structs_first(changed) ||
        !is_wanted_(changed)) {
      return false;
    }
    best_ = std::move(changed);
    return true;
  }

  static void erase(Sequence& sequence, size_t first, size_t count) {
    std::vector<bool> is_doomed(sequence.size());
    std::fill_n(is_doomed.begin() + static_cast<ptrdiff_t>(first),
                std::min(count, sequence.size() - first), true);
    erase_calls(sequence, is_doomed);
  }

  void drop_calls() {
    for (size_t count = std::bit_floor(best_.size()); count > 0; count /= 2) {
      for (size_t end = best_.size(); end > 0;
           end = std::min(end - std::min(end, count), best_.size())) {
        attempt(
            [&](Sequence& each) { erase(each, end - std::min(end, count), std::min(end, count)); });
      }
    }
  }

  /// Gives the users of a call's product an earlier object instead.
  void bypass_calls() {
    for (auto call = static_cast<CallIndex>(best_.size()); call-- > 1;) {
      for (CallIndex earlier = 0; earlier < call && call < best_.size(); ++earlier) {
        Sequence changed = best_;
        bool fits = true;
        for (Call& user : changed) {
          for (size_t i = 0; i < user.arguments.size(); ++i) {
            if (user.arguments[i].object == call) {
              user.arguments[i] = {.object = earlier};
              fits = fits && library_.interface.fits(library_.operation_of(best_[earlier]),
                                                     library_.operation_of(user).parameters[i]);
            }
          }
        }
        if (fits && changed != best_ &&
            attempt([&](Sequence& each) { erase(each = changed, call, 1); })) {
          break;
        }
      }
    }
  }

  /// Tries to create an object directly from literals, instead of taking it from another object.
  void make_objects_directly() {
    const std::vector<Operation>& operations = library_.interface.operations;
    for (size_t call = best_.size(); call-- > 1;) {
      const Value* product =
          call < best_.size() ? product_of(library_.operation_of(best_[call])) : nullptr;
      if (product == nullptr || product->kind != Kind::object || best_[call].arguments.empty() ||
          best_[call].arguments[0].object == no_call) {
        continue;
      }
      for (uint32_t i = 0; i < operations.size(); ++i) {
        if (makes_from_literals(operations[i], *product) && attempt([&](Sequence& each) {
              each[call] = with_literals_of(each[call], i, library_);
            })) {
          break;
        }
      }
    }
  }

  void shorten_loop(size_t call) {
    const auto set_iterations = [&](uint32_t iterations) {
      return attempt([&](Sequence& each) {
        const uint32_t was = each[call].iterations;
        for (Call& member : each) {
          member.iterations = member.iterations == was ? iterations : member.iterations;
        }
      });
    };
    if (best_[call].iterations == 0 || set_iterations(0) ||
        attempt([&](Sequence& each) { each[call].iterations = 0; })) {
      return;
    }
    for (uint32_t step = std::bit_floor(best_[call].iterations); step > 0; step /= 2) {
      if (best_[call].iterations > step + 1) {
        set_iterations(best_[call].iterations - step);
      }
    }
  }

  void use_defaults(size_t call) {
    const std::vector<Operation>& operations = library_.interface.operations;
    const Operation& whole = library_.operation_of(best_[call]);
    const auto shorter = std::ranges::find_if(operations, [&](const Operation& each) {
      return each.id == whole.id && each.parameters.size() < whole.parameters.size() &&
             each.obstacle.empty();
    });
    if (shorter != operations.end() &&
        (product_of(*shorter) == nullptr) == (product_of(whole) == nullptr)) {
      attempt([&](Sequence& each) {
        each[call].operation = static_cast<uint32_t>(shorter - operations.begin());
        each[call].arguments.resize(shorter->parameters.size());
      });
    }
  }

  void shorten_bytes(size_t call, size_t index, const Value& parameter) {
    const size_t element = std::max(parameter.kind == Kind::string ? 1U : parameter.bytes, 1U);
    const auto size = [&] { return best_[call].arguments[index].bytes.size(); };
    const auto cut = [&](size_t begin, size_t count) {
      return attempt(
          [&](Sequence& each) { each[call].arguments[index].bytes.erase(begin, count); });
    };
    if (const auto run = find_repetition(best_[call].arguments[index].bytes); run && element == 1) {
      for (size_t count = run->count, step = std::bit_floor(count); step > 0; step /= 2) {
        count -= step <= count && cut(run->begin, step * run->unit) ? step : 0;
      }
    }
    // Within a repetition that is needed, all cuts are equivalent, so only a few are tried.
    constexpr size_t most_pieces = 64;
    for (size_t count = std::bit_floor(size()); count >= element && count * most_pieces >= size();
         count /= 2) {
      for (size_t begin = 0; begin < size();) {
        begin += cut(begin, count) ? 0 : count;
      }
    }
  }

  void simplify_number(size_t call, size_t index, const Value& parameter) {
    const ParameterUsage& usage = library_.usage.of(best_[call].operation).parameters[index];
    const auto number = [&] { return best_[call].arguments[index].number; };
    const auto set = [&](int64_t value) {
      return number() == value ||
             attempt([&](Sequence& each) { each[call].arguments[index].number = value; });
    };
    const auto is_like_tests = [&](const Argument& each) { return each.number == number(); };
    if (usage.takes_flags) {
      for (const auto& [name, bits] : usage.constants) {
        set(number() & ~bits);
      }
    } else if (std::ranges::count(library_.operation_of(best_[call]).parameters, index,
                                  &Value::length) > 0) {
      set(-1); // which stands for the length of its whole array
    } else if (std::ranges::none_of(usage.literals, is_like_tests) &&
               (usage.literals.empty() || !set(usage.literals[0].number)) &&
               parameter.kind != Kind::enumeration && !set(0)) {
      set(parameter.is_real ? std::bit_cast<int64_t>(1.0) : 1);
    }
  }

  void simplify(size_t call, size_t index) {
    const Value& parameter = library_.operation_of(best_[call]).parameters[index];
    const Argument argument = best_[call].arguments[index];
    if (parameter.is_pinned) {
      return;
    }
    if (parameter.is_number()) {
      simplify_number(call, index, parameter);
    } else if (!argument.bytes.empty()) {
      attempt([&](Sequence& each) { each[call].arguments[index].is_unterminated = false; });
      shorten_bytes(call, index, parameter);
    } else if (parameter.kind == Kind::callback || argument.is_null) {
      attempt([&](Sequence& each) {
        const bool needs_null =
            parameter.kind == Kind::object ||
            (parameter.kind == Kind::callback && argument.is_null) ||
            library_.usage.of(each[call].operation).parameters[index].takes_null;
        each[call].arguments[index] = {.is_null = argument.is_null && needs_null};
      });
    }
  }

  Sequence best_;
  const Library& library_;
  const std::function<bool(const Sequence&)>& is_wanted_;
  Clock::time_point end_;
};

} // namespace

Sequence shrink(Sequence sequence, const Library& library,
                const std::function<bool(const Sequence&)>& is_wanted, double seconds) {
  return Shrinker(std::move(sequence), library, is_wanted, seconds).run();
}

Sequence drop_calls(Sequence sequence, const Library& library,
                    const std::function<bool(const Sequence&)>& is_wanted, double seconds) {
  return Shrinker(std::move(sequence), library, is_wanted, seconds).run_on_calls();
}

bool amplify(Sequence& sequence, const Library& library) {
  constexpr uint32_t most_iterations = 1U << 20U;
  const Sequence before = sequence;
  for (Call& call : sequence) {
    call.iterations *= call.iterations < most_iterations ? 2 : 1;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      std::string& bytes = call.arguments[i].bytes;
      std::string grown;
      std::string_view rest = bytes;
      for (std::optional<Repetition> run; (run = find_repetition(rest));) {
        const size_t end = run->begin + run->unit * run->count;
        grown.append(rest.substr(0, end)).append(rest.substr(run->begin, end - run->begin));
        rest.remove_prefix(end);
      }
      const int32_t length = library.operation_of(call).parameters[i].length;
      if (!grown.empty() && grown.size() + rest.size() <= max_array_bytes) {
        bytes = grown.append(rest);
        call.arguments[length < 0 ? i : length].number = length < 0 ? 0 : -1;
      }
    }
  }
  normalize(sequence, library.interface);
  return sequence != before;
}

} // namespace tacit::api
