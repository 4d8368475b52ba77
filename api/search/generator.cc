// The mutators of sequences. Each mutation picks one edit at random: it changes an argument, swaps
// a function for a similar one, inserts, erases or duplicates a call, makes a loop, or splices in
// calls of another sequence. The types of the interface decide which objects an argument may take,
// and the tests' usage decides how likely each choice is. A mutant is always well formed, but need
// not be valid use: validity.h decides that by running it.
#include "api/search/generator.h"

#include "api/model/standard.h"
#include "api/search/substitutes.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace tacit::api {
namespace {

constexpr int max_depth = 3;
constexpr size_t max_sequence_calls = 64;

bool takes_object(const Value& parameter) {
  return parameter.kind == Kind::object && is_input(parameter);
}

bool is_printer(const Operation& operation) {
  const Value& result = operation.result;
  const auto is_stream = [](const Value& each) {
    return each.type.starts_with("std::") || each.type == "FILE";
  };
  const std::span rest(operation.parameters.begin() + 1, operation.parameters.end());
  return std::ranges::none_of(
             rest, [&](const Value& each) { return takes_object(each) && !is_stream(each); }) &&
         (operation.parameters[0].is_const || result.is_text || result.kind == Kind::string);
}

} // namespace

Grammar::Grammar(const Library& library, std::span<const Sequence> seeds) {
  const std::vector<Operation>& operations = library.interface.operations;
  for (uint32_t i = 0; i < operations.size(); ++i) {
    // `free` is only for the cleanup, which knows what it may be given.
    if (operations[i].obstacle.empty() && !is_free(operations[i])) {
      callable.push_back(i);
    }
  }
  producers.resize(operations.size());
  users = observers = printers = std::vector<std::vector<uint32_t>>(operations.size());
  examples.resize(operations.size());
  for (const uint32_t i : callable) {
    const Operation& operation = operations[i];
    for (const Value& parameter : operation.parameters) {
      std::ranges::copy_if(
          callable, std::back_inserter(producers[i].emplace_back()),
          [&](uint32_t each) { return library.interface.fits(operations[each], parameter); });
    }
    if (operation.parameters.empty() || !takes_object(operation.parameters[0])) {
      continue;
    }
    const bool changes_view =
        !operation.parameters[0].is_const && operation.callee.starts_with("operator");
    const bool is_observer = operation.parameters.size() == 1 &&
                             operation.result.kind != Kind::nothing && !library.usage.disposes(i) &&
                             !changes_view &&
                             (operation.parameters[0].is_const || !library.interface.is_cxx);
    for (const uint32_t producer : producers[i][0]) {
      users[producer].push_back(i);
      if (operation.variadic_id == 0 &&
          (is_observer || (operation.parameters.size() > 1 && is_printer(operation)))) {
        (is_observer ? observers : printers)[producer].push_back(i);
      }
    }
  }
  for (const Sequence& seed : seeds) {
    for (CallIndex i = 0; i < seed.size(); ++i) {
      examples[seed[i].operation].emplace_back(&seed, i);
    }
  }
}

std::vector<bool> Generator::consumed_in(const Sequence& sequence) const {
  std::vector<bool> is_consumed(sequence.size());
  for (const Call& call : sequence) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      if (call.arguments[i].object != no_call && library_.usage.consumes(call.operation, i)) {
        is_consumed[call.arguments[i].object] = true;
      }
    }
  }
  return is_consumed;
}

/// The many shapes of a variadic function must not crowd out the other functions.
uint32_t Generator::pick_operation(std::span<const uint32_t> operations) {
  constexpr size_t chance_of_shape = 10;
  for (;;) {
    const uint32_t picked = rng_.pick(operations);
    if (library_.interface.operations[picked].variadic_id == 0 || rng_.percent(chance_of_shape)) {
      return picked;
    }
  }
}

/// Picks among the calls before `end`. It favours late ones, and those that the call does not take
/// yet.
CallIndex Generator::pick_object(const Sequence& sequence, size_t end, const Call& call,
                                 size_t parameter) {
  std::vector<CallIndex> fitting;
  const bool may_repeat = rng_.percent(15);
  for (CallIndex i = 0; i < end; ++i) {
    for (size_t k = 0; k < sequence[i].arguments.size(); ++k) {
      if (sequence[i].arguments[k].object != no_call &&
          library_.usage.consumes(sequence[i].operation, k)) {
        std::erase(fitting, sequence[i].arguments[k].object);
      }
    }
    if (grammar_.fits(sequence[i].operation, call.operation, parameter) &&
        (may_repeat || std::ranges::count(call.arguments, i, &Argument::object) == 0)) {
      fitting.push_back(i);
    }
  }
  return fitting.empty()    ? no_call
         : rng_.percent(40) ? fitting[fitting.size() - 1 - rng_.small(fitting.size())]
                            : rng_.pick(fitting);
}

