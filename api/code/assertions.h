// Writes what a call returned as the assertions of a generated test, and as text for a report.
#pragma once

#include "api/code/test_body.h"
#include "api/model/outcome.h"

namespace tacit::api {

/// The condition that the pointer points to that text.
std::string is_text(const std::string& pointer, std::string_view text);

/// Asserts a result that is not an object for later calls. Returns whether it wrote an assertion.
bool assert_result(TestBody& body, const Value& result, const std::string& expression,
                   const Note& note);
/// Asserts the value of a pointer to text, which may be null.
void assert_text(TestBody& body, const Value& value, const std::string& variable, const Note& note);
void assert_output(TestBody& body, const Value& parameter, const std::string& variable,
                   std::string_view bytes);
/// Asserts the exception that the notes name. If they name none, any exception is ignored.
void assert_throws(TestBody& body, const std::string& expression, std::span<const Note> notes);

/// What a call gave, for people: `"abc"`, `NULL`, `the exception std::out_of_range`.
std::string describe_note(const Note& note, const Operation& operation, const Interface& interface);

} // namespace tacit::api
