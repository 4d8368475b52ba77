/* The seeds called "forms" were recorded from this, with --tacit-loops=scan and arguments 1 to 4. */
#include <stdlib.h>
enum mode { off, slow, fast };
struct box { int count; unsigned flags : 3; double level; enum mode mode; struct box *next; };
unsigned long total;
int scan(const int *a, int n, const char *s) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > a[best]) best = i;
  if (s[0] == 'x') return -1;
  return best;
}
void fill(struct box *b, double x) { b->count++; b->level += x; b->mode = x > 1; total += b->count; }
int main(int argc, char **argv) {
  int k = atoi(argv[1]), a[4] = {k, 7, -k, 3 * k};
  struct box b = {.flags = k};
  for (int i = 0; i < 3; i++) fill(&b, scan(a, 1 + (i + k) % 4, i == k ? "xy" : "abc") / 2.0);
}