CallIndex Generator::copy_example(Sequence& sequence, uint32_t producer) {
  const auto& [seed, first] = rng_.pick(grammar_.examples[producer]);
  std::vector<CallIndex> wanted{first};
  size_t left = 1 + rng_.small(8);
  for (CallIndex i = first + 1; i < seed->size() && left > 0; ++i) {
    const Call& call = (*seed)[i];
    const auto use = std::ranges::find(call.arguments, first, &Argument::object);
    if (use != call.arguments.end() &&
        !library_.usage.consumes(call.operation, use - call.arguments.begin())) {
      wanted.push_back(i);
      left -= library_.operation_of(call).form == Form::setter ? 0 : 1;
    }
  }
  return append_calls(sequence, *seed, wanted).at(first);
}

CallIndex Generator::make_object(Sequence& sequence, uint32_t operation, size_t parameter,
                                 int depth) {
  const std::vector<uint32_t>& producers = grammar_.producers[operation][parameter];
  for (int tries = producers.empty() ? 0 : 8; tries > 0; --tries) {
    const uint32_t producer = pick_operation(producers);
    const Operation& made = library_.interface.operations[producer];
    const bool is_declared = made.form == Form::declaration;
    if (!grammar_.examples[producer].empty() && rng_.percent(is_declared ? 90 : 50)) {
      return copy_example(sequence, producer);
    }
    if ((depth < max_depth || std::ranges::none_of(made.parameters, takes_object)) &&
        add_call(sequence, producer, no_call, depth + 1)) {
      const auto object = static_cast<CallIndex>(sequence.size() - 1);
      for (const uint32_t user :
           is_declared&& depth < max_depth ? grammar_.users[producer] : std::vector<uint32_t>()) {
        if (library_.interface.operations[user].form == Form::setter && rng_.percent(80)) {
          add_call(sequence, user, object, max_depth);
        }
      }
      return object;
    }
  }
  return no_call;
}

bool Generator::add_call(Sequence& sequence, uint32_t operation, CallIndex receiver, int depth) {
  const std::vector<Value>& parameters = library_.interface.operations[operation].parameters;
  const bool was_tested = library_.usage.of(operation).calls > 0;
  Call call{operation};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ParameterUsage& usage = library_.usage.of(operation).parameters[i];
    const bool wants_object =
        takes_object(parameters[i]) ||
        (parameters[i].kind == Kind::token ? usage.objects > 0 && usage.literals.empty()
                                           : rng_.percent(usage.objects > 0 ? 30 : 3));
    CallIndex object = i == 0 ? receiver : no_call;
    const bool is_null = object == no_call && takes_object(parameters[i]) &&
                         may_be_null(parameters[i]) &&
                         rng_.percent(usage.takes_null ? (usage.objects == 0 && was_tested ? 70 : 8)
                                      : parameters[i].is_tested_for_null ? 3
                                                                         : 0);
    if (object == no_call && wants_object && !is_null) {
      // If the call may take ownership of the object, prefer to make a new one.
      const bool is_given_away =
          i > 0 && !parameters[i].is_const && parameters[i].passing != Passing::value;
      object = rng_.percent(is_given_away ? 40 : 90)
                   ? pick_object(sequence, sequence.size(), call, i)
                   : no_call;
      object = object == no_call && !parameters[i].is_text
                   ? make_object(sequence, operation, i, depth)
                   : object;
    }
    if (object == no_call && takes_object(parameters[i]) && !is_null && !usage.takes_null) {
      return false;
    }
    call.arguments.push_back(object != no_call             ? Argument{.object = object}
                             : takes_object(parameters[i]) ? Argument{.is_null = true}
                                                           : values_.make(operation, i, sequence));
  }
  sequence.push_back(std::move(call));
  return true;
}

void Generator::insert_calls(Sequence& sequence, size_t place,
                             const std::function<void(Sequence&)>& append) {
  Sequence rest(std::move_iterator(sequence.begin() + static_cast<ptrdiff_t>(place)),
                std::move_iterator(sequence.end()));
  sequence.resize(place);
  append(sequence);
  const auto added = static_cast<CallIndex>(sequence.size() - place);
  for (Call& call : rest) {
    for (Argument& each : call.arguments) {
      each.object += each.object != no_call && each.object >= place ? added : 0;
      each.carried += each.carried != no_call && each.carried >= place ? added : 0;
    }
    sequence.push_back(std::move(call));
  }
}

