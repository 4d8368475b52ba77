/* divide: x == return * y + *rest
 * divide: ensures 0 <= *rest
 * divide: ensures *rest < y
 * divide: x == q * y + r
 */
#include "inputs.h"

int divide(int x, int y, int *rest) {
  int q = 0, r = x;
  while (r >= y) {
    r -= y;
    q++;
  }
  *rest = r;
  return q;
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) {
    int rest;
    divide(PICK(0, 200), PICK(3, 30), &rest);
  }
}
