// A law is parsed, and what is printed of it must read as the same law.
#include "spec/expr/law.h"
#include "spec/expr/parser.h"
#include "tests/fuzz/harness.h"

using namespace tacit;

void fuzz(std::string_view input) {
  std::string text;
  try {
    text = print(spec::parse_law(input));
  } catch (const spec::ExprError& error) {
    expect(error.offset() <= input.size(), "an error has its place in the text");
    return;
  }
  try {
    expect(print(spec::parse_law(text)) == text, "printing changes no law: " + text);
  } catch (const spec::ExprError& error) {
    expect(std::string_view(error.what()).starts_with("the law is too long"),
           "a printed law can be read: " + text);
  }
}
