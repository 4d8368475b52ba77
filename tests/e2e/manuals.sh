#!/usr/bin/env bash
# Each command has help with an example, a man page and completion, and Clang is asked for by name.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

share=$bin/../share
tacit --version | grep -Ex 'tacit [0-9]+\.[0-9]+\.[0-9]+'
tacit-cc --version > version
head -1 version | grep -F "$("${TACIT_CLANG:-clang-19}" --version | sed -n 1p)"
contains version "$(tacit --version)"
tacit-c++ --help > help
contains help '--tacit-exclude-variable=GLOB'
contains help 'OVERVIEW: clang'

commands=$(tacit --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
[ "$(wc -w <<< "$commands")" -ge 15 ]
for command in $commands; do
  tacit "$command" --help > help
  sed -n '/^Examples:/,$p' help | grep -q "tacit $command" || fail "no example in: $(cat help)"
  mandoc -T ascii -O width=200 "$share/man/man1/tacit-$command.1" | sed 's/.\x08//g' > page
  sed -n '/^Options:/,/^$/p' help | grep -oE -- '--[a-z-]+' | while read -r flag; do contains page "$flag"; done
  # An example's flags must exist.
  grep -o "tacit $command .*" help | sed 's/ -- .*//' | { grep -oE -- ' --?[a-z-]+' || true; } |
    while read -r flag; do grep -qE -- "^  (\S+,)?${flag}[ ,]" help || fail "$command has no $flag"; done
done
mandoc -T lint -W error "$share"/man/man1/*.1

# shellcheck source=/dev/null
source "$share/bash-completion/completions/tacit"
completes() {
  COMP_WORDS=(tacit "${@:2}") COMP_CWORD=$(($# - 1))
  local -
  set +E # a compgen that matches nothing is no failure
  _tacit
  [ "${COMPREPLY[*]}" = "$1" ] || fail "'${*:2}' gave '${COMPREPLY[*]}'"
}
completes check ch
completes --strict -j 2 check a.tacit --st
completes 'json junit' check --format j
completes '' check a.t
completes '' run -- make --fr
mkdir second
ln -s "$bin/tacit-cc" second
PATH=$PATH:$work/second completes tacit-cc run -- tacit-cc

mkdir -p other/bin other/lib/clang/14
printf '#!/bin/sh\n' > other/bin/clang
chmod +x other/bin/clang
touch a.c
TACIT_CLANG=other/bin/clang refused "other/bin/clang is not that; install it with 'apt install clang-19'" tacit-cc -c a.c
TACIT_CLANG=/absent/clang refused 'tacit needs Clang 18 to 22, and /absent/clang was not found' tacit-c++ -c a.c
TACIT_CLANG=clang-19 tacit-cc -c a.c
CXX=g++ exits 1 cmake -S "$root" -B build
contains out 'tacit needs Clang 18 to 22'
