// The trees for a patch's types, globals and values, each made when it is first needed.
#pragma once

#include "patch.h"
#include "patch_symbols.h"

namespace gimbal {

class Operands {
 public:
  Operands(const Patch& patch, const Snapshot& snapshot, const Tables& tables, Symbols& symbols);

  // A tree for a value that no statement shares. Once the patch is refused it may be null.
  tree use(Id id);

  // Records the first reason, and returns null for the caller to pass on.
  std::nullptr_t refuse(const std::string& reason);
  const std::string& refusal() const { return refusal_; }

  const std::vector<tree>& new_regs() const { return new_regs_; }
  const std::vector<tree>& new_types() const { return types_; }

 private:
  tree type(Id id);
  tree make_type(const Patch::Type& spec);
  tree make_struct(const Patch::Type& spec);
  tree global(Id id);
  tree value(Id id);
  tree make_value(const Patch::Value& spec);
  tree copy_value(tree origin, const std::vector<tree>& args);
  tree make_part(const Patch::Value& spec, const std::vector<tree>& args);
  tree settle_pointer(tree ref);

  const Patch& patch_;
  const Snapshot& snapshot_;
  const Tables& tables_;
  Symbols& symbols_;
  std::vector<tree> types_, values_, new_regs_;
  hash_set<tree> used_globals_;
  std::string refusal_;
};

}  // namespace gimbal
