/* root: return >= 0
 * root: return * return <= n
 * root: (return + 1) * (return + 1) > n
 * root: odd == 2 * r + 1
 * root: square == r * r + 2 * r + 1
 */
#include "inputs.h"

int root(int n) {
  int r = 0, odd = 1, square = 1;
  while (square <= n) {
    r++;
    odd += 2;
    square += odd;
  }
  return r;
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) root(PICK(0, 500));
}
