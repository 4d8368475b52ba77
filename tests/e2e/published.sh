#!/usr/bin/env bash
# Specs and reports are published, so they quote nothing secret. All the secrets here are made up.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir -p checkout/.git
cd checkout
cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
static char *kept;
static double rate;
int shift(int x) { return x + atoi(getenv("CODE")); }
int offset(int x) { return x + 40961; }
double scale(double x) { return x * atof(getenv("RATE")); }
int is_code(int x) { return x == atoi(getenv("CODE")); }
const char *pick(int on) { return on ? getenv("WORD") : kept; }
int main(int argc, char **argv) {
  kept = getenv("WORD");
  for (int i = 0, n = atoi(argv[1]); i < 8; i++) {
    shift(n * i), offset(n * i), scale(n + i), pick(i % 2);
    is_code(i % 2 ? atoi(getenv("CODE")) : n * 977 + i);
  }
}
EOF
tacit-cc a.c -o a
seq 40 | CODE=58213 RATE=3.71828 WORD=plum-4471 tacit run -- xargs -n1 ./a
secrets='5821[234]|3\.718|plum'
tacit infer --all -o all.tacit > /dev/null
[ "$(grep -oE "$secrets" all.tacit | sort -u | wc -l)" -ge 3 ]
tacit infer > /dev/null
exits 1 grep -E "$secrets" "$spec"
states offset 'return == x + 40961'
tacit summarize -o a.summary > /dev/null
tacit infer a.summary -o again.tacit > /dev/null
cmp "$spec" again.tacit
exits 0 tacit why "$spec" shift 'return == x + 58213'
contains out 'it quotes a value that the source does not hold'

cat > b.cc <<'EOF'
#include <cstdlib>
#include <fstream>
#include <string>
int weigh(const std::string &text) { return FACTOR * int(text.size()); }
static std::string word_in(const char *path) { std::string a, b; std::ifstream(path) >> a >> b; return b; }
int main(int, char **argv) {
  weigh(*argv[1] == 'e' ? "Bearer " + std::string(std::getenv("TOKEN") + 2) : *argv[1] == 'f' ? word_in(argv[2]) : argv[2]);
}
EOF
echo 'password walnut77 and more' > ../key
{ head -c 300000 /dev/zero | tr '\0' x; echo ' walnut78'; } > ../long
echo 'name public-word' > data
printf 'tacit 2\nfunction weigh\n  requires text == ""\n' > s.tacit
# leaks_nothing SOURCE COMMAND: stored traces are read where the variables are not set.
leaks_nothing() {
  local version format
  for version in 2 3; do
    PASSED=quince-5209 tacit run --fresh -o "v$version" -- env B="./b$version" sh -c "$2"
  done
  exits 1 tacit diff v2 v3
  mv out all
  contains all "$1"
  for format in text json sarif junit; do
    exits 1 tacit check --format $format s.tacit v2
    cat out >> all
    exits 1 env B=./b2 PASSED=quince-5209 tacit check --format $format s.tacit -- sh -c "$2"
    contains out "$1"
    cat out >> all
  done
  exits 1 grep -E 'almond|walnut|quince' all
}
tacit-c++ -DFACTOR=2 b.cc -o b2
tacit-c++ -DFACTOR=3 b.cc -o b3
# shellcheck disable=SC2016 # the inner shell expands these
{
  leaks_nothing 'text from $TOKEN' 'TOKEN=x-almond-8830 $B env'
  leaks_nothing "text from $(realpath ..)/key" '$B file ../key'
  leaks_nothing "text that may be from $(realpath ..)/long" '$B file ../long'
  leaks_nothing 'text from $PASSED' '$B argument $PASSED'
  leaks_nothing 'public-word' '$B file data'
}
