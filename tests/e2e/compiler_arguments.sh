#!/usr/bin/env bash
# tacit-cc reads a command line as Clang does, and says so when it leaves code uninstrumented.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'int half(int x) { return x / 2; }' > half.c
echo 'int half(int); int main(void) { return half(1); }' > main.c
tacit-cc -c main.c

# records FUNCTION: ./a.out does. What was recorded stays in ./all.dtrace.
records() {
  tacit run --fresh -- ./a.out
  tacit export --to dtrace -o all.dtrace
  contains all.dtrace "$1("
  rm a.out
}

cp half.c half.txt
for language in '-x c' -xc --language=c '--language c'; do
  # shellcheck disable=SC2086
  tacit-cc main.o $language half.txt
  records half
done
for extension in CC C++ CXX; do
  echo 'int third(int x) { return x / 3; } int main() { return third(1); }' > "third.$extension"
  tacit-c++ "third.$extension"
  records third
done
tacit-cc --compile -Werror half.c --output half.o
ar rc libwhole.a main.o half.o
tacit-cc -static -L. -lwhole
records half

# Response files: nested, in UTF-16, with tacit's flags, and from a pipe.
printf '"half.c" @inner' > outer
echo 'main.c --tacit-exclude-function=main' | iconv -t UTF-16 > inner
tacit-cc @outer
records half
lacks all.dtrace 'main('
tacit-cc @<(echo main.o -- half.c)
records half
echo @circle > circle
exits 1 tacit-cc @circle
contains out 'recursive expansion'

for compiler in gcc 'ccache gcc -m64' 'env A=1 nice -n 5 gcc'; do
  # shellcheck disable=SC2086
  tacit-cc --tacit-instead-of $compiler half.c main.o
  records half
done

# A preprocessed file keeps the names of its sources, so its exclusions hold.
mkdir vault
echo 'static int hidden(int x) { return x; }' > vault/hidden.h
printf '#include "vault/hidden.h"\nint half(int x) { return hidden(x) / 2; }' > both.c
for flag in -save-temps -save-temps=obj -no-integrated-cpp -fembed-bitcode; do
  tacit-cc -O2 $flag --tacit-exclude-file=vault both.c main.o
  records half
  lacks all.dtrace hidden
done
tacit-cc -save-temps both.c main.o
printf 'tacit 1\nfunction half\n  ensures return == 1\n' > wrong.tacit
exits 1 tacit check wrong.tacit -- ./a.out
contains out 'both.c:2: violated'
tacit-cc -Xclang -disable-llvm-passes half.c main.o
records half

echo 'export module parts; export int third(int x) { return x / 3; }' > parts.cppm
echo 'import parts; int main() { return third(1); }' > user.cc
tacit-c++ -std=c++20 --precompile parts.cppm
tacit-c++ -std=c++20 -c parts.pcm
tacit-c++ -std=c++20 -fprebuilt-module-path=. user.cc parts.o
records third
tacit-cc -emit-ast half.c
tacit-cc half.ast main.o
records half

printf '#include <tacit.h>\nvoid f(void) { tacit_begin_run("x"); }' > hints.c
for flag in -m32 -mx32 --target=riscv64-linux-gnu --target=x86_64-windows-gnu; do
  exits 0 tacit-cc $flag -Werror -S hints.c
  contains out 'warning: tacit: hints.c: not instrumented'
  lacks hints.s __tacit
done
exits 0 tacit-cc -m32 -m64 half.c main.o
[ ! -s out ]
records half
exits 0 tacit-cc -x objective-c -c half.c
contains out 'Objective-C methods are not instrumented'
