#!/usr/bin/env bash
# The review page works in Chromium, and its server takes changes only from that page.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
cat >> queue.c <<'EOF'
const char *queue_label(void) { return "</script><img src=x onerror=\"document.title='run'\">\n\377"; }
EOF
sed -i 's/  queue_free(q);/  const char *queue_label(void); queue_label();\n&/' simulate.c
tacit-cc queue.c simulate.c -o simulate
learn 60 ./simulate
exits 0 tacit infer --all -o all.tacit
printf 'function queue_label\n  ensures %s\n' "$(grep -o 'return == ".*"' all.tacit)" >> "$spec"
sed -i '/^function queue_put/a\  requires 64 <= size && size <= 1500' "$spec"
printf 'tacit 1\nfunction queue_new(int capacity)\n  requires capacity > 7\n' > old.tacit
sed -i 's/q->count >= q->capacity/q->count > q->capacity/' queue.c
tacit-cc queue.c simulate.c -o faulty
tacit check --format json "$spec" -- ./faulty 101 > report.json 2> /dev/null || true
exits 0 tacit review "$spec" --html page.html --violations report.json --diff old.tacit
{ echo 'tacit 1' && seq 20000 | sed 's/\(.*\)\(.\)$/function f\1(int x)\n  requires x != \1\2/'; } > large.tacit
exits 0 tacit review large.tacit --html large.html

tacit review "$spec" > address &
trap 'kill $!; rm -rf "$work"' EXIT
until grep -q http address; do kill -0 $! && sleep 0.05; done
url=$(grep -o 'http://[^ ]*' address)
origin=${url%/*}
cp "$spec" before.tacit
status() { curl -s --noproxy '*' -o body -w '%{http_code}' "$@"; }
refused() { [ "$(status "$@")" = 403 ] || fail "not refused: $*"; }
reject=(-d "{\"id\": \"$(id_of 'q != NULL')\"}" "$origin/reject")
token=(-H "X-Tacit-Token: ${url#*=}")
[ "$(status "$url")" = 200 ] || fail "$(cat body)"
refused "$origin/"
refused -H 'Host: example.com' "$url"
refused --path-as-is "$origin/../queue.c?token=${url#*=}"
refused -H "Origin: $origin" "${reject[@]}"
refused "${token[@]}" "${reject[@]}"
refused "${token[@]}" -H 'Origin: http://example.com' "${reject[@]}"
cmp "$spec" before.tacit

/usr/bin/python3 "$root/tests/review_page.py" "$url"
contains "$spec" 'rejected   requires 64 <= size && size <= 1500'
contains "$spec" 'accepted   invariant capacity >= count'
contains "$spec" '# A "note" <b>'
contains "$spec" 'accepted   invariant count > -5'
