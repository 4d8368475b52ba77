#!/usr/bin/env bash
# The spec is the same whichever Clang compiled the program. More of them may follow BIN.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
cat > shapes.cc <<'EOF'
#include <cstdarg>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>
namespace shapes {
typedef struct { int width : 9, height; } Size;
enum class Kind { square, wide };
template <typename T, int Most = 4> class Shelf {
public:
  using Items = std::vector<T>;
  bool put(const T &item) { return items_.size() < Most && (items_.push_back(item), true); }
  std::size_t count(const Items &others) const & { return items_.size() + others.size(); }
  explicit operator bool() const { return !items_.empty(); }
private:
  Items items_;
};
struct Box { struct Lid { int size; }; static int fit(const Lid &lid, struct Box *, decltype(sizeof 0) gap); };
int Box::fit(const Lid &lid, struct Box *, decltype(sizeof 0) gap) { return lid.size + int(gap); }
static Kind kind_of(Size size, const std::map<std::string, int> &) { return size.width == size.height ? Kind::square : Kind::wide; }
int first(int count, ...) { va_list list; va_start(list, count); int value = va_arg(list, int); va_end(list); return value; }
}
using namespace shapes;
int main(int, char **argv) {
  srand(atoi(argv[1]));
  Shelf<std::string> names;
  Shelf<Kind, 2> kinds;
  for (int i = rand() % 9; i >= 0; i--) {
    names.put(std::string(rand() % 30, 'a'));
    kinds.put([&](auto side) { return kind_of({side, rand() % 3}, {}); }(rand() % 3));
    first(1, Box::fit({rand() % 50}, nullptr, names.count({}) + bool(kinds)));
  }
}
EOF

compilers=("${@:2}")
for plugin in "$bin"/../lib/tacit/tacit-plugin-*.so; do
  name=clang-$(basename "${plugin##*-}" .so)
  if command -v "$name" > /dev/null; then compilers+=("$name"); fi
done
for compiler in "${compilers[@]}"; do
  TACIT_CLANG=$compiler tacit-cc -O2 queue.c simulate.c -o simulate
  TACIT_CLANG=$compiler tacit-c++ -std=c++17 -O1 shapes.cc -o shapes
  rm -f "$spec"
  seq 30 | exits 0 tacit learn -o "$spec" -- sh -c 'while read -r seed; do ./simulate $seed; ./shapes $seed; done'
  states 'shapes::first' 'return == va_args[0]'
  [ -f first.tacit ] || cp "$spec" first.tacit
  diff first.tacit "$spec" || fail "$compiler gives another spec than ${compilers[0]}"
done

# Without $TACIT_CLANG, `clang` on the PATH is taken.
mkdir path
ln -s "$(command -v "$compiler")" path/clang
[ "$(TACIT_CLANG='' PATH=$work/path:$PATH tacit-cc -dumpversion)" = "$("$compiler" -dumpversion)" ]

use_installed
rm "$prefix/lib/tacit/tacit-plugin-$("$compiler" -dumpversion | cut -d . -f 1).so"
TACIT_CLANG=$compiler refused 'for which this tacit has no plugin; install llvm-' tacit-cc -c queue.c
