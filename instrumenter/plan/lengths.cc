#include "instrumenter/plan/lengths.h"

#include "base/text.h"

#include <algorithm>
#include <cctype>

namespace tacit::instrumenter {

using namespace base;

namespace {

constexpr std::string_view length_words =
    "n len length size sz count cnt num number nb nr nelem nelems nmemb nitems nbytes used";

/// The lower-case words of a name in either snake case or camel case.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const char each : name) {
    const auto c = static_cast<unsigned char>(each);
    if (c == '_' || (std::isupper(c) != 0 && std::islower(previous) != 0)) {
      words.emplace_back();
    }
    if (c != '_') {
      words.back() += static_cast<char>(std::tolower(c));
    }
    previous = c;
  }
  std::erase(words, "");
  if (words.size() > 1 && (words[0] == "m" || words[0] == "p")) {
    words.erase(words.begin());
  }
  return words;
}

} // namespace

bool has_word(std::string_view name, std::string_view wanted) {
  return std::ranges::any_of(words_of(name),
                             [&](const std::string& word) { return is_one_of(word, wanted); });
}

bool names_a_length(std::string_view name) {
  return has_word(name, length_words) || name.ends_with("len") || name.ends_with("size");
}

bool names_length_of(std::string_view name, std::string_view pointer) {
  const std::string whole = join(words_of(name), "");
  const std::string plural = join(words_of(pointer), "");
  const std::string single = plural.ends_with('s') ? plural.substr(0, plural.size() - 1) : plural;
  return std::ranges::any_of(split(length_words, ' '), [&](std::string_view each) {
    const std::string word(each);
    return whole == word + plural || whole == plural + word || whole == word + single ||
           whole == single + word;
  });
}

bool names_only_a_length(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.size() == 1 && is_one_of(words[0], length_words);
}

bool names_an_end(std::string_view name) {
  // `name_end` and `end_of_name` are ends, but `last_name` is a name.
  std::vector<std::string> words = words_of(name);
  words.erase(std::ranges::find(words, "of"), words.end());
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word, "p ptr pointer pos position addr address it iter");
  });
  return !words.empty() && is_one_of(words.back(), "end last limit stop finish");
}

bool names_a_collection(std::string_view name) {
  const std::string whole = join(words_of(name), "");
  const bool plural = whole.size() > 2 && whole.ends_with('s') && !whole.ends_with("ss");
  return plural || has_word(name, "data array arr buf buffer vec table stack heap mem memory "
                                  "storage content payload");
}

bool names_a_start(std::string_view name) {
  return has_word(name, "head tail front start first read begin mask");
}

bool names_a_successor(std::string_view name) {
  return has_word(name, "next nxt link succ successor");
}

} // namespace tacit::instrumenter
