#!/usr/bin/env bash
# A fuzzed program reaches no real file, server or process, and leaves no process behind.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

# The temporary folder is an overlay in the sandbox, and the build folder is read-only.
outside=$(mktemp -d "$bin/../outside-XXXXXX")
cat > listen.py <<'END'
import os, select, signal, socket, sys
def note(what): open(what, 'w').close()
signal.signal(signal.SIGUSR1, lambda *_: note('signalled'))
tcp = socket.create_server(('127.0.0.1', 0))
os.chdir(sys.argv[1])
local = socket.socket(socket.AF_UNIX)
local.bind(os.path.abspath('s'))
local.listen()
print(tcp.getsockname()[1], flush=True)
while True:
    for each in select.select([tcp, local], [], [])[0]:
        each.accept()[0].close()
        note('tcp' if each is tcp else 'local')
END
python3 listen.py "$outside" > port &
listener=$!
trap 'kill "$listener"; rm -rf "$outside"; clean_up' EXIT
await test -s port

cat > wild.c <<'END'
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>
static void call(const void *address, int family, unsigned size) {
  int line = socket(family, SOCK_STREAM | SOCK_NONBLOCK, 0);
  connect(line, address, size);
  close(line);
}
int main(void) {
  int c = getchar();
  if (c == 'x') {
    unlink(WORK "/mine");
    unlink(OUTSIDE "/mine");
    kill(LISTENER, SIGUSR1);
    struct sockaddr_in tcp = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    call(&tcp, AF_INET, sizeof tcp);
    struct sockaddr_un local = {AF_UNIX, "s"};
    if (chdir(OUTSIDE) == 0) call(&local, AF_UNIX, sizeof local);
  }
  printf("%d\n", c + SHIFT * (c == 'x'));
}
END
for shift in 0 1; do
  tacit-cc --tacit-fuzz -DSHIFT=$shift -DWORK="\"$work\"" -DOUTSIDE="\"$outside\"" -DLISTENER=$listener \
    -DPORT="$(cat port)" wild.c -o wild$shift
done
touch mine "$outside/mine"
printf x > example
exits 1 tacit fuzz -j 1 --inputs example --first --time 300 --against ./wild0 -- ./wild1
[ -e mine ]
[ "$(cd "$outside" && echo *)" = 'mine s' ]

# Where no sandbox can be made, it refuses. Without one, the program does reach all of those.
mkdir denied
printf '#!/bin/sh\necho "bwrap: no namespaces here" >&2; exit 1\n' > denied/bwrap
chmod +x denied/bwrap
PATH=$work/denied:$PATH refused --no-sandbox tacit fuzz --inputs example --against ./wild0 -- ./wild1
contains out 'no namespaces here'
[ -e mine ]
PATH=$work/denied:$PATH exits 1 tacit fuzz -j 1 --no-sandbox --inputs example --first --time 300 --against ./wild0 -- ./wild1
[ ! -e mine ]
[ ! -e "$outside/mine" ]
for sign in signalled tcp local; do await test -e "$outside/$sign"; done

# An overlay does not show what is mounted below it, so such a folder takes another way.
mkdir -p data/mounted elsewhere
echo found > elsewhere/file
cat > reader.c <<'END'
#include <stdio.h>
int main(int argc, char **argv) {
  char word[9] = "";
  FILE *file = fopen(argv[1], "r+");
  if (file && fscanf(file, "%8s", word) == 1) fputs("spoilt", file);
  printf("%s %d\n", word, VERSION);
}
END
tacit-cc --tacit-fuzz -DVERSION=1 reader.c -o reader1
tacit-cc --tacit-fuzz -DVERSION=2 reader.c -o reader2
exits 1 bwrap --dev-bind / / --bind elsewhere "$work/data/mounted" env TMPDIR="$work/data" \
  tacit fuzz -j 1 --inputs example --first --time 300 --against ./reader1 -- ./reader2 data/mounted/file
contains out 'the program wrote "found 2\n"'
[ "$(cat elsewhere/file)" = found ]

cat > linger.c <<'END'
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(void) {
  if (fork() == 0) {
    setsid();
    prctl(PR_SET_NAME, NAME);
    pause();
  }
  int c = getchar();
  if (c == 'w') pause();
  printf("%d\n", c == 'x' ? VERSION : 0);
}
END
daemon=daemon$$
for version in 1 2; do tacit-cc --tacit-fuzz -DNAME="\"$daemon\"" -DVERSION=$version linger.c -o linger$version; done
is_gone() { ! pgrep -f "$work/linger" > /dev/null; }
exits 1 tacit fuzz -j 1 --inputs example --first --time 300 --against ./linger1 -- ./linger2
is_gone
printf w > blocks
mkdir scratch
for flags in '-j1' '-j1 --no-sandbox'; do
  # shellcheck disable=SC2086
  TMPDIR=$work/scratch tacit fuzz $flags --inputs blocks --timeout 600 --against ./linger1 -- ./linger2 > out 2>&1 &
  await pgrep -x "$daemon" > /dev/null
  kill -KILL $!
  await is_gone
done
env --default-signal=INT tacit fuzz -j 1 --inputs example --time 600 --against ./linger1 -- ./linger1 > out 2>&1 &
await pgrep -x "$daemon" > /dev/null
kill -INT $!
status=0
wait $! || status=$?
[ "$status" = 2 ]
contains out 'the search was stopped'
lacks out 'no difference'
is_gone
