#!/usr/bin/env bash
# `fuzz --against` gives no all-clear for what it has not compared.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir inputs
echo one > inputs/a
echo 'and two' > inputs/b
# versions COMPILER ARGS...: builds ./old and ./new, with NEW as 0 and as 1.
versions() {
  "$@" --tacit-fuzz -DNEW=0 -o old
  "$@" --tacit-fuzz -DNEW=1 -o new
}
search=(tacit fuzz -j 1 --inputs inputs --first --timeout 60 --against ./old)

# The C++ library's streams start afresh for each input, also when they have buffers of their own.
cat > streams.cc <<'END'
#include <iostream>
int main() {
  std::ios::sync_with_stdio(false);
  int total = 0;
  for (char c; std::cin.get(c);) total += c == '%' ? 1 + NEW : 0;
  std::cout << total;
}
END
versions tacit-c++ streams.cc
exits 1 "${search[@]}" --time 300 -- ./new
contains out 'in the new input "%"'

# A library that tacit did not build reads only once, which blinds both versions alike.
cat > once.c <<'END'
#include <stdio.h>
int next(void) { static int is_over; int c = is_over ? EOF : getchar(); is_over = c == EOF; return c; }
END
cat > uses_once.c <<'END'
#include <stdio.h>
int next(void);
int main(void) { int total = 0; for (int c; (c = next()) != EOF;) total += c == '%' ? 1 + NEW : 0; printf("%d\n", total); }
END
clang-19 -shared -fPIC once.c -o libonce.so
versions tacit-cc uses_once.c "$work/libonce.so"
exits 1 "${search[@]}" --time 300 -- ./new

# It takes a lock, removes its input, and has its result only in a file.
cat > pack.c <<'END'
#include <stdio.h>
#include <sys/stat.h>
int main(int argc, char **argv) {
  FILE *from = fopen(argv[1], "r");
  if (!from || mkdir(LOCK, 0700) != 0 || mkdir("result", 0700) != 0) return 1;
  FILE *to = fopen("result/packed", "w");
  for (int c; (c = getc(from)) != EOF;) putc(c == '%' ? c + NEW : c, to);
  fclose(from);
  fclose(to);
  return remove(argv[1]);
}
END
versions tacit-cc pack.c -DLOCK="\"$work/lock\""
exits 1 "${search[@]}" --time 300 -- ./new @@
contains out 'the program left the file "result/packed" otherwise'
[ ! -e lock ]

# A target prints nothing. Each change shows in another way, or not at all.
cat > library.c <<'END'
#include <stddef.h>
#include <time.h>
#define IS(change) (NEW && CHANGE == change)
static int inner(int c) { return c + IS(0); }
int score(const unsigned char *data, size_t size) { return size ? inner(*data) - IS(0) + (IS(1) & (*data == '%')) : 0; }
void measure(size_t size, int *half) { *half = (size + IS(2)) / 2; }
void visit(size_t size, void (*each)(int)) { for (size_t i = IS(3); i < size && i < 3; i++) each(0); }
long now(void) { struct timespec time; timespec_get(&time, TIME_UTC); return time.tv_nsec; }
END
cat > target.c <<'END'
#include <stddef.h>
int score(const unsigned char *, size_t);
void measure(size_t, int *), visit(size_t, void (*)(int));
long now(void);
static void on_item(int item) {}
static void use(const unsigned char *data, size_t size) { int half; now(); score(data, size); measure(size, &half); visit(size, on_item); }
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { use(data, size); return 0; }
END
tacit-cc --tacit-fuzz -c target.c
tacit-cc --tacit-fuzz -DNEW=0 -DCHANGE=0 library.c target.o -o old
for change in 1:score 2:measure 3:visit; do
  tacit-cc --tacit-fuzz -DNEW=1 -DCHANGE="${change%:*}" library.c target.o -o new
  exits 1 "${search[@]}" --time 300 -- ./new
  contains out "${change#*:}"
done
tacit-cc --tacit-fuzz -DNEW=1 -DCHANGE=0 library.c target.o -o new
exits 0 "${search[@]}" --time 2 -- ./new
contains out 'what its calls return was compared'
clang-19 -fsanitize=fuzzer -DNEW=0 -DCHANGE=0 library.c target.c -o old
refused 'no result of its calls could be compared' "${search[@]}" --time 1 -- ./new @@

cat > odd.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  if (*argv[1] == 'c') abort();
  if (*argv[1] == 'n') printf("%ld\n", time.tv_nsec);
  puts("usage: odd FILE");
}
END
tacit-cc --tacit-fuzz odd.c -o old
refused 'crashes or hangs on every example' "${search[@]}" -- ./old crash
refused 'output varies from run to run' "${search[@]}" --time 1 -- ./old noise
refused 'it may not read them' "${search[@]}" --time 1 -- ./old deaf
lacks out 'no difference'
