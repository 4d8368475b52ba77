// The standard library's types as values: where libstdc++ and libc++ keep a container's size and
// elements. The layout comes from the AST, so looking at one runs no code of the program's.
#pragma once

#include "abi/probes.h"

#include <clang/AST/Type.h>

#include <optional>

namespace tacit::instrumenter {

struct LibraryType {
  enum class Form : uint8_t {
    sequence,
    pointer,  ///< an `element*` at `offset`
    optional, ///< an element at `offset`, and a flag at `other_offset`
    variant,  ///< the number of its alternative at `offset`
    wrapper,  ///< an element at `offset`, and nothing else of interest
  };
  Form form = Form::sequence;
  clang::QualType element;
  abi::Op op = abi::Op::length;
  abi::Layout layout = abi::Layout::usual;
  uint32_t offset = 0;
  uint32_t other_offset = 0;
  uint32_t count = 0;
  uint32_t node_header = 0; ///< bytes before the element in a node
  bool is_string = false;
  bool is_view = false;  ///< of elements that are not its own
  bool has_order = true; ///< its order is the same on every run and with every library
};

std::optional<LibraryType> library_container(const clang::RecordDecl& record);
/// Like `library_container`, but an unordered container has only a length.
std::optional<LibraryType> library_type(const clang::RecordDecl& record);

/// Searches the record's own fields, the fields of those, and its bases.
std::optional<uint32_t> offset_of_field(const clang::RecordDecl& record, std::string_view name);

/// The pointer that an iterator of a vector or a string consists of.
std::optional<clang::QualType> pointer_in_iterator(clang::QualType type);

} // namespace tacit::instrumenter
