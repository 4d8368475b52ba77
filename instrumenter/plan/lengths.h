// Guesses from the names of parameters or fields which of them bounds a pointer.
#pragma once

#include <string_view>

namespace tacit::instrumenter {

/// Whether a word of the name, in snake case or camel case, is in the blank-separated list
/// `wanted`.
bool has_word(std::string_view name, std::string_view wanted);

/// `len`, `n`, `num_items`, `bufferSize`.
bool names_a_length(std::string_view name);
/// Whether it names this pointer's length in particular, as `name_len` does `name`'s.
bool names_length_of(std::string_view name, std::string_view pointer);
/// `len` or `count`, with nothing to say of what.
bool names_only_a_length(std::string_view name);
/// `end`, `buffer_limit`.
bool names_an_end(std::string_view name);
/// `items`, `data`.
bool names_a_collection(std::string_view name);
/// `head`, `read_pos`: next to one of these, the counted elements need not start at index 0.
bool names_a_start(std::string_view name);
/// `next`, `link`.
bool names_a_successor(std::string_view name);

} // namespace tacit::instrumenter
