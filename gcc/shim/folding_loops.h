// Code that links only if GCC unrolls a loop, because otherwise it needs another symbol: a division
// of double words, a function of libm, or a call to a function that nothing defines.
//
// Nearly all such code is meant to run. So unlike a demand of folding.h, it counts only where its
// operand follows from constants alone, through loops that are short enough to unroll.
#pragma once

#include "gcc.h"

namespace gimbal {

// Those of the unit's functions that have such a loop.
std::vector<cgraph_node*> functions_that_must_unroll(const std::vector<cgraph_node*>& nodes);

// Whether the current function has one, whatever its callers and callees are.
bool must_unroll_alone();

}  // namespace gimbal
