#include "base/limits.h"

#include "base/error.h"
#include "base/text.h"

namespace tacit::base {

void Limit::require(size_t amount, std::string_view place) const {
  if (amount > most) {
    throw Error("{}{}there are more than {} {}, which is tacit's limit", place,
                place.empty() ? "" : ": ", with_commas(most), counted);
  }
}

Expansion Expansion::unlimited() {
  Expansion expansion;
  expansion.allowed_ = SIZE_MAX / 2;
  return expansion;
}

void Expansion::read(size_t stored_bytes) {
  allowed_ += stored_bytes * most_for_each_byte;
}

void Expansion::require_room(size_t count, size_t bytes_each) const {
  if (bytes_each != 0 && count > room() / bytes_each) {
    throw Error("it needs more memory than tacit's limit of {} MiB and {} times its size; it is "
                "damaged, or is a compression bomb",
                free_bytes / mebibyte, most_for_each_byte);
  }
}

void Expansion::hold(size_t count, size_t bytes_each) {
  require_room(count, bytes_each);
  held_ += count * bytes_each;
}

} // namespace tacit::base
