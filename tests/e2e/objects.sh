#!/usr/bin/env bash
# How objects are linked is learned with no predicates, holds on larger runs, and catches each fault
# in the call that made it, recorded or compiled in.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

tacit-cc "$root/tests/linked.c" -o linked
learn 60 ./linked
states car 'a != NULL ==> a->b == this'
states car 'a != NULL ==> weight <= a->weight'
states car 'acyclic(a)'
states train 'p != NULL ==> p->b == NULL'
states train 'q == last(p, a)'
states train 'n == nodes(p, a)'
states hook 'incoming() > 0 && cw != NULL ==> cw->ccw == this'
states hook 'incoming() > 0 ==> ring(cw)'
states rail 'hung == nodes(home.cw, cw)'
states fork 'way[0] != NULL ==> last(way[0], way[1])->mark <= mark'
states fork 'acyclic(way[0], way[1])'
states fork 'incoming(way[0]) + incoming(way[1]) <= 1'
states twig 'x != NULL && x->x != NULL ==> x->z == this'
states box 'w != NULL ==> w->u == u'
states box 'v != NULL ==> v->u == this'

exits 0 tacit why "$spec" car 'a->a == NULL'
contains out 'was refuted by this sample'
contains out 'object = train->p'

# Only the lines on links are left to catch the faults.
{
  echo 'tacit 3'
  sed -n '/^type/,/^$/p' "$spec" | grep -E '^type|^  invariant.*(->|\()'
} > links.tacit
tacit-cc --tacit-enforce=links.tacit "$root/tests/linked.c" -o enforcing
for seed in 101 102 103; do
  exits 0 tacit check links.tacit -- ./linked "$seed" 0 700
  exits 0 ./enforcing "$seed" 0 700
done

culprits=(- couple couple uncouple uncouple uncouple hang plant plant nest grow)
for fault in $(seq 10); do
  exits 1 tacit check links.tacit -- ./linked 104 "$fault" 30
  grep -A1 -m1 violated out > recorded
  contains recorded "violated on exit from ${culprits[fault]}: "
  lacks recorded 'broken ='
  exits 134 ./enforcing 104 "$fault" 30
  contains out "violated on exit from ${culprits[fault]}: "
  contains out "$(grep -o 'object = [^,]*' recorded)"
done

printf 'tacit 3\ntype Car\n  invariant a->b == this\n' > alias.tacit
exits 1 tacit check alias.tacit -- ./linked 104 2

printf 'tacit 3\ntype car\n  invariant acyclic(aa)\n' > typo.tacit
refused "did you mean 'acyclic(a)'?" tacit check typo.tacit -- ./linked 1
printf 'tacit 3\ntype car\n  invariant nodes(a + 1, b) > 0\n' > typo.tacit
refused 'nodes() takes the names of links' tacit check typo.tacit -- ./linked 1

cp "$root/tests/linked.c" .
exits 0 tacit annotate --all links.tacit linked.c
contains out '+  assert(!outer->v || outer->v->u == outer);'
