#!/usr/bin/env bash
# What links and runs with Clang does so with --tacit-fuzz, and the search uses what a target brings.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'int result(void); int main(void) { return result(); }' > main.c
echo 'int result(void) { return 7; }' > result.c
tacit-cc --tacit-fuzz -c main.c result.c
ar rc libmain.a main.o
for linker in bfd lld; do
  tacit-cc --tacit-fuzz -fuse-ld=$linker result.o libmain.a -o program
  exits 7 ./program
done
exits 1 tacit-cc --tacit-fuzz result.o -o program # it has no main, and is no target

# Only the custom mutator can make an input whose first bytes are its checksum.
cat > target.c <<'END'
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
size_t LLVMFuzzerMutate(uint8_t *, size_t, size_t);
static uint64_t checksum(const uint8_t *data, size_t size) {
  uint64_t sum = 1;
  while (size--) sum = sum * 1000003 + *data++;
  return sum * 0x9E3779B97F4A7C15;
}
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  if (room < 9) return size;
  size = LLVMFuzzerMutate(data + 8, size < 8 ? 0 : size - 8, room - 8);
  uint64_t sum = checksum(data + 8, size);
  memcpy(data, &sum, 8);
  return size + 8;
}
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t sum = size < 9 ? 0 : checksum(data + 8, size - 8);
  int is_sound = size >= 9 && memcmp(data, &sum, 8) == 0;
  printf("size %g, %d\n", floor(size), is_sound && memchr(data + 8, '%', size - 8) ? VERSION : 0);
  return 0;
}
END
mkdir -p corpus/deeper
printf abc > corpus/a
printf abcde > corpus/deeper/b
tacit-cc --tacit-fuzz -DVERSION=1 -fsanitize=fuzzer target.c -o with_engine
tacit-cc --tacit-fuzz -DVERSION=2 target.c -lm -o alone
for program in ./with_engine ./alone; do
  exits 0 "$program" -runs=0 corpus
  contains out 'size 3,'
  contains out 'size 5,'
  [ "$("$program" corpus/a)" = 'size 3, 0' ]
  [ "$("$program" < corpus/a)" = 'size 3, 0' ]
done
exits 0 ./with_engine -runs=100
contains out 'Done 100 runs'
exits 1 tacit fuzz -j 1 --inputs corpus --first --time 300 --timeout 60 --against ./alone -- ./with_engine -runs=5 corpus
contains out 'where the old one wrote'

# The program holds only a hash of this word.
cat > hashed.c <<'END'
#include <stdint.h>
#include <stdio.h>
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t window = 0;
  int count = 0;
  for (size_t i = 0; i < size; i++) count += (window = window << 8 | data[i]) * 3 == 0x71225c00ff7a3921u * 3;
  printf("%d %d\n", count * VERSION, size > 20);
  return 0;
}
END
for version in 1 2; do tacit-cc --tacit-fuzz -DVERSION=$version hashed.c -o hashed$version; done
printf '\xef\xbb\xbf# words\r\n\r\n  odd@1 = "q\\"\\\\\\x00\\xFFz9!" \r\n"plain"\r\n' > words.dict
search=(tacit fuzz -j 1 --inputs corpus --first --time 300 --timeout 60 --against ./hashed1)
exits 1 "${search[@]}" --dict words.dict -- ./hashed2
exits 1 "${search[@]}" -- ./hashed2 -dict=words.dict -max_len=16
for bad in 'word' '"' '"a\n"' '"\x4"' '"a" # note'; do
  printf '"good"\n%s\n' "$bad" > bad.dict
  refused 'bad.dict:2: ' "${search[@]}" --dict bad.dict -- ./hashed2
done
refused 'absent.dict' "${search[@]}" --dict absent.dict -- ./hashed2
: > empty.dict
refused 'empty.dict: this dictionary has no words' "${search[@]}" --dict empty.dict -- ./hashed2
