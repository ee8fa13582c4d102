// New calls of __builtin_expect after IPA, when GCC has used and removed its own.
#pragma once

#include "gcc.h"

namespace gimbal {

// Sets the probabilities of the branches that depend on such calls, and replaces the calls by
// their first argument.
void use_expectations(const std::vector<gimple*>& stmts);

}  // namespace gimbal
