// The engine's verdict, printed through GCC so that -Werror and -fdiagnostics-format apply.
#pragma once

#include "gcc.h"

namespace gimbal {

// What is left of a snapshot once GCC has moved on: enough to place a finding.
struct Sites {
  tree function;
  std::vector<location_t> stmts;  // their scope blocks may have been freed
};

// `sites` has an entry for each snapshot, and in it one for each function.
void print_verdict(Reader verdict, const std::vector<std::vector<Sites>>& sites);

}  // namespace gimbal
