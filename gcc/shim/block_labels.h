// The labels through which patches take the addresses of blocks. Unlike those of the source,
// nothing ever jumps to them.
#pragma once

#include "gcc.h"

namespace gimbal {

// Each of these is about the current function.
class BlockLabels {
 public:
  void add(tree label, basic_block bb);
  // For just before the function leaves GIMPLE.
  void prepare_for_rtl();
  // For just before x86 marks the targets of indirect jumps, when GCC deletes no more labels.
  void release();
  void mark() const;

 private:
  std::unordered_map<unsigned, std::vector<tree>> by_function_;  // by DECL_UID
};

}  // namespace gimbal
