// The C library calls its own functions directly, so only the outermost call is seen: printf, and
// not the write that follows much later. That ties output to the function that made it.
//
// The runtime may be part of the executable, whose calls are redirected too. So it reaches the real
// functions only through pointers that it has looked up.
#include "runtime/record/transfers.h"

#include "runtime/memory/redirection.h"
#include "runtime/record/lanes.h"

#include <cstdarg>
#include <cstdio>

#include <sys/uio.h>

namespace tacit::runtime {
namespace {

using abi::Notice;

constexpr size_t piece_bytes = abi::max_record_bytes / 2;

/// `fill` is given room for a piece, and returns how much of it was used.
template <typename Fill>
void send(Notice notice, int descriptor, Fill fill) {
  constexpr size_t head_bytes = 32;
  if (notice == Notice::output &&
      (first_lane == nullptr || !first_lane->stream.is_in_current_run())) {
    return; // no call has been recorded, so none is open
  }
  const int saved = errno;
  Mark mark;
  const Lease lease(mark);
  Stream* stream = lease.stream();
  if (uint8_t* out = stream == nullptr ? nullptr : stream->reserve()) {
    uint8_t* room = out + head_bytes;
    const size_t size = fill(room);
    out = base::put_varint(abi::put_notice(out, notice), static_cast<uint32_t>(descriptor));
    out = base::put_varint(out, size);
    for (size_t i = 0; i < size; ++i) {
      out[i] = room[i];
    }
    stream->ring().commit(out + size);
  }
  errno = saved;
}

void send(Notice notice, int descriptor, const void* bytes, ssize_t count) {
  for (ssize_t done = 0; done < count; done += piece_bytes) {
    send(notice, descriptor, [&](uint8_t* room) {
      const size_t size = std::min(piece_bytes, static_cast<size_t>(count - done));
      copy_bytes(room, static_cast<const uint8_t*>(bytes) + done, size);
      return size;
    });
  }
}

void send_end_of_input(int descriptor) {
  send(Notice::input, descriptor, [](uint8_t* /*room*/) { return size_t{0}; });
}

void send(Notice notice, FILE* file, const void* bytes, size_t count) {
  send(notice, file->_fileno, bytes, static_cast<ssize_t>(count));
  if (notice == Notice::input && (file->_flags & _IO_EOF_SEEN) != 0) {
    send_end_of_input(file->_fileno);
  }
}

int send_character(Notice notice, FILE* file, int character) {
  send(notice, file, &character, character == EOF ? 0 : 1);
  return character;
}

struct Real {
  decltype(&::write) write;
  decltype(&::writev) writev;
  decltype(&::read) read;
  decltype(&::fwrite) fwrite;
  decltype(&::fputs) fputs;
  decltype(&::puts) puts;
  decltype(&::fputc) fputc;
  decltype(&::fread) fread;
  decltype(&::fgets) fgets;
  decltype(&::fgetc) fgetc;
  decltype(&::getdelim) getdelim;
  decltype(&::vfprintf) vfprintf;
  decltype(&::vsnprintf) vsnprintf;
} real;

ssize_t on_write(int descriptor, const void* bytes, size_t count) {
  const ssize_t result = real.write(descriptor, bytes, count);
  send(Notice::output, descriptor, bytes, result);
  return result;
}

ssize_t on_writev(int descriptor, const iovec* parts, int count) {
  const ssize_t result = real.writev(descriptor, parts, count);
  for (ssize_t left = result; left > 0; left -= static_cast<ssize_t>(parts++->iov_len)) {
    send(Notice::output, descriptor, parts->iov_base,
         std::min(left, static_cast<ssize_t>(parts->iov_len)));
  }
  return result;
}

size_t on_fwrite(const void* items, size_t size, size_t count, FILE* file) {
  const size_t result = real.fwrite(items, size, count, file);
  send(Notice::output, file, items, size * result);
  return result;
}

int on_fputs(const char* text, FILE* file) {
  send(Notice::output, file, text, text_size(text, SIZE_MAX));
  return real.fputs(text, file);
}

int on_puts(const char* text) {
  send(Notice::output, stdout, text, text_size(text, SIZE_MAX));
  send_character(Notice::output, stdout, '\n');
  return real.puts(text);
}

int on_fputc(int character, FILE* file) {
  return send_character(Notice::output, file, real.fputc(character, file));
}

int on_putchar(int character) {
  return on_fputc(character, stdout);
}

int on_vfprintf(FILE* file, const char* format, va_list arguments) {
  send(Notice::output, file->_fileno, [&](uint8_t* room) {
    va_list copy;
    va_copy(copy, arguments);
    const int size = real.vsnprintf(reinterpret_cast<char*>(room), piece_bytes, format, copy);
    va_end(copy);
    return std::min(piece_bytes - 1, static_cast<size_t>(std::max(size, 0)));
  });
  return real.vfprintf(file, format, arguments);
}

/// Takes the arguments of printf, of fprintf, and of their fortified forms, which add a flag.
FILE* file_among(FILE* file = stdout, int /*flag*/ = 0) {
  return file;
}
FILE* file_among(int /*flag*/) {
  return stdout;
}

template <typename... Leading>
struct Printing {
  static int with_list(Leading... leading, const char* format, va_list arguments) {
    return on_vfprintf(file_among(leading...), format, arguments);
  }

