// Edits of a text whose language is unknown. Most places and pieces follow what nearly all
// languages have: words, single signs, pairs of brackets, and lines.
#include "api/search/values.h"

#include <algorithm>
#include <climits>

namespace tacit::api {
namespace {

constexpr std::string_view novelty = " \t\n\r!\"#$%&'()*+,-./0123456789:;<=>?@[\\]^_`{|}~aAeEux";
constexpr std::array numerals{"0",          "-0",
                              "-1",         "1e999",
                              "0.1",        "1e-320",
                              "2147483648", "4294967296",
                              "0x1F",       "9223372036854775808",
                              "007",        "18446744073709551616"};
constexpr std::array odd_characters{"\u00e9",     "\u00a0", "\u2028", "\uFEFF",
                                    "\U0001F600", "\u0130", "\r\n"};

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// A token is a word, or any other byte.
size_t start_of_token(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && is_word_byte(text[at]) && is_word_byte(text[at - 1])) {
    --at;
  }
  return at;
}

size_t size_of_tokens(std::string_view text, size_t count) {
  const auto* end = text.begin();
  for (; count > 0 && end != text.end(); --count) {
    end = std::max(end + 1, std::find_if_not(end, text.end(), is_word_byte));
  }
  return end - text.begin();
}

/// From the first opening bracket to the one that closes it. Empty if there is none.
std::string_view first_bracketed(std::string_view text) {
  constexpr std::string_view opening = "(<[{";
  constexpr std::string_view closing = ")>]}";
  text.remove_prefix(std::min(text.find_first_of(opening), text.size()));
  for (size_t size = 0, depth = 0; size < text.size(); ++size) {
    depth += text[size] == text[0] ? 1 : 0;
    if (text[size] == closing[opening.find(text[0])] && --depth == 0) {
      return text.substr(0, size + 1);
    }
  }
  return {};
}

std::string utf8_of(uint32_t code) {
  const unsigned followers = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>(0xFF80U >> followers | code >> 6 * followers)};
  for (unsigned left = followers; left-- > 0;) {
    bytes += static_cast<char>(0x80U | (code >> 6 * left & 0x3FU));
  }
  return bytes;
}

void swap_case(std::span<char> text) {
  constexpr char case_bit = 'a' ^ 'A';
  for (char& each : text) {
    each = std::isalpha(static_cast<unsigned char>(each)) != 0 ? char(each ^ case_bit) : each;
  }
}

} // namespace

size_t ValueMaker::place_in(std::string_view text) {
  const size_t at = rng_.percent(12) ? text.size() * rng_.below(2) : rng_.below(text.size() + 1);
  return rng_.percent(70) ? start_of_token(text, at) : at;
}

std::string ValueMaker::piece_of(std::string_view text) {
  const std::string_view rest = text.substr(place_in(text));
  if (const std::string_view group = rng_.percent(30) ? first_bracketed(rest) : "";
      !group.empty()) {
    return std::string(group);
  }
  const size_t size = rng_.percent(20)   ? std::min(rest.find('\n'), rest.size()) + 1
                      : rng_.percent(60) ? size_of_tokens(rest, 1 + rng_.small(8))
                                         : 1 + rng_.small(text.size() + 1);
  return std::string(rest.substr(0, size));
}

std::string_view ValueMaker::text_in(const Sequence& sequence) {
  for (int tries = sequence.empty() ? 0 : 6; tries > 0; --tries) {
    const Call& call = rng_.pick(sequence);
    if (const std::string_view bytes =
            call.arguments.empty() ? "" : std::string_view(rng_.pick(call.arguments).bytes);
        !bytes.empty()) {
      return bytes;
    }
  }
  return {};
}

