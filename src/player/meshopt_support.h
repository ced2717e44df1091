// What meshoptimizer needs of a C++ library, which wasm32 lacks. It is included
// before each of that crate's files.

#pragma once

#include <stddef.h>

extern "C" {
// Rust's compiler_builtins defines these.
float ceilf(float);
float cosf(float);
float floorf(float);
float frexpf(float, int *);
float ldexpf(float, int);
float log2f(float);

// Rust's allocator, as wasm-bindgen exports it.
void *__wbindgen_malloc(size_t size, size_t alignment);
void __wbindgen_free(void *block, size_t size, size_t alignment);
}

// Rust needs a block's size to free it, so a header of this many bytes holds
// that. It is also the block's alignment.
static const size_t header_size = 16;

__attribute__((weak)) void *operator new(size_t size) {
  if (__builtin_add_overflow(size, header_size, &size)) {
    __builtin_trap();
  }
  void *block = __wbindgen_malloc(size, header_size);
  *static_cast<size_t *>(block) = size;
  return static_cast<char *>(block) + header_size;
}

__attribute__((weak)) void operator delete(void *contents) noexcept {
  if (contents) {
    void *block = static_cast<char *>(contents) - header_size;
    __wbindgen_free(block, *static_cast<size_t *>(block), header_size);
  }
}
