// The names of types by the Itanium C++ ABI, alike for C and C++.
#pragma once

#include "gcc.h"

namespace gimbal {

class MangledNames {
 public:
  // Empty if GCC cannot tell.
  std::string of(tree type) const;

  // Notes the names for the types of all functions and calls, before preparing for LTO strips them.
  void remember();
  void mark() const;

 private:
  std::unordered_map<tree, std::string> remembered_;
};

}  // namespace gimbal
