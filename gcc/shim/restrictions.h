// What other functions of the unit require of one, which its own snapshot cannot show.
#pragma once

#include "gcc.h"
#include "registers.h"

namespace gimbal {

class Restrictions {
 public:
  // REGISTERS_HELD and MUST_FOLD, of gimbal.v1.Function.Flag, for the current function.
  unsigned flags();
  // For when functions have been added, or have come into SSA form.
  void forget() { known_ = false; }

 private:
  void find();
  void hold_registers(const Callees& callees, const std::vector<cgraph_node*>& nodes,
                      bool only_forced);
  bool spread(std::vector<cgraph_node*> nodes, unsigned flag);

  bool known_ = false;
  std::unordered_map<unsigned, unsigned> flags_;  // by DECL_UID
};

}  // namespace gimbal
