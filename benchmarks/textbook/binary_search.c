/* search: requires sorted(a)
 * search: return >= -1
 * search: return < n
 * search: return >= 0 ==> a[return] == key
 * search: return < 0 ==> !(key in a)
 */
#include "inputs.h"

int search(const int *a, int n, int key) {
  int lo = 0, hi = n - 1;
  while (lo <= hi) {
    int mid = lo + (hi - lo) / 2;
    if (a[mid] == key)
      return mid;
    if (a[mid] < key)
      lo = mid + 1;
    else
      hi = mid - 1;
  }
  return -1;
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) {
    int a[200], n = PICK(0, 12), value = PICK(0, 20) - 10;
    for (int i = 0; i < n; i++)
      a[i] = value += PICK(0, 3);
    search(a, n, PICK(0, 40) - 10);
  }
}
