// Where a function's parameters arrive and its result leaves, by the target's own hooks.
#pragma once

#include "gcc.h"

namespace gimbal {

// Whether GCC would refuse a float as an argument or result, in the current function.
bool lacks_float_registers();

// Adds the current function's gimbal.v1.Passing to a gimbal.v1.Answers. It changes nothing in GCC.
void put_passing(Writer& answers);

}  // namespace gimbal
