#!/usr/bin/env bash
# A pattern that could never match is refused, since a secret would leak through it.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir keys vendor 'a, b'
touch a.c

# never SETTING TEXT PATTERN...
never() {
  for pattern in "${@:3}"; do
    printf '# secrets\n%s = %s\n' "$1" "$pattern" > tacit.conf
    refused "$2" tacit-cc -c a.c
    contains out 'tacit.conf:2: '
    rm tacit.conf
    refused "$2" tacit-cc "--tacit-$1=$pattern" -c a.c
  done
}

never exclude-variable 'no variable can be named' 'pin,key' 'pin key' 'pin;' 'pin|key' '{pin,key}' \
  'pin // the secret' 'char *pin' '&pin' '.*pin' '^pin$' '::pin' 'user->' 'pin in' 'orig(pin)' \
  '“pin”' '"pin" "key"' 'pin['
never exclude-variable 'no function can be named' 'pin in open()' 'pin in open, close'
never exclude-function 'no function can be named' 'open()' 'int open' '*_key, *_pin' 'vault.open' \
  'vault->open' '::open' '(anonymous namespace)::open'
never include-function 'no function can be named' 'open close'
never exclude-file 'no file can be named' '../keys' 'src//keys' 'src\keys' 'src/./keys'
never exclude-file 'looks like a list' 'keys, vendor' 'keys vendor' '*.c *.h' 'x/ y/' '*.{c,h}'

printf 'exclude-variable = %s\n' 'user.key' '*_pin' 'key[0-9]' 'rows[].key' 'head[->next].key' \
  'ns::key' 'größe' $'return\tin  Ring<int, 3>::put' > tacit.conf
printf 'exclude-function = %s\n' 'Ring<unsigned int>::~Ring' '*::operator()' 'operator new' \
  '*, 3>::put' 'f::[&a, b]' 'test_[[:digit:]]*' >> tacit.conf
printf 'exclude-file = %s\n' './keys/' 'third party' 'a, b/*.c' 'x\,y' '.git' '*.pb.cc' >> tacit.conf
tacit-cc -c a.c

echo 'struct Vault { int pin; static int count; };' > vault.cc
tacit-c++ --tacit-exclude-variable=Vault::count -c vault.cc
exits 1 tacit-c++ --tacit-exclude-variable=Vault::pin -c vault.cc
contains out 'vault.cc:1:20: error: tacit: exclude-variable cannot name a field as Vault::pin; write pin'
