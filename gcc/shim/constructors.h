// The calls that patches have a unit make when it is loaded or unloaded.
#pragma once

#include "gcc.h"

namespace gimbal {

// Whether a function is one that holds such calls. No pass sees it: one that asks for a call in
// each function would never come to an end.
bool is_own_constructor(tree decl);

class Constructors {
 public:
  // Adds a call with constant arguments, unless the unit makes the same already.
  void add(bool destructor, unsigned priority, tree callee, const std::vector<tree>& args);
  void mark() const;

 private:
  bool is_new(tree call);
  tree open_function(bool destructor, unsigned priority);

  std::unordered_multimap<hashval_t, tree> calls_;
  std::map<std::pair<bool, unsigned>, tree> functions_;  // the latest of each kind and priority
};

}  // namespace gimbal
