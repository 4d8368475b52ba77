#!/usr/bin/env bash
# After SIGKILL of the program or of tacit, what is whole is read, and the rest is reported.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int half(int x) { return x / 2; }
int main(int argc, char **argv) {
  for (int i = 0; i < 300000; i++) half(rand() % 1000);
  if (argc > 1) {
    fprintf(fopen("pid.new", "w"), "%d\n", getpid());
    fflush(NULL);
    rename("pid.new", "pid");
    while (access("go", F_OK)) half(2), usleep(100);
    for (int i = 0; i < 3000000; i++) half(rand() % 1000);
  }
  puts("done");
}
EOF
tacit-cc -O2 a.c -o a
printf 'tacit 1\nfunction half\n  ensures return <= x\n' > "$spec"
printf 'tacit 1\nfunction half\n  requires x != 2\n' > wrong.tacit

tacit run -- ./a wait &
await test -e pid
kill -KILL "$(cat pid)"
exits 137 wait $!
exits 0 tacit check "$spec"
contains out 'was killed by SIGKILL, and was checked up to then'
exits 0 tacit infer -o learned.tacit
contains out '1 run ended by a signal'

rm pid
tacit run --fresh -- ./a wait > result &
await test -e pid
has_samples() { [ -n "$(find .tacit/traces -name '*.partial' -size +8k)" ]; }
await has_samples
kill -KILL $!
touch go
await grep -q 'done' result
refused 'the recording is incomplete' tacit check "$spec"
contains out 'its recording was interrupted at byte'
exits 0 tacit check --allow-incomplete "$spec"
exits 1 tacit check wrong.tacit

# A file that is cut anywhere gives no fewer samples than one that is cut earlier.
tacit run --fresh -- ./a
trace=$(echo .tacit/traces/*.trace)
size=$(wc -c < "$trace")
least=0
for cut in 0 3 14 20 150 $((size / 3)) $((2 * size / 3)) $((size - 1)); do
  head -c "$cut" "$trace" > cut.trace.partial
  keep_report report.json tacit check --format json wrong.tacit cut.trace.partial
  jq -e '.runs[0].complete == false' report.json > /dev/null
  count=$(jq '.runs[0].violations[0].count // 0' report.json)
  [ "$count" -ge "$least" ]
  least=$count
done
exits 1 tacit check --format json wrong.tacit
[ "$least" = "$(jq '.runs[0].violations[0].count' out)" ]

# Between two runs there is no trace that could say that the second is missing.
exits 137 tacit run --fresh -- sh -c './a; until [ -e .tacit/traces/*.trace ]; do sleep 0.05; done; kill -KILL $PPID; ./a'
refused 'runs may be missing: tacit was killed' tacit check "$spec"
refused 'runs may be missing' tacit diff .tacit/traces .tacit/traces
tacit run --fresh -- ./a
exits 0 tacit check "$spec"
