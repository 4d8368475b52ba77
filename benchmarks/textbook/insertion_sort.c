/* sort: ensures sorted(a)
 * sort: permutation(a, orig(a))
 */
#include "inputs.h"

void sort(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int value = a[i], j = i;
    for (; j > 0 && a[j - 1] > value; j--)
      a[j] = a[j - 1];
    a[j] = value;
  }
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) {
    int a[200], n = PICK(0, 12);
    for (int i = 0; i < n; i++)
      a[i] = PICK(0, 100) - 50;
    sort(a, n);
  }
}
