#include "review/unknown_names.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "base/tokens.h"
#include "checker/typing_errors.h"
#include "spec/expr/call_forms.h"
#include "spec/file/spec_file.h"
#include "spec/logic/call_truths.h"
#include "spec/match/names.h"

namespace tacit::review {

using namespace base;
using namespace spec;

namespace {

void add_words(std::string_view text, Names& words) {
  for (const Token& token : lex(text)) {
    if (token.kind == Token::Kind::word) {
      words.emplace(token.text);
    }
  }
}

Names words_in(const Spec& spec) {
  Names words{"return", "this"};
  for (const std::string_view marker : {trace::end_of_life, freed_note, leak_note}) {
    add_words(marker, words);
  }
  for (const std::string& name : learned_names(spec)) {
    add_words(name, words);
  }
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& line : *list) {
      add_words(line.place.owner, words);
      add_words(print_line(line), words);
    }
  }
  return words;
}

Names words_in(const Expr& expr) {
  Names words;
  if (expr->op == Op::calls) {
    std::ranges::for_each(names_in(*expr), [&](const auto& name) { add_words(name, words); });
  } else {
    for_each_variable(expr, [&](const Node& variable) { add_words(variable.path.text(), words); });
  }
  return words;
}

} // namespace

std::string name_unknown_to_runs(const Spec& spec, const Invariant& line,
                                 const inference::Evidence& evidence) {
  // Lines that were typed earlier are not this edit's fault.
  Spec edited = spec;
  std::erase_if(edited.invariants, [](const Invariant& each) { return each.written; });
  edited.invariants.push_back(line);
  try {
    checker::refuse_unknown_names(edited, Matcher(edited), evidence.coverage());
  } catch (const Error& error) {
    // The line has no place in the file yet.
    const std::string place = fmt::format("{}:{}: ", spec.path, line.line);
    const std::string message = error.what();
    return message.substr(message.starts_with(place) ? place.size() : 0);
  }
  return "";
}

std::string name_unknown_to_spec(const Spec& spec, const Invariant& line) {
  const Names known = words_in(spec);
  for (const std::string& word : words_in(line.expr)) {
    if (!known.contains(word)) {
      return fmt::format("The spec does not know {}, and there are no samples of this place that "
                         "could; did you mean {}?",
                         quote(word, '\''), quote(nearest(word, known), '\''));
    }
  }
  return "";
}

} // namespace tacit::review
