#!/usr/bin/env bash
# Input past a limit, and a compression bomb, are refused in 1 GiB of memory.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

# A sanitizer needs more address space than that.
capped() { (grep -q '__[at]san_init' "$bin/tacit" || ulimit -v 1048576; exec "$@"); }
repeat() { { yes "$2" || true; } | head -n "$1"; }
row() { repeat "$1" "$2" | paste -sd "$3"; }
python3 "$root/tests/bombs.py"

refused 'line.dtrace.gz:1: there are more than 16,777,216 bytes in a line' capped tacit infer line.dtrace.gz
refused 'as a compression bomb does' capped tacit infer blank.dtrace.gz
for bomb in calls.dtrace.gz declarations.dtrace.gz chunk.trace calls.trace functions.trace probes.trace \
  catalogue.trace section.summary runs.summary; do
  refused 'is a compression bomb' capped tacit infer "$bomb"
  contains out "error: $bomb:"
done
refused 'wide.trace: byte 16: there are more than 20,000 variables' capped tacit infer wide.trace

truncate -s 20G huge.csv huge.tacit tacit.conf
refused 'huge.csv: there are more than 268,435,456 bytes' capped tacit infer huge.csv
refused 'huge.tacit: there are more than' capped tacit show huge.tacit
refused '/dev/zero: there are more than' capped tacit show /dev/zero
touch a.c
refused 'tacit.conf: there are more than 1,048,576 bytes' capped tacit-cc -c a.c

row 1000000 x , > wide.csv
refused 'wide.csv:1: there are more than 20,000 variables' capped tacit infer wide.csv
{ seq -s , -f 'c%g' 10000; repeat 100000 1,2; } > sparse.csv
refused 'there are more than 50,000,000 cells' capped tacit infer sparse.csv
{ echo 'ppt f:::POINT'; seq -f $'variable v%g\nrep-type int' 30000; } > wide.dtrace
refused 'wide.dtrace:40002: there are more than 20,000 variables' capped tacit infer wide.dtrace

spec_of() { printf 'tacit 1\nfunction f\n' && cat; }
for piece in '(' '!' '*' 'x+' 'a[' 'abs(' '{' 'x==>'; do
  echo "ensures $(row 100000 "$piece" '\0')" | spec_of > deep.tacit
  refused 'nested too deeply' capped tacit show deep.tacit
done
echo "ensures $(row 100000 a .)" | spec_of > long.tacit
refused 'long.tacit:3:9: the name is too long' capped tacit show long.tacit
echo "ensures x in {$(row 1000000 1 ,)}" | spec_of > long.tacit
refused 'long.tacit:3: there are more than 1,048,576 bytes in a line' capped tacit show long.tacit
repeat 200 "ensures x in {$(row 50000 1 ,)}" | spec_of > many.tacit
refused 'terms in a spec' capped tacit show many.tacit
[ ! -e "$spec" ]
