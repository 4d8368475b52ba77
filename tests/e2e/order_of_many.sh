#!/usr/bin/env bash
# A type with very many functions, whose objects come from an output parameter, still has rules of
# order. Those on a file's own functions are left out, and so are those that calls break without harm.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'tests-in = .' > tacit.conf
steps=$(seq 140)
{
  echo 'typedef struct { int count; } Job; void begin(Job **job); int finish(Job *job);'
  for i in $steps; do echo "void step$i(Job *job, int n);"; done
} > job.h
{
  echo '#include "job.h"
#include <stdlib.h>
typedef struct { int is_open; } Span;
static void open_span(Span *span) { span->is_open = 1; }
static void close_span(Span *span) { span->is_open = 0; }
void begin(Job **job) { Span span; open_span(&span); *job = calloc(1, sizeof(Job)); close_span(&span); }
int finish(Job *job) { int count = job->count++; free(job); return count; }'
  for i in $steps; do echo "void step$i(Job *job, int n) { job->count++; }"; done
} > job.c
{
  echo '#include "job.h"
#include <stdlib.h>
static void (*const steps[])(Job *, int) = {'
  for i in $steps; do echo "step$i,"; done
  echo '};
int main(int argc, char **argv) {
  for (int i = 0; i < 140; i += 2) {
    Job *job;
    begin(&job);
    steps[(i + atoi(argv[1])) % 140](job, atoi(argv[1]));
    steps[(i + atoi(argv[1]) + 1) % 140](job, atoi(argv[1]));
    if (argc == 2 || i != 100) finish(job);
  }
}'
} > test.c
tacit-cc job.c test.c -o subject
learn 40 ./subject
contains "$spec" 'observed   order last_call(finish)'
tacit review "$spec" --accept "$(id_of 'last_call(finish)')"
lacks "$spec" 'close_span)'
exits 1 tacit check -v "$spec" -- ./subject 77 leak
contains out 'violated in the order of calls on Job: last_call(finish)'

# The tests always switch a lamp off again, but nothing depends on that. It must be freed, though.
cat > lamp.h <<'EOF'
typedef struct { int is_on; } Lamp;
Lamp *lamp_new(void);
void lamp_on(Lamp *lamp);
void lamp_off(Lamp *lamp);
void lamp_free(Lamp *lamp);
EOF
cat > lamp.c <<'EOF'
#include "lamp.h"
#include <stdlib.h>
Lamp *lamp_new(void) { return calloc(1, sizeof(Lamp)); }
void lamp_on(Lamp *lamp) { lamp->is_on = 1; }
void lamp_off(Lamp *lamp) { lamp->is_on = 0; }
void lamp_free(Lamp *lamp) { free(lamp); }
EOF
cat > test.c <<'EOF'
#include "lamp.h"
#include <stdlib.h>
int main(int argc, char **argv) {
  Lamp *lamp = lamp_new();
  for (int i = atoi(argv[1]); i >= 0; i--) lamp_on(lamp), lamp_off(lamp);
  lamp_free(lamp);
}
EOF
tacit-cc --tacit-fuzz -c lamp.c test.c
tacit-cc --tacit-fuzz lamp.o test.o -o subject
rm "$spec"
learn 40 ./subject
contains "$spec" 'order      followed_by(lamp_on, lamp_off)'
contains "$spec" 'order      between(lamp_off, lamp_on, lamp_off)'
search_until "$thousands new sequences" 0 \
  tacit fuzz --api --time SECONDS -o "$spec" -- sh -c 'seq 40 | xargs -n1 ./subject'
lacks "$spec" 'lamp_on, lamp_off)'
contains "$spec" 'order      no_leak()'
contains "$spec" 'followed_by(lamp_new, lamp_free)'
