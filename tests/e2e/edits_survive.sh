#!/usr/bin/env bash
# No command overwrites what a person, or another command, saved while it ran.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root/tests/jar.c" .
tacit-cc jar.c -o jar
learn 60 ./jar
mapfile -t ids < <(tacit show --format json "$spec" | jq -r '.invariants[] | select(.enforced) | .id')
[ "${#ids[@]}" -ge 8 ] || fail "too few lines: $(cat "$spec")"
count() { tacit show --format json "$spec" | jq "[.invariants[] | select($1)] | length"; }

tacit learn -- sh -c 'touch started; until [ -e edited ]; do sleep 0.05; done; seq 60 | xargs -n1 ./jar' &
learning=$!
await test -e started
exits 0 tacit review "$spec" --accept "${ids[0]}" "${ids[1]}" .tacit/traces
printf '\nfunction jar_fill\n  ensures return != 777\n  unsteady amount\n' >> "$spec"
sed -i "/# ${ids[2]}/s/^ */  observed /" "$spec"
touch edited
wait $learning
[ "$(count '.status == "accepted"')" = 2 ]
[ "$(count ".id == \"${ids[2]}\" and (.enforced | not)")" = 1 ]
contains "$spec" 'return != 777'
contains "$spec" 'unsteady   amount'

writers=()
for id in "${ids[@]:3:5}"; do
  tacit review "$spec" --reject "$id" &
  writers+=($!)
  tacit infer &
  writers+=($!)
done > /dev/null
for writer in "${writers[@]}"; do wait "$writer"; done
[ "$(count '.status == "rejected"')" = 5 ]
[ "$(count '.status == "accepted"')" = 2 ]
