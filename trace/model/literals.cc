#include "trace/model/literals.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/text.h"

#include <bit>
#include <cmath>
#include <limits>

namespace tacit::trace {

using namespace base;

namespace {

enum Seed : uint8_t { of_integer = 1, of_real, of_bytes };

uint64_t hash_integer(int64_t value) {
  return mix_hash(of_integer, static_cast<uint64_t>(value));
}

uint64_t hash_real(double value) {
  return mix_hash(of_real, std::bit_cast<uint64_t>(std::abs(value)));
}

} // namespace

void Literals::add_integer(int64_t value) {
  hashes_.insert(hash_integer(value));
}

void Literals::add_real(double value) {
  hashes_.insert(hash_real(value));
}

void Literals::add_bytes(std::string_view bytes) {
  hashes_.insert(hash_text(bytes, of_bytes));
}

bool Literals::has_integer(int64_t value) const {
  return hashes_.contains(hash_integer(value));
}

bool Literals::has_real(double value) const {
  return hashes_.contains(hash_real(value)) ||
         (std::abs(value) <= std::numeric_limits<float>::max() &&
          hashes_.contains(hash_real(static_cast<float>(value))));
}

bool Literals::has_bytes(std::string_view bytes) const {
  return hashes_.contains(hash_text(bytes, of_bytes));
}

std::string Literals::encode() const {
  ByteWriter out;
  for (const uint64_t hash : hashes_) {
    out.fixed(hash);
  }
  return std::move(out.bytes);
}

void Literals::add_encoded(std::string_view encoded) {
  for (ByteReader in(encoded); in.rest().size() >= sizeof(uint64_t);) {
    hashes_.insert(in.fixed<uint64_t>());
  }
}

} // namespace tacit::trace
