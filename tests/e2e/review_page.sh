#!/usr/bin/env bash
# The review page works in Chromium and Firefox, and its server takes changes only from that page.
# TACIT_REVIEW_SEEDS="3 4" makes the random sessions long, with those seeds.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
cat >> queue.c <<'EOF'
const char *queue_label(void) { return "</script><img src=x onerror=\"document.title='run'\">\n\377"; }
EOF
sed -i 's/  queue_free(q);/  const char *queue_label(void); queue_label();\n&/' simulate.c
tacit-cc queue.c simulate.c -o simulate
learn 60 ./simulate
# Each test starts a server, which is quicker with few traces.
seq 3 | tacit run -o few -- xargs -n1 ./simulate > /dev/null
exits 0 tacit infer --all -o all.tacit
printf 'function queue_label\n  ensures %s\n' "$(grep -o 'return == ".*"' all.tacit)" >> "$spec"
sed -i '0,/^function queue_put.*/s//&\n  requires 64 <= size \&\& size <= 1500/' "$spec"
# Saving lays the typed lines out.
exits 0 tacit review "$spec" --reset "$(id_of 'q != NULL')"
printf 'tacit 1\nfunction queue_new(int capacity)\n  requires capacity > 7\n' > old.tacit
sed -i 's/q->count >= q->capacity/q->count > q->capacity/; s/q->sent++/q->sent += 2/' queue.c
sed -i 's/^int main.*{$/& if (argv[1][0] == 99) abort();/' simulate.c
tacit-cc queue.c simulate.c -o faulty
keep_report report.json tacit check --format json "$spec" -- sh -c './faulty 101 && ./faulty crash'
cat > compared.json <<'EOF'
{"base": {}, "findings": [{"function": "queue_put", "file": "queue.c", "line": 25, "what": "gave another result",
  "outward": true, "accepted": false, "edited": true, "ending": "", "inputs": {}, "runs": ["a"], "spread": [],
  "changes": [{"name": "return", "now": "true", "was": "false"}]}]}
EOF
cat > mutants.json <<'EOF'
{"schemaVersion": "2", "files": {"queue.c": {"mutants": [
  {"status": "Survived", "description": "queue_get: a fault", "location": {"start": {"line": 30}}}]}}}
EOF
exits 0 tacit review "$spec" --html page.html --violations report.json --diff old.tacit --report compared.json --report mutants.json
exits 2 tacit review "$spec" --html page.html --report old.tacit
contains out 'old.tacit: this is not a JSON report'
cat > forms.cc <<'EOF'
int total;
typedef struct {
  int low, high;
} Range;
template <class T = int>
T larger(T a, T b) { return a; }
void count(int n) {
  int i = 0;
  while (i < n) i++;
}
EOF
cat > forms.tacit <<'EOF'
tacit 2
program
  invariant total >= 0
type Range
  invariant low <= high
function larger<int>(int a, int b)
  requires a >= b
function count(int n)
  loop while (i < n)
    invariant i <= n
source forms.cc
EOF
exits 0 tacit review forms.tacit --html forms.html
{ echo 'tacit 1'; seq 20000 | sed 's/\(.*\)\(.\)$/function f\1(int x)\n  requires x != \1\2/'; } > large.tacit
exits 0 tacit review large.tacit --html large.html

mkdir changed
head -n 801 large.tacit > many.tacit
head -n 929 large.tacit > changed/many.tacit
{ echo 'tacit 1'; tail -n 72 large.tacit; } > changed/old.tacit
exits 0 env -C changed tacit review many.tacit --diff old.tacit --html ../changes.html
# The traces are older than this edit, which moves every function down.
sed -i '1i // 1\n// 2\n// 3\n// 4\n// 5\n// 6' queue.c
trap 'jobs -p | xargs kill; clean_up' EXIT
tacit review "$spec" > address &
await grep -qs http address
url=$(grep -o 'http://[^ ]*' address)
origin=${url%/*}
cp "$spec" before.tacit
status() { curl -s --noproxy '*' -o body -w '%{http_code}' "$@"; }
refused() { [ "$(status "$@")" = 403 ] || fail "not refused: $*"; }
steps=$(jq -n --arg id "$(id_of 'q != NULL')" '{steps: [{key: "1", action: "reject", lines: [{$id, status: "inferred"}]}]}')
reject=(-d "$steps" "$origin/save")
token=(-H "X-Tacit-Token: ${url#*=}")
[ "$(status "$url")" = 200 ] || fail "$(cat body)"
refused "$origin/"
refused -H 'Host: example.com' "$url"
refused --path-as-is "$origin/../queue.c?token=${url#*=}"
refused -H "Origin: $origin" "${reject[@]}"
refused "${token[@]}" "${reject[@]}"
refused "${token[@]}" -H 'Origin: http://example.com' "${reject[@]}"
cmp "$spec" before.tacit

# shellcheck disable=SC2086 # it is a list
/usr/bin/python3 -B "$root/tests/review_page.py" ${TACIT_REVIEW_SEEDS:-}

exits 0 tacit review many.tacit --reject all --function '^f1$' --search 'x!=1'
[ "$(tacit show many.tacit --status rejected --kind requires | grep -c 'x != ')" = 10 ]
exits 0 tacit review "$spec" --accept "$(id_of 'capacity >= count')"
tacit show "$spec" --ids --status accepted > shown
contains shown "# $(id_of 'capacity >= count')"
