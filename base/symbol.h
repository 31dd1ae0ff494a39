#pragma once

#include <dlfcn.h>

namespace hca {

// A function of a library from dlopen, or null if either is missing. It takes the type of whatever
// it initialises.
struct Symbol {
  Symbol(void* library, const char* name)
      : address(library == nullptr ? nullptr : ::dlsym(library, name)) {}

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }

  void* address;
};

}  // namespace hca
