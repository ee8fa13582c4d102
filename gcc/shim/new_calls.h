// Keeps the calls that passes add from changing what GCC inlines, and what it warns of. This knows
// them by their callee, so it misses those to a function that the unit defines.
#pragma once

#include "gcc.h"

namespace gimbal {

// Takes such calls out of the inliner's estimate of a function, which GCC has just made.
// _FORTIFY_SOURCE checks through a small wrapper only if that is inlined.
void discount_new_calls(cgraph_node* node);

// Turns off warnings about the current function's statements that only such calls keep alive.
void silence_dead_code();

// Turns off -Wmaybe-uninitialized for the current function's registers, if it has such calls. GCC
// rules a path out by copying the blocks on it, and only if those are small.
void silence_doubtful_paths();

}  // namespace gimbal
