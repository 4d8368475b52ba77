// Makes and changes the literal arguments of calls.
#pragma once

#include "api/driver/encoding.h"
#include "api/search/dice.h"

namespace tacit::api {

/// Where values come from, beside what the tests gave the same parameter.
struct Vocabulary {
  std::vector<std::string> texts;      ///< that the tests gave to any
  std::vector<std::string> words;      ///< the code's constants; a number is its bytes
  std::vector<std::string> edit_words; ///< those that only one version has, and the user's
};

class ValueMaker {
public:
  ValueMaker(const Library& library, const Vocabulary& vocabulary, Dice& dice)
      : library_(library), vocabulary_(vocabulary), dice_(dice) {}

  /// For a parameter that takes no object. Names that the sequence has used are likely ones.
  Argument make(uint32_t operation, size_t parameter, const Sequence& sequence);
  /// The `other` sequence lends pieces of its texts.
  void change(Call& call, size_t parameter, const Sequence& sequence, const Sequence& other);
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
  std::string text(const Sequence& sequence);
  std::string_view text_in(const Sequence& sequence);
  std::string character();
  size_t place_in(std::string_view text);
  std::string piece_of(std::string_view text);
  void pump(std::string& text);
  void change_text(std::string& text, std::string_view other, const Sequence& sequence);

  const Library& library_;
  const Vocabulary& vocabulary_;
  Dice& dice_;
};

} // namespace tacit::api
