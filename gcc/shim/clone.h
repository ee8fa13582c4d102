// New functions. GCC's own cloning folds each statement as it goes, so the numbers in a snapshot
// of the original would not fit its result.
#pragma once

#include "snapshot.h"

namespace gimbal {

struct Signature {
  struct Param {
    tree kept;  // the origin's declaration; or null, with a name and a type
    std::string name;
    tree type;
  };
  tree result;  // null keeps the origin's
  std::vector<Param> params;

  // The parameters of the origin that are not kept.
  std::vector<tree> lacking(tree origin) const;
};

// Whether the current function, whose node this is, can be given to clone_function.
bool can_clone(cgraph_node* node);
// A copy of those of a function's attributes that its clones have too.
tree inherited_attributes(tree origin);

// These return the snapshot that gimbal.v1.Addition describes. Its function is of no use to GCC
// until a patch has been applied to it. With 0 for `properties`, it is one that no pass has
// lowered.
Snapshot clone_function(const Snapshot& origin, const std::string& suffix,
                        const Signature& signature);
Snapshot new_function(const std::string& name, const Signature& signature, unsigned properties);

// Makes the current function, a finished clone, as const or pure as its origin, as far as the
// statements that were not `copied` from that allow.
void match_purity(tree origin, const std::vector<gimple*>& copied);

bool has_several_calls(tree decl);
// Has GCC inline the current function, a finished clone, about where it would have its origin.
void match_inlining(tree origin, bool had_several_calls);

// Maps what belongs to one function to its counterpart in a clone, which it makes on first sight.
class Counterparts {
 public:
  Counterparts(tree origin, tree clone) : origin_(origin), clone_(clone) {}

  // A declaration, an SSA name or a scope; or what is not the origin's own, as it is.
  tree of(tree node);
  location_t of(location_t where);
  // Replaces the parts of an expression that nothing shares.
  void rewrite(tree& expression);

  void set(tree node, tree counterpart) { map_.put(node, counterpart); }
  // Has a variable stand for a parameter or result that the clone does not have.
  tree demote(tree decl);

 private:
  tree adopt(tree decl, tree copy);

  tree origin_, clone_;
  hash_map<tree, tree> map_;
};

// Copies the blocks and statements of `origin` into the current function, whose one block is
// `first`, and lists them in `clone`.
void clone_body(const Snapshot& origin, basic_block first, Counterparts& map, Snapshot& clone);

}  // namespace gimbal
