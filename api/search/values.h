// Makes and changes the literal arguments of calls.
#pragma once

#include "api/driver/encoding.h"
#include "api/search/random.h"

namespace tacit::api {

/// Sources of values, besides what the tests passed to the same parameter.
struct Vocabulary {
  std::vector<std::string> texts; ///< those that the tests passed to any parameter
  std::vector<std::string> words; ///< the code's strings, and the bytes that it compares with
  std::vector<int64_t> numbers;   ///< that the code compares with
  /// Those that only one version has, and the user's words.
  std::vector<std::string> edit_words;
  std::vector<int64_t> edit_numbers;
};

class ValueMaker {
public:
  ValueMaker(const Library& library, const Vocabulary& vocabulary, Random& rng)
      : library_(library), vocabulary_(vocabulary), rng_(rng) {}

  /// Makes a value for a parameter that takes no object. It favours the names that the sequence has
  /// already used.
  Argument make(uint32_t operation, size_t parameter, const Sequence& sequence);
  /// Mutates an argument. It may splice in pieces of the `other` sequence's texts.
  void change(Call& call, size_t parameter, const Sequence& sequence, const Sequence& other);
  /// Often a name or a key that the sequence has put into the library.
  std::string text(const Sequence& sequence);
  /// How often to repeat something: often just past a limit that the code has.
  uint32_t repetitions();

private:
  [[nodiscard]] bool is_length(uint32_t operation, size_t parameter) const;
  const std::string& word();
  int64_t number_from_code();
  int64_t integer(const Value& parameter, const ParameterUsage& usage);
  int64_t real();
  int64_t number(const Value& parameter, const ParameterUsage& usage);
  std::string elements(const Value& parameter);

  // These are in text_edits.cc.
  std::string_view text_in(const Sequence& sequence);
  std::string character();
  size_t place_in(std::string_view text);
  std::string piece_of(std::string_view text);
  void repeat_pieces(std::string& text);
  void change_text(std::string& text, std::string_view other, const Sequence& sequence);

  const Library& library_;
  const Vocabulary& vocabulary_;
  Random& rng_;
};

} // namespace tacit::api
