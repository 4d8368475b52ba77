// mimalloc's own operator new aborts when memory runs out, because that library is built as C.
// Its operator delete frees what these return.
#include <mimalloc.h>

#include <new>

// NOLINTBEGIN(misc-new-delete-overloads,cert-dcl54-cpp)
void* operator new(size_t size) {
  void* block = mi_malloc(size);
  return block != nullptr ? block : throw std::bad_alloc();
}

void* operator new[](size_t size) {
  return operator new(size);
}
// NOLINTEND(misc-new-delete-overloads,cert-dcl54-cpp)
