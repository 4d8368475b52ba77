/* Small functions, each with a fault that only two calls together show, if FAULT names it:
 * relations SEED. The faults ask a function, so that no recorded variable tells of them. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fault(int number) { return getenv("FAULT") && atoi(getenv("FAULT")) == number; }

unsigned name_hash(const char *name) {
  unsigned hash = 2166136261u + (fault(1) ? rand() % 2 : 0); /* an unset seed */
  while (*name) hash = (hash ^ *name++) * 16777619u;
  return hash >> 8;
}

int shard_of(int key) { return ((key * 2654435761u >> 16) + (fault(2) && rand() % 8 == 0)) % 61; }

int tax(int income) {
  int due = income > 3000 ? (income - 3000) * 2 / 5 + (fault(3) ? 300 : 400) : income / 5 - 200;
  return due < 0 ? 0 : due;
}

int backoff(int attempt) { return 40 * attempt + attempt * attempt / 3 - (fault(4) && attempt > 20 ? 90 : 0); }

int unit_price(int quantity) { return 20 + 900 / (quantity + 9) + (fault(5) && quantity % 16 == 0 ? 3 : 0); }

int pair_key(int a, int b) {
  int low = a < b ? a : b, high = a < b ? b : a;
  return (fault(6) && a - b == 1 ? a * 31 + b : low * 31 + high) * 7 % 101;
}

int distance(const char *a, const char *b) {
  int count = 0;
  for (; *a && *b; a++, b++) count += *a != *b;
  return count + strlen(a) + (fault(7) ? 0 : strlen(b));
}

int round_up(int size) { return size < 9 ? 8 : (size + (fault(8) && size == 48 ? 16 : 15)) / 16 * 16; }

void normalise(char *text) {
  char *to = text;
  for (int dropped = 0; *text; text++) {
    if (*text == '/' && text[1] == '/' && !(fault(9) && dropped++)) continue;
    *to++ = tolower(*text);
  }
  *to = 0;
}

unsigned to_gray(unsigned value) { return value ^ value >> 1; }
unsigned from_gray(unsigned code) {
  for (int shift = 1; shift < (fault(10) ? 8 : 16); shift *= 2) code ^= code >> shift;
  return code;
}

void escape(const char *text, char *out) {
  for (; *text; text++) out += sprintf(out, isalpha(*text) ? "%c" : "%%%02x", *text);
  *out = 0;
}
void unescape(const char *text, char *out) {
  for (; *text; text++) {
    unsigned code = *text;
    if (code == '%') sscanf(text + 1, "%2x", &code), text += 2;
    *out++ = fault(11) && code == '+' ? ' ' : code;
  }
  *out = 0;
}

static const char *word(void) { return (const char *[]){"a", "ab", "abc", "b", "bca", "cc"}[rand() % 6]; }

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 60; i++) {
    name_hash(word()), shard_of(rand() % 30), tax(rand() % 6000), backoff(rand() % 30);
    unit_price(1 + rand() % 70), pair_key(rand() % 7, rand() % 7), distance(word(), word());
    round_up(round_up(rand() % 100));
    from_gray(to_gray(rand() % 60000));
    char path[12] = "", escaped[40], again[12];
    for (int length = 3 + rand() % 8; length-- > 0;) path[length] = "aB//+ "[rand() % 6];
    escape(path, escaped), unescape(escaped, again);
    normalise(path), normalise(path);
  }
}
