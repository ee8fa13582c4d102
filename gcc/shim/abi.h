// Where a function's parameters arrive and its result leaves, by the target's own hooks.
#pragma once

#include "gcc.h"

namespace gimbal {

// Adds the current function's gimbal.v1.Passing to a gimbal.v1.Answers. It changes nothing in GCC.
void put_passing(Writer& answers);

}  // namespace gimbal
