// Code that compiles only if GCC works out a constant: an asm's "i" operand, the immediate of a
// builtin, or the condition before a call to a function with the attribute `error`.
//
// New code does not hinder that where the constant follows from arithmetic on the arguments of
// always_inline functions. A function is *fragile* if GCC must also see through its memory or its
// loops, or must find it small enough to inline.
#pragma once

#include "gcc.h"

namespace gimbal {

// Those of the unit's functions that are fragile. So is whatever is inlined into them.
std::vector<cgraph_node*> fragile_functions(const std::vector<cgraph_node*>& nodes);

// Whether the current function is fragile, whatever its callers and callees are.
bool is_fragile_alone();

}  // namespace gimbal
