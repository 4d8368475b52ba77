#include "api/code/names.h"

#include "base/text.h"

#include <algorithm>

namespace tacit::api {
namespace {

constexpr std::string_view reserved_words =
    "and asm assert auto bool break case catch char class concept const continue default "
    "delete do double else enum errno explicit export extern false float for free friend goto if "
    "inline int lap long main mutable namespace new not operator or private protected public "
    "register requires restrict return scenario short signed sizeof static std stderr stdin stdout "
    "struct switch template this throw true try typedef typename union unsigned using "
    "virtual void volatile while xor";

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0;
}

bool is_capital(char c) {
  return std::isupper(static_cast<unsigned char>(c)) != 0;
}

std::string last_word_of(std::string_view text) {
  text = text.substr(0, text.find('<'));
  if (text.ends_with("_t") || text.ends_with("_s")) {
    text.remove_suffix(2);
  }
  while (!text.empty() && !is_letter(text.back())) {
    text.remove_suffix(1);
  }
  size_t begin = text.size();
  while (begin > 0 && is_letter(text[begin - 1]) &&
         !(begin < text.size() && is_capital(text[begin]) && !is_capital(text[begin - 1]))) {
    --begin;
  }
  std::string word(text.substr(begin));
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  return word;
}

} // namespace

Names::Names(const Interface& interface) {
  for (const Operation& operation : interface.operations) {
    if (operation.form == Form::function) {
      library_names_.emplace(base::split(operation.callee, ':')[0]);
    }
  }
  for (const auto& [name, type] : interface.types) {
    library_names_.emplace(base::split(name, ':')[0]);
  }
}

std::string Names::fresh(std::string_view model, std::string_view otherwise) {
  std::string word = last_word_of(model);
  word = word.empty() || base::is_one_of(word, reserved_words) ? std::string(otherwise) : word;
  std::string name = word;
  for (int number = library_names_.contains(word) ? 1 : 2;
       library_names_.contains(name) || !taken_.insert(name).second; ++number) {
    name = word + std::to_string(number);
  }
  return name;
}

} // namespace tacit::api
