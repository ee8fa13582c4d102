// The functions and variables that patches name.
#pragma once

#include "gcc.h"

namespace gimbal {

class Symbols {
 public:
  // The declaration for a patch's Global; or null, with the reason in `refusal`.
  tree declare(const std::string& name, tree type, unsigned flags, std::string& refusal);
  // Notes a function that has the standard calling convention, though the unit has another.
  void call_as_standard(std::string name) { standard_.insert(std::move(name)); }
  void mark() const;

 private:
  tree function(const std::string& name, symtab_node* known, tree type, unsigned flags);
  tree variable(const std::string& name, symtab_node* known, tree type, unsigned flags);

  std::map<std::string, tree> made_;
  std::set<std::string> standard_;
};

// Whether a patch has declared a function with the flag OBSERVER.
bool is_observer(tree decl);

// Whether code that has not used a function or variable so far can still start to.
bool accepts_new_uses(tree decl);

}  // namespace gimbal