void Generator::insert_call(Sequence& sequence, size_t place, const Focus& focus) {
  insert_calls(sequence, place, [&](Sequence& start) {
    const auto object =
        static_cast<CallIndex>(start.empty() ? 0 : start.size() - 1 - rng_.small(start.size()));
    if (!focus.operations.empty() && rng_.percent(35)) {
      add_call(start, rng_.pick(focus.operations));
    } else if (!start.empty() && !grammar_.users[start[object].operation].empty() &&
               rng_.percent(70)) {
      const std::vector<uint32_t>& users = grammar_.users[start[object].operation];
      // Read-only calls get added as observers anyway, so draw again for one that may write.
      const uint32_t user = pick_operation(users);
      add_call(start,
               library_.interface.operations[user].parameters[0].is_const ? pick_operation(users)
                                                                          : user,
               object);
    } else {
      add_call(start, pick_operation(grammar_.callable));
    }
  });
}

void Generator::change_argument(Sequence& sequence, size_t call, const Sequence& other) {
  // The values that matter are often those that made the call's objects, so follow those back.
  for (int tries = 4; tries > 0 && !sequence[call].arguments.empty(); --tries) {
    Call& changed = sequence[call];
    const size_t index = rng_.below(changed.arguments.size());
    Argument& argument = changed.arguments[index];
    if (argument.object != no_call && rng_.percent(70)) {
      call =
          rng_.percent(60) ? argument.object : argument.object + rng_.below(call - argument.object);
    } else if (!takes_object(library_.operation_of(changed).parameters[index])) {
      values_.change(changed, index, sequence, other);
      return;
    } else if (const CallIndex object = pick_object(sequence, call, changed, index);
               object != no_call) {
      argument = {.object = object};
      return;
    }
  }
}

/// Replaces the function by a similar one, so that a text which the tests pass to one function
/// reaches its variants too.
void Generator::substitute_function(Call& call) {
  const Operation& operation = library_.operation_of(call);
  const auto has_text = [](const Operation& each) {
    return std::ranges::any_of(each.parameters, &Value::is_text);
  };
  std::vector<uint32_t> others;
  std::ranges::copy_if(grammar_.callable, std::back_inserter(others), [&](uint32_t index) {
    const Operation& other = library_.interface.operations[index];
    return makes_from_literals(other, operation.result) && has_text(other) == has_text(operation);
  });
  if (!others.empty() && makes_from_literals(operation, operation.result)) {
    call = with_literals_of(call, rng_.pick(others), library_);
  }
}

void Generator::repeat(Sequence& sequence, size_t last) {
  const size_t first = last - rng_.small(std::min<size_t>(last + 1, 3));
  const uint32_t iterations =
      sequence[last].iterations != 0 && rng_.percent(30) ? 0 : values_.repetitions();
  const bool nests = rng_.percent(60);
  for (size_t i = first; i <= last; ++i) {
    sequence[i].iterations = iterations;
    for (Argument& each : sequence[i].arguments) {
      const auto maker = static_cast<CallIndex>(first + rng_.below(last - first + 1));
      if (each.object < first && nests) {
        const Value& was = *product_of(library_.operation_of(sequence[each.object]));
        const Value* now = product_of(library_.operation_of(sequence[maker]));
        each.carried = now != nullptr && now->type == was.type && now->is_const == was.is_const
                           ? maker
                           : no_call;
      }
    }
  }
}

void Generator::splice(Sequence& sequence, const Sequence& other) {
  const size_t first = rng_.below(other.size());
  std::vector<CallIndex> wanted(1 + rng_.small(std::min<size_t>(other.size() - first, 8)));
  std::iota(wanted.begin(), wanted.end(), first);
  const size_t own = sequence.size();
  append_calls(sequence, other, wanted);
  for (size_t i = sequence.size() - wanted.size(); i < sequence.size(); ++i) {
    for (size_t k = 0; k < sequence[i].arguments.size(); ++k) {
      const CallIndex object = sequence[i].arguments[k].object == no_call || rng_.percent(40)
                                   ? no_call
                                   : pick_object(sequence, own, sequence[i], k);
      sequence[i].arguments[k] =
          object == no_call ? sequence[i].arguments[k] : Argument{.object = object};
    }
  }
}

