#!/usr/bin/env bash
# A dormant recursion goes as deep as a plain one, and is still recorded on request.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <cstdlib>
struct Link { Link *next, *other; long weight; };
long total(const Link* link) { return link ? link->weight + total(link->next) : 0; }
inline bool is_odd(const Link* link);
inline bool is_even(const Link* link) { return !link || is_odd(link->next); }
inline bool is_odd(const Link* link) { return link && is_even(link->next); }
int main(int, char** argv) {
  Link* head = nullptr;
  const long count = atol(argv[1]);
  for (long i = 0; i < count; i++) head = new Link{head, nullptr, 1};
  return total(head) != count || !is_even(head);
}
EOF
tacit-c++ -O2 -g -Xclang -llvm-verify-each -fverify-intermediate-code a.cc -o a
(ulimit -s 1024 && ./a 1000000)
printf 'tacit 1\nfunction total\n  ensures return < 0\n' > "$spec"
broken 'return < 0' 11 ./a 10

# Recording cannot keep the frames small, and says so.
ulimit -s 1024
exits 139 tacit run -- ./a 1000000
contains out 'a stack was full or nearly so'
exits 0 tacit run -- ./a 1000
lacks out stack
