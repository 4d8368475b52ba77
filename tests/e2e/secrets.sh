#!/usr/bin/env bash
# Files with a program's data are private, and an excluded variable is in none of them.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <string.h>
struct key { char bytes[16]; };
struct user { const char *name; struct key *key; int logins; };
const char *api_token = "secret-global";
const char *fetch(void) { return "secret-result"; }
const char *greet(void) { return "public-result"; }
int login(struct user *user, const char *password) { return user->logins++ + !strcmp(password, api_token); }
int main(void) {
  struct key key = {"secret-field"};
  struct user user = {"public-field", &key};
  fetch(), greet(), login(&user, "secret-argument");
}
EOF
dump() {
  tacit-cc a.c -o a
  tacit run --fresh -- ./a
  tacit export --to dtrace -o all.dtrace
}
dump
[ "$(grep -o 'secret-[a-z]*' all.dtrace | sort -u | wc -l)" = 4 ]
printf 'exclude-variable = %s\n' password 'user->key' '*_token' 'return in fetch' > tacit.conf
dump
lacks all.dtrace secret
contains all.dtrace public-field
contains all.dtrace public-result

umask 0
tacit summarize -o a.summary
tacit infer
held login 'user->logins == orig(user->logins) + 1'
tacit review "$spec" --html a.html
[ "$(stat -c %a .tacit/traces/* all.dtrace a.summary "$spec.profile" a.html | sort -u)" = 600 ]
