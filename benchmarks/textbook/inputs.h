/* Each routine's main is run as PROGRAM SEED SCALE. A larger scale gives wider inputs.
 *
 * A routine's true contract is in its opening comment, one clause a line:
 *   FUNCTION: EXPRESSION
 */
#include <stdbool.h>
#include <stdlib.h>

static int scale;

#define START() (srand(atoi(argv[1])), scale = atoi(argv[2]))
/* From low to high, with the range stretched upward by the scale. */
#define PICK(low, high) ((low) + rand() % (((high) - (low)) * scale + 1))
#define REPEAT(times) for (int turn = 0; turn < (times); turn++)
