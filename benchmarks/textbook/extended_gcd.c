/* egcd: return == a * *x + b * *y
 * egcd: a % return == 0
 * egcd: b % return == 0
 * egcd: return > 0
 */
#include "inputs.h"

int egcd(int a, int b, int *x, int *y) {
  int r0 = a, r1 = b, x0 = 1, x1 = 0, y0 = 0, y1 = 1;
  while (r1 != 0) {
    int q = r0 / r1, r = r0 - q * r1, s = x0 - q * x1, t = y0 - q * y1;
    r0 = r1, r1 = r, x0 = x1, x1 = s, y0 = y1, y1 = t;
  }
  *x = x0;
  *y = y0;
  return r0;
}

int main(int argc, char **argv) {
  START();
  REPEAT(10) {
    int x, y;
    egcd(PICK(1, 300), PICK(1, 300), &x, &y);
  }
}
