/* total: return == sum(a)
 * total: s == sum(a[0 : i])
 * largest: requires n > 0
 * largest: 0 <= return && return < n
 * largest: a[return] == max(a)
 * reverse: reversed(a, orig(a))
 */
#include "inputs.h"

int total(const int *a, int n) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

int largest(const int *a, int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > a[best])
      best = i;
  return best;
}

void reverse(int *a, int n) {
  for (int i = 0, j = n - 1; i < j; i++, j--) {
    int t = a[i];
    a[i] = a[j];
    a[j] = t;
  }
}

int main(int argc, char **argv) {
  START();
  REPEAT(8) {
    int a[200], n = PICK(1, 10);
    for (int i = 0; i < n; i++)
      a[i] = PICK(0, 100) - 50;
    total(a, n);
    largest(a, n);
    reverse(a, n);
  }
}
