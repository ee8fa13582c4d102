// The variables that a patch defines, and its constructors.
#pragma once

#include "patch_values.h"

namespace gimbal {

class StaticData {
 public:
  // Builds all that can be refused.
  StaticData(const Patch& patch, const Snapshot& snapshot, Operands& operands, Symbols& symbols);

  // Changes the current function as the data needs. `blocks` are by the patch's numbers.
  void attach(const std::vector<basic_block>& blocks);
  // Gives it all to GCC, once the function is whole again.
  void define();

 private:
  struct Variable {
    const Patch::Global* spec;
    tree decl, value;
  };
  struct Call {
    const Patch::Constructor* spec;
    tree callee;
    std::vector<tree> args;
  };

  tree constant(Id id);
  tree initialiser(tree type, const Ids& values, size_t& next);

  Operands& operands_;
  Symbols& symbols_;
  std::vector<Variable> variables_;
  std::vector<Call> calls_;
};

}  // namespace gimbal
