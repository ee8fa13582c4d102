// Whether the shim fits the compiler that has loaded it.
#pragma once
#include "gcc.h"

namespace gimbal {

// Reports an error if it does not. GCC's symbols are weak in the shim, so that any GCC can load it
// and get this far: nothing else may use one before.
bool fits_compiler(const plugin_gcc_version& compiler);

}  // namespace gimbal
