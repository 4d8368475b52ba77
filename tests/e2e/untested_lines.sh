#!/usr/bin/env bash
# Each format of report names the lines that went untested, and why.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > ramp.c <<'EOF'
#include <stdlib.h>
void ramp(int *a, int n) { for (int i = 0; i < n; i++) a[i] = n > 40 ? -i : i; }
int idle(int x) { return x; }
int main(int argc, char **argv) {
  static int a[100];
  ramp(a, 5);
  ramp(a, atoi(argv[1]));
}
EOF
tacit-cc --tacit-max-elements=50 ramp.c -o ramp
printf 'tacit 1\nfunction ramp\n  ensures sorted(a)\n  ensures n < 0 ==> a[0] == 1\nfunction idle\n  ensures return == x\n' > "$spec"
exits 1 tacit check "$spec" -- ./ramp 50
for format in text json sarif junit; do
  exits 0 tacit check --format $format "$spec" -- ./ramp 51
  contains out 'too long to record; raise max-elements'
  contains out 'its premise was never met'
  contains out 'the function did not run'
done
exits 0 tacit check --format json "$spec" -- ./ramp 51
[ "$(jq -c '[.untested[] | [.spec_line, .samples, .exercised]]' out)" = '[[3,1,true],[4,0,false],[6,0,false]]' ]
exits 0 tacit check "$spec" -- ./ramp 51
contains out 'as far as it was recorded'
