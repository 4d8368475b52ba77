#include "api/laws/conjecture.h"
#include "spec/expr/parser.h"

#include <gtest/gtest.h>

namespace tacit::api {
namespace {

using spec::parse_law;

std::string complaint_about(const std::function<void()>& action) {
  try {
    action();
  } catch (const spec::ExprError& error) {
    return error.what();
  }
  return "";
}

TEST(Law, PrintsAsItWasWritten) {
  for (const std::string_view text :
       {"equal(copy(a), a)", "r = add(a, x); r != NULL && !(n < 0) ==> a[n]->next.size() == -1.5",
        "for std::map<int, char> m, const char *s: m.`get<int>`(s) == (A | ns::B) * 0x1F",
        R"(feed(p, s, _); end(p) <=> feed(p, s + "#\n", _); end(p))", "a - (b - c) == (a == b)",
        "format(a) == `for`"}) {
    EXPECT_EQ(print(parse_law(text)), text);
  }
}

TEST(Law, NamesWhatIsWrongInItsSyntax) {
  using Case = std::pair<std::string, std::string_view>;
  for (const auto& [text, cause] : {Case{"f(a) = 1", "expected '==' to compare"},
                                    {"f(a);", "found the end of the line"},
                                    {"a < b < c", "a chain of comparisons"},
                                    {"a <=> b <=> c", "at most one '<=>'"},
                                    {"for a: f(a)", "a type and a name"},
                                    {"r = f(a) ==> r", "expected ';'"},
                                    {std::string(100'000, '('), "the law is too long"}}) {
    EXPECT_NE(complaint_about([&] { parse_law(text); }).find(cause), std::string::npos) << cause;
  }
}

TEST(Law, LosesANameOnlyIfItsCallsStayInOrder) {
  const auto tidied = [](std::string_view text) { return print(tidy(parse_law(text))); };
  EXPECT_EQ(tidied("p(a) ==> r = f(a); r == 0 ==> g(a)"), "p(a) && f(a) == 0 ==> g(a)");
  EXPECT_EQ(tidied("r = f(a); orig(g(a)) == r"), "orig(g(a)) == f(a)");
  EXPECT_EQ(tidied("r = f(a); g(a) == r"), "r = f(a); g(a) == r");
  EXPECT_EQ(tidied("r = f(a); g(a)"), "f(a); g(a)");
}

TEST(Law, NamesWhatDoesNotFitTheLibrary) {
  const Value list{.kind = Kind::object, .passing = Passing::pointer, .type = "list"};
  const Value integer{.kind = Kind::integer, .type = "int", .bytes = 4};
  const Value real{.kind = Kind::real, .type = "double", .bytes = 8, .is_real = true};
  const Interface interface{
      .operations = {{.callee = "add", .parameters = {list, integer}},
                     {.callee = "add", .parameters = {list, real}},
                     {.callee = "length", .parameters = {list}, .result = integer}},
      .constants = {{"MOST", 9}}};
  const Planner planner(interface);
  using Case = std::pair<std::string_view, std::string_view>;
  for (const auto& [text, cause] :
       {Case{"for int n: add(a, n); length(a) <= MOST", ""},
        {"add(a, n); length(a) > 0", "n could have several types; begin the law with 'for int n:'"},
        {"add(a, LEAST); length(a) > 0",
         "the library has no constant 'LEAST'; a variable begins with a small letter"},
        {"length(a) > n", "'n' is no constant of the library, and is passed to no function"},
        {"length(a, 1) > 0", "'length' does not take these arguments"},
        {"length(a) == a", "these two cannot be compared"},
        {"add(a, 1)", "add(a, 1) is neither true nor false"},
        {"r = length(a); orig(r) == r", "orig() comes before 'r'"}}) {
    EXPECT_EQ(complaint_about([&] { (void)planner.plan(parse_law(text)); }), cause);
  }
}

} // namespace
} // namespace tacit::api
