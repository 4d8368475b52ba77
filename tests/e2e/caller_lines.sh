#!/usr/bin/env bash
# A caller is shown at the line of its call, with or without -g.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
int leaf(int x) { return x; }
int descend(int n) {
  leaf(1);
  if (n > 0)
    return descend(n - 1);
  return leaf(-1);
}
int main(void) {
  leaf(2);

  descend(1);
}
EOF
printf 'tacit 1\nfunction leaf\n  requires x > 0\n' > "$spec"
for flags in -O0 -O2 '-O2 -g' '-O2 -g -flto -fuse-ld=lld'; do
  read -ra words <<< "$flags"
  tacit-cc "${words[@]}" a.c -o a
  broken 'x > 0' 1 ./a
  jq -e '.runs[0].violations[0].callers == ["descend at a.c:6", "descend at a.c:5", "main at a.c:11"]' live.json
done
