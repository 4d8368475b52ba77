#include "base/compression.h"

#include "base/error.h"

#include <memory>

#include <zstd.h>

namespace tacit::base {

std::string compress(std::string_view bytes, int level) {
  static thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  const size_t capacity = ZSTD_compressBound(bytes.size());
  const auto frame = std::make_unique_for_overwrite<char[]>(capacity);
  const size_t size =
      ZSTD_compressCCtx(context.get(), frame.get(), capacity, bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size) != 0) {
    throw Error("cannot compress: {}", ZSTD_getErrorName(size));
  }
  return {frame.get(), size};
}

std::string decompress(std::string_view frame, size_t max_bytes) {
  static thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > max_bytes && size < ZSTD_CONTENTSIZE_ERROR) {
    throw Error("some data unpacks to {} bytes, and tacit's limit there is {}; it is damaged, or "
                "is a compression bomb",
                size, max_bytes);
  }
  std::string bytes(size <= max_bytes ? size : 0, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size()) !=
          bytes.size() ||
      size != bytes.size()) {
    throw Error("some compressed data is not valid");
  }
  return bytes;
}

std::string decompress(std::string_view frame, Expansion& expansion, size_t cost) {
  std::string bytes = decompress(frame, expansion.room() / cost);
  expansion.hold(bytes.size(), cost);
  return bytes;
}

} // namespace tacit::base
