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

cat > b.cc <<'EOF'
#include <string>
struct User { std::string key = "secret-field", name = "public-field"; };
namespace vault { template <int> std::string fetch() { return "secret-result"; } }
int login(const User &user) { return vault::fetch<1>() == user.key; }
int main() { return login({}); }
EOF
tacit-c++ b.cc -o b
tacit run -o more -- ./b
tacit export --to dtrace more -o more.dtrace
lacks more.dtrace secret
contains more.dtrace public-field

umask 0
touch a.html
tacit summarize -o a.summary
tacit infer
held login 'user->logins == orig(user->logins) + 1'
tacit review "$spec" --html a.html
[ "$(stat -c %a .tacit/traces/* all.dtrace a.summary "$spec.profile" a.html | sort -u)" = 600 ]
