/* partition: permutation(a, orig(a))
 * partition: 0 <= return && return < n
 * partition: a[return] == orig(a[n - 1])
 * partition: all(a[0 : return] <= a[return])
 */
#include "inputs.h"

int partition(int *a, int n) {
  int pivot = a[n - 1], store = 0;
  for (int i = 0; i < n; i++)
    if (a[i] < pivot || i == n - 1) {
      int t = a[i];
      a[i] = a[store];
      a[store++] = t;
    }
  return store - 1;
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) {
    int a[200], n = PICK(1, 10);
    for (int i = 0; i < n; i++)
      a[i] = PICK(0, 100) - 50;
    partition(a, n);
  }
}
