// What a compiler does differently for `gimbal check`, which wants its findings and no code.
#pragma once

#include "gcc.h"

namespace gimbal {

// Turns GCC's own warnings off, or back to what the flags say.
void mute_warnings(bool mute);

// Has the preprocessor note where it looks for headers. It then takes no precompiled one, which
// only a build would bring up to date.
void watch_searches();

// Adds what that has noted to a Finish.
void put_searches(Writer& finish);

// Stands for GCC's RTL passes on the current function, and returns what to ask of the pass manager.
unsigned skip_code();

// Ends the compiler, with the status that it would have after such diagnostics.
[[noreturn]] void exit_compiler(bool failed);

}  // namespace gimbal