  static int with_dots(Leading... leading, const char* format, ...) { // NOLINT(cert-dcl50-cpp)
    va_list arguments;
    va_start(arguments, format);
    const int result = on_vfprintf(file_among(leading...), format, arguments);
    va_end(arguments);
    return result;
  }
};

ssize_t on_read(int descriptor, void* bytes, size_t count) {
  const ssize_t result = real.read(descriptor, bytes, count);
  send(Notice::input, descriptor, bytes, result);
  if (result == 0 && count > 0) {
    send_end_of_input(descriptor);
  }
  return result;
}

size_t on_fread(void* items, size_t size, size_t count, FILE* file) {
  const size_t result = real.fread(items, size, count, file);
  send(Notice::input, file, items, size * result);
  return result;
}

char* on_fgets(char* line, int size, FILE* file) {
  char* result = real.fgets(line, size, file);
  send(Notice::input, file, line, result == nullptr ? 0 : text_size(line, SIZE_MAX));
  return result;
}

int on_fgetc(FILE* file) {
  return send_character(Notice::input, file, real.fgetc(file));
}

int on_getchar() {
  return on_fgetc(stdin);
}

ssize_t on_getdelim(char** line, size_t* size, int delimiter, FILE* file) {
  const ssize_t result = real.getdelim(line, size, delimiter, file);
  send(Notice::input, file, *line, static_cast<size_t>(std::max<ssize_t>(result, 0)));
  return result;
}

ssize_t on_getline(char** line, size_t* size, FILE* file) {
  return on_getdelim(line, size, '\n', file);
}

} // namespace

void watch_transfers() {
  static constinit Redirector redirector(Reach::runtime);
  if (!redirector.has_new_libraries()) {
    return;
  }
  look_up_next("vsnprintf", real.vsnprintf);
  redirector.redirect_calls(std::array{hook("write", on_write, &real.write),
                                       hook("writev", on_writev, &real.writev),
                                       hook("fwrite", on_fwrite, &real.fwrite),
                                       hook("fwrite_unlocked", on_fwrite),
                                       hook("fputs", on_fputs, &real.fputs),
                                       hook("fputs_unlocked", on_fputs),
                                       hook("puts", on_puts, &real.puts),
                                       hook("fputc", on_fputc, &real.fputc),
                                       hook("putc", on_fputc),
                                       hook("putchar", on_putchar),
                                       hook("vfprintf", on_vfprintf, &real.vfprintf),
                                       hook("vprintf", Printing<>::with_list),
                                       hook("__vfprintf_chk", Printing<FILE*, int>::with_list),
                                       hook("printf", Printing<>::with_dots),
                                       hook("fprintf", Printing<FILE*>::with_dots),
                                       hook("__printf_chk", Printing<int>::with_dots),
                                       hook("__fprintf_chk", Printing<FILE*, int>::with_dots),
                                       hook("read", on_read, &real.read),
                                       hook("fread", on_fread, &real.fread),
                                       hook("fgets", on_fgets, &real.fgets),
                                       hook("fgetc", on_fgetc, &real.fgetc),
                                       hook("getc", on_fgetc),
                                       hook("getchar", on_getchar),
                                       hook("getdelim", on_getdelim, &real.getdelim),
                                       hook("__getdelim", on_getdelim),
                                       hook("getline", on_getline)});
}

} // namespace tacit::runtime
