#!/usr/bin/env bash
# Exported traces read back with the same facts, and a spec prints in Daikon's layout.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
tacit-cc -O2 queue.c simulate.c -o simulate
learn 15 ./simulate
exits 0 tacit show --format daikon --function queue_put "$spec"
contains out '..queue_put(Queue *q, int size):::ENTER'
contains out 'q != null'
contains out 'q->offered == orig(q->offered) + 1'
cp "$spec" native.tacit
tacit learn -o live.tacit -- sh -c 'seq 1 15 | xargs -n1 ./simulate > /dev/null'
cmp native.tacit live.tacit

tacit export --to dtrace -o exported
gzip exported/*1-1-*
rm -r .tacit "$spec"
mkdir .tacit
mv exported .tacit/traces
tacit infer
states queue_put 'q->offered == orig(q->offered) + 1'
states queue_get 'q->count <= orig(q->count)'
held queue_get 'q->offered == q->sent + q->dropped + q->count'
python3 "$root/tests/dtrace_rules.py" .tacit/traces/*.dtrace

# Executions in one file are runs, and a pipe will do.
zcat -f .tacit/traces/* > joined.dtrace
exits 0 tacit infer - -o piped.tacit < <(cat joined.dtrace)
contains out 'from 15 runs'
mkfifo pipe.dtrace
gzip -c joined.dtrace > pipe.dtrace &
exits 0 tacit check "$spec" pipe.dtrace

cat > forms.cc <<'EOF'
#include <thread>
struct Box {
  int cap = 8, n = 0;
  void put() { n = (n + 1) % cap; }
};
int halve(int n) {
  if (n % 2 != 0) throw n;
  return n / 2;
}
void bump(int &x) { x += 3; }
int main() {
  Box box;
  for (int i = 0; i < 140; i++) {
    int x = i * 7 % 31;
    std::thread(bump, std::ref(x)).join();
    box.put();
    try { halve(i); } catch (int) {}
  }
}
EOF
tacit-c++ forms.cc -o forms
tacit run -o forms.d -- ./forms
tacit export --to dtrace forms.d -o forms.dtrace
python3 "$root/tests/dtrace_rules.py" forms.dtrace
contains forms.dtrace 'ppt Box:::OBJECT'
exits 0 tacit infer --all forms.dtrace -o forms.tacit
contains forms.tacit 'x == orig(x) + 3'
contains forms.tacit 'type Box'
contains forms.tacit 'n % 2 == 1'
