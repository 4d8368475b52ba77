/* clamp: requires lo <= hi
 * clamp: lo <= return && return <= hi
 * clamp: x < lo ==> return == lo
 * clamp: x > hi ==> return == hi
 * clamp: lo <= x && x <= hi ==> return == x
 */
#include "inputs.h"

int clamp(int x, int lo, int hi) {
  if (x < lo)
    return lo;
  if (x > hi)
    return hi;
  return x;
}

int main(int argc, char **argv) {
  START();
  REPEAT(12) {
    int lo = PICK(0, 100) - 50;
    clamp(PICK(0, 200) - 80, lo, lo + PICK(0, 50));
  }
}
