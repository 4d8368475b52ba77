/* Sets: all(parents[] >= 0)
 * Sets: all(parents[] < n)
 * Sets: 1 <= groups && groups <= n
 * find: s->parents[return] == return
 * find: 0 <= return && return < s->n
 * find: unchanged(s->groups)
 * unite: return ==> s->groups == orig(s->groups) - 1
 * unite: !return ==> unchanged(s->groups)
 */
#include "inputs.h"

typedef struct { int *parents; int n, groups; } Sets;

int find(Sets *s, int x) {
  while (s->parents[x] != x)
    x = s->parents[x] = s->parents[s->parents[x]];
  return x;
}

bool unite(Sets *s, int a, int b) {
  a = find(s, a);
  b = find(s, b);
  if (a == b)
    return false;
  s->parents[a] = b;
  s->groups--;
  return true;
}

Sets *make_sets(int n) {
  Sets *s = malloc(sizeof *s);
  s->parents = malloc(n * sizeof(int));
  s->n = s->groups = n;
  for (int i = 0; i < n; i++)
    s->parents[i] = i;
  return s;
}

int main(int argc, char **argv) {
  START();
  Sets *s = make_sets(PICK(2, 14));
  REPEAT(15) unite(s, rand() % s->n, rand() % s->n);
}
