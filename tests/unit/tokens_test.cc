#include "base/tokens.h"
#include "review/definitions.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace tacit {
namespace {

using Words = std::vector<std::string>;

Words definitions(std::string_view source) {
  Words found;
  for (const auto& [name, line] : review::definitions_in(source)) {
    found.push_back(fmt::format("{}:{}", name, line));
  }
  return found;
}

TEST(Tokens, AreThoseOfTheCompiler) {
  EXPECT_EQ(base::tokens_of("a::b&&1'000/* ) */->größe R\"(\")\" ')'"),
            (Words{"a", "::", "b", "&&", "1'000", "->", "größe", "R\"(\")\"", "')'"}));
  EXPECT_EQ(base::tokens_of(""), Words{});
}

TEST(Definitions, AreNotInCommentsTextsOrMacros) {
  EXPECT_EQ(definitions("/*\nint f(int x) {\n*/\n"
                        "#define G \\\n  int f(void) {\n"
                        "const char* s = R\"(\nint f() {\n)\";\n"
                        "int f(int x,\n      int y);\n"
                        "int f(int x, int y) { return x; }\n"),
            Words{"f:11"});
}

TEST(Definitions, AreNotCallsOrStatements) {
  EXPECT_EQ(definitions("static int\nf(int x)\n{\n"
                        "g(x,\n  [](int y) { return y; });\n"
                        "for (int i = 0; i < h(x); ++i) {}\n"
                        "if (h(x)) {} else { g(1); { } }\n}\n"),
            Words{"f:2"});
}

TEST(Definitions, IncludeTypesAndMembers) {
  EXPECT_EQ(definitions("template <class T, int N = 3>\nclass API Ring final : Base<T> {\n"
                        "public: Ring(int n) : size(n) {}\n"
                        "  bool operator<(const Ring& other) const { return true; }\n};\n"
                        "typedef struct { int a; } pair;\n"
                        "struct pair *make(void) {}\n"
                        "int old(a, b) int a; int b; {}\n"),
            (Words{"Ring:2", "Ring:3", "operator:4", "pair:6", "make:7", "old:8"}));
}

TEST(Definitions, GoByTheirLastName) {
  EXPECT_EQ(review::last_name("ns::Ring<std::vector<int>>::put"), "put");
  EXPECT_EQ(review::last_name("ns::Ring<std::vector<int>>"), "Ring");
  EXPECT_EQ(review::last_name("Ring::operator<<"), "operator");
}

} // namespace
} // namespace tacit
