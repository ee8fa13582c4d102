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

  tree global(Id id);
  // Whether a value is a function that the patch declares not to return.
  bool never_returns(Id id) const;

  // Records the first reason, and returns null for the caller to pass on.
  std::nullptr_t refuse(const std::string& reason);
  const std::string& refusal() const { return refusal_; }

  const std::vector<tree>& new_regs() const { return new_regs_; }
  const std::vector<tree>& new_types() const { return types_; }
  // The labels that are still to be put at the start of blocks, by the patch's numbers for those.
  const std::map<Id, tree>& block_labels() const { return block_labels_; }

 private:
  tree type(Id id);
  tree make_type(const Patch::Type& spec);
  tree make_struct(const Patch::Type& spec);
  tree value(Id id);
  tree make_value(const Patch::Value& spec);
  tree code_address(Id block);
  tree copy_value(tree origin, const std::vector<tree>& args);
  tree make_part(const Patch::Value& spec, const std::vector<tree>& args);
  tree settle_pointer(tree ref);

  const Patch& patch_;
  const Snapshot& snapshot_;
  const Tables& tables_;
  Symbols& symbols_;
  std::vector<tree> types_, globals_, values_, new_regs_;
  std::map<Id, tree> block_labels_;
  hash_set<tree> used_globals_;
  std::string refusal_;
};

}  // namespace gimbal
