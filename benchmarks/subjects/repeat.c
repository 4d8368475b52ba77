/* Runs a library's driver, whose main is renamed, with many seeds: repeat FIRST COUNT
 * The C library's printing and random numbers would hide the library's own time, so they are
 * replaced by the cheapest that will do. */
int driver(int argc, char **argv);
long atol(const char *);

static unsigned long state;
void srand(unsigned seed) { state = seed * 0x9E3779B97F4A7C15u; }
int rand(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 33; }
int printf(const char *format, ...) { return 0; }
int putc(int c, void *file) { return c; }
int putchar(int c) { return c; }

int main(int argc, char **argv) {
  for (long seed = atol(argv[1]), end = seed + atol(argv[2]); seed < end; seed++) {
    char text[24] = "", *digits = text + sizeof text - 1;
    for (long rest = seed; rest > 0; rest /= 10) *--digits = '0' + rest % 10;
    driver(2, (char *[]){argv[0], digits, 0});
  }
  return 0;
}