std::string ValueMaker::text(const Sequence& sequence) {
  if (const std::string_view earlier = rng_.percent(45) ? "" : text_in(sequence);
      !earlier.empty()) {
    const auto is_of_name = [](char byte) { return is_word_byte(byte) || byte == '_'; };
    const auto* middle = earlier.begin() + rng_.below(earlier.size());
    const auto* begin =
        std::find_if_not(std::reverse_iterator(middle), earlier.rend(), is_of_name).base();
    return rng_.percent(30)
               ? std::string(earlier)
               : std::string(begin, std::find_if_not(middle, earlier.end(), is_of_name));
  }
  return rng_.percent(10)                                ? ""
         : rng_.percent(25) || vocabulary_.texts.empty() ? word()
                                                         : rng_.pick(vocabulary_.texts);
}

/// Often one whose number the code compares with.
std::string ValueMaker::character() {
  constexpr int64_t last_code = 0x10FFFF;
  for (int tries = rng_.percent(50) ? 8 : 0; tries > 0; --tries) {
    if (const int64_t code = number_from_code(); code > SCHAR_MAX && code <= last_code) {
      return utf8_of(static_cast<uint32_t>(code));
    }
  }
  return rng_.pick(odd_characters);
}

/// Repeats up to three pieces the same number of times, so that brackets nest and costs multiply.
void ValueMaker::repeat_pieces(std::string& text) {
  const size_t count = rng_.percent(20)   ? repetitions()
                       : rng_.percent(50) ? fewest_repeated_units
                                          : 1 + rng_.small(8);
  std::vector<size_t> places(1 + rng_.small(3));
  std::ranges::generate(places, [&] { return place_in(text); });
  std::ranges::sort(places, std::greater());
  for (size_t end = text.size(); const size_t at : places) {
    const std::string_view rest = std::string_view(text).substr(at, end - at);
    const std::string unit =
        rest.empty() || rng_.percent(10) ? std::string{rng_.pick(novelty)}
        : rng_.percent(15)               ? std::string(rest.substr(0, rest.find('\n') + 1))
                           : std::string(rest.substr(0, size_of_tokens(rest, 1 + rng_.small(6))));
    std::string copies;
    for (size_t left = count; left > 0 && copies.size() < max_array_bytes / places.size(); --left) {
      copies += unit;
    }
    text.insert(end = at, copies);
  }
}

void ValueMaker::change_text(std::string& text, std::string_view other, const Sequence& sequence) {
  const size_t at = place_in(text);
  const size_t tokens = size_of_tokens(std::string_view(text).substr(at), 1 + rng_.small(4));
  const size_t span = rng_.percent(50)   ? 0
                      : rng_.percent(70) ? tokens
                                         : rng_.small(text.size() - at + 1);
  const auto put = [&](std::string_view piece) { text.replace(at, span, piece); };
  enum Edit : uint8_t {
    erase,
    cut,
    keep_piece,
    byte,
    sign,
    constant,
    constant_of_edit,
    numeral,
    odd_character,
    recase,
    copy,
    splice,
    embed,
    name,
    repeat,
    end
  };
  switch (static_cast<Edit>(rng_.below(end))) {
  case erase:
    text.erase(at, std::max<size_t>(span, 1));
    break;
  case cut:
    text.resize(at);
    break;
  case keep_piece:
    text = rng_.percent(50) ? text.substr(at) : piece_of(text);
    break;
  case byte:
    text.replace(at, rng_.below(2), 1, static_cast<char>(rng_.bits()));
    break;
  case sign:
    text.replace(at, rng_.below(2), 1, rng_.pick(novelty));
    break;
  case constant:
    put(word());
    break;
  case constant_of_edit:
    put(vocabulary_.edit_words.empty() ? word() : rng_.pick(vocabulary_.edit_words));
    break;
  case numeral:
    put(rng_.pick(numerals));
    break;
  case odd_character:
    put(character());
    break;
  case recase:
    swap_case(std::span(text).subspan(at, tokens));
    break;
  case copy:
    text.insert(at, piece_of(text));
    break;
  case splice:
    put(piece_of(other));
    break;
  case embed:
    put(rng_.percent(50) ? std::string(other) : piece_of(other));
    break;
  case name:
    put(piece_of(this->text(sequence)));
    break;
  default:
    repeat_pieces(text);
  }
}

} // namespace tacit::api