void Generator::mutate(Sequence& sequence, const Sequence& other, const Focus& focus) {
  for (size_t left = 1 + rng_.small(6); left > 0; --left) {
    const bool is_focused = !focus.calls.empty() && rng_.percent(50);
    const size_t call = sequence.empty()
                            ? 0
                            : (is_focused ? rng_.pick(focus.calls) : rng_.bits()) % sequence.size();
    const size_t choice = sequence.empty() ? 60 : rng_.below(100);
    if (choice < 48) {
      change_argument(sequence, call, other);
    } else if (choice < 52) {
      substitute_function(sequence[call]);
    } else if (choice < 80) {
      insert_call(sequence, rng_.percent(50) ? call : sequence.size(), focus);
    } else if (choice < 85 || sequence.size() > max_sequence_calls) {
      std::vector<bool> is_doomed(sequence.size());
      is_doomed[rng_.below(sequence.size())] = true;
      erase_calls(sequence, is_doomed);
    } else if (choice < 90) {
      insert_calls(sequence, call + 1 + rng_.below(sequence.size() - call),
                   [&](Sequence& start) { start.push_back(Call(start[call])); });
    } else if (choice < 93) {
      repeat(sequence, call);
    } else if (!other.empty()) {
      splice(sequence, other);
    }
  }
  if (sequence.size() > max_sequence_calls) {
    sequence.resize(max_sequence_calls);
  }
  normalize(sequence, library_.interface);
  assert(is_well_formed(sequence, library_.interface) && "a mutation broke the sequence");
}

void Generator::add_some(Sequence& sequence, CallIndex object, std::vector<uint32_t> operations,
                         size_t most, const std::function<bool(uint32_t)>& is_wanted) {
  for (size_t i = 0; i < std::min(most, operations.size()); ++i) {
    std::swap(operations[i], operations[i + rng_.below(operations.size() - i)]);
    // Text reveals the most, so of two that are drawn, one that returns text comes first.
    const size_t rival = i + rng_.below(operations.size() - i);
    const Operation& other = library_.interface.operations[operations[rival]];
    if (other.result.is_text || other.result.kind == Kind::string ||
        other.result.kind == Kind::nothing) {
      std::swap(operations[i], operations[rival]);
    }
    if (is_wanted(operations[i])) {
      add_call(sequence, operations[i], object, max_depth);
    }
  }
}

void Generator::add_observers(Sequence& sequence, const std::function<bool(uint32_t)>& is_wanted) {
  constexpr size_t most_objects = 6;
  constexpr size_t most_printers = 3;
  constexpr size_t most_observers = 12;
  constexpr size_t most_of_second_step = 4;
  const std::vector<bool> is_consumed = consumed_in(sequence);
  const auto objects_from = [&](size_t first, size_t most) {
    std::vector<CallIndex> objects;
    for (auto i = static_cast<CallIndex>(first); i < sequence.size(); ++i) {
      const uint32_t operation = sequence[i].operation;
      if ((!grammar_.observers[operation].empty() || !grammar_.printers[operation].empty()) &&
          (i >= is_consumed.size() || !is_consumed[i])) {
        objects.push_back(i);
      }
    }
    while (objects.size() > most) { // the first is often the root of the others, and stays
      objects.erase(objects.begin() + 1 + static_cast<ptrdiff_t>(rng_.small(objects.size() - 1)));
    }
    return objects;
  };
  const size_t own = sequence.size();
  for (const CallIndex object : objects_from(0, most_objects)) {
    const uint32_t operation = sequence[object].operation;
    add_some(sequence, object, grammar_.printers[operation], most_printers, is_wanted);
    add_some(sequence, object, grammar_.observers[operation], most_observers, is_wanted);
  }
  std::vector<CallIndex> second = objects_from(own, most_objects);
  for (auto i = static_cast<CallIndex>(own); i < sequence.size(); ++i) {
    if (const Operation& each = library_.operation_of(sequence[i]);
        each.header.empty() && product_of(each) != nullptr) {
      second.push_back(i); // a stream that was printed to
    }
  }
  for (const CallIndex object : second) {
    add_some(sequence, object, grammar_.observers[sequence[object].operation], most_of_second_step,
             is_wanted);
  }
  normalize(sequence, library_.interface);
}

void Generator::add_disposals(Sequence& sequence) {
  const std::vector<bool> is_consumed = consumed_in(sequence);
  for (CallIndex i = 0; i < is_consumed.size(); ++i) {
    const Call& call = sequence[i];
    const auto is_literal = [](const Argument& each) { return each.object == no_call; };
    const std::vector<uint32_t>& users = grammar_.users[call.operation];
    const auto disposal =
        std::ranges::find_if(users, [&](uint32_t each) { return library_.usage.disposes(each); });
    if (!is_consumed[i] && disposal != users.end() &&
        std::ranges::all_of(call.arguments, is_literal)) {
      sequence.push_back({*disposal, {{.object = i}}});
    }
  }
}

} // namespace tacit::api
