// What a call gave, as the assertions of a test and in words.
#pragma once

#include "api/code/test_body.h"
#include "api/model/outcome.h"

namespace tacit::api {

/// The condition that the pointer is to that text.
std::string is_text(const std::string& pointer, std::string_view text);

/// Of a result that is no product. Returns whether there is one.
bool assert_result(TestBody& body, const Value& result, const std::string& expression,
                   const Note& note);
/// Of a pointer to text, which may be null.
void assert_text(TestBody& body, const Value& value, const std::string& variable, const Note& note);
void assert_output(TestBody& body, const Value& parameter, const std::string& variable,
                   std::string_view bytes);
/// If the notes name no exception, any is ignored.
void assert_throws(TestBody& body, const std::string& expression, std::span<const Note> notes);

/// What a call gave, for people: `"abc"`, `NULL`, `the exception std::out_of_range`.
std::string describe_note(const Note& note, const Operation& operation, const Interface& interface);

} // namespace tacit::api
