#!/usr/bin/env bash
# `tacit compare` fails on what gets out, names its cause, and lets all else pass.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
cat > price.c <<'END'
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static int rate(int items) { return items >= 10 ? 90 : 100; }
static int class_of(int items) { return items > 5 ? 2 : 1; }
int price(int items) { return class_of(items) > 0 ? items * rate(items) : -1; }
int refund(int items) { return -items; }
long stamp(void) { return time(NULL) + getpid(); }
int where(void) { return sizeof __FILE__; }
void greet(void) { puts("hello"); }
END
cat > test_price.c <<'END'
#include <stdlib.h>
int price(int), where(void);
long stamp(void);
void greet(void);
int main(int argc, char **argv) {
  stamp(), where(), greet();
  return price(atoi(argv[1])) < 0;
}
END
echo '$CC "$PWD/price.c" test_price.c -o t && for n in 1 7 10 12; do ./t $n || exit; done' > check.sh
echo out > .gitignore
commit_all base
compare() { tacit compare main "$@" -- sh check.sh; }

exits 0 compare
contains out '4 runs compared'
contains out 'left out as noise, since it varied between runs of the base: return of stamp'

sed -i 's/items >= 10/items > 10/; s/return -items/return 0 - items - 1/' price.c
git status --porcelain > ../status
cp .git/index ../index
exits 1 compare
contains out 'has been recorded before'
contains out 'price.c:4: rate got the same inputs and gave another result'
contains out 'return = 100, was 90'
contains out 'given items = 10'
contains out 'in ./t 10'
contains out 'this change edited it'
contains out 'it got out through price: return = 1000, was 900'
contains out 'refund is new or edited, and no test reaches it'
cmp .git/index ../index
git status --porcelain | cmp - ../status
keep_report ../json compare --format json
jq -e '.findings | length == 1 and .[0].function == "rate" and .[0].spread == ["price"]' ../json
keep_report ../sarif compare --format sarif
jq -e '."$schema" and (.runs[0] | (.tool.driver.rules | all(.fullDescription and .help)) and
  (.results[0] | .level == "error" and .locations[0].physicalLocation.artifactLocation.uri == "price.c"))' ../sarif
exits 1 compare --format markdown
contains out '### tacit: behaviour changed'

exits 0 compare --accept 'ra*'
git switch -qc change
git commit -qam $'Ten items get no discount\n\nTacit-Accept: rate'
exits 0 compare
contains out 'Accepted changes'
git switch -q main

# Renumbering stays inside.
sed -i 's/? 2 : 1/? 4 : 3/' price.c
exits 0 compare
exits 1 compare --inner
contains out 'Inner changes'
contains out 'class_of got the same inputs'
git checkout -q .

sed -i 's/hello/hullo/' price.c
exits 1 compare
contains out 'output = "hullo\n", was "hello\n"'
git checkout -q .

# Tests come, go and gain calls, and a function is rewritten to the same effect.
sed -i 's/1 7 10/2 7 10/' check.sh
sed -i 's/stamp(),/price(99), stamp(),/' test_price.c
sed -i 's/items >= 10 ? 90 : 100/items < 10 ? 100 : 90/' price.c
exits 0 compare --inner
contains out '1 new test: ./t 2'
contains out '1 removed test: ./t 1'
contains out 'rate was edited, and no test tells its results from the old ones'
git checkout -q .

sed -i 's/^int price(int items) {/& if (items == 7) __builtin_trap();/' price.c
exits 1 compare
contains out 'price got the same inputs and never returned'
