// The functions, variables and structs that patches name. They last for the whole unit.
#pragma once

#include "block_labels.h"
#include "constructors.h"
#include "gcc.h"
#include "patch.h"

namespace gimbal {

class Symbols {
 public:
  Constructors constructors;
  BlockLabels labels;

  // The declaration for a patch's Global; or null, with the reason in `refusal`.
  tree declare(const Patch::Global& spec, tree type, std::string& refusal);
  // Whether `declare` has made a variable ready to be given to `define`.
  bool awaits_definition(tree decl) const { return undefined_.count(decl); }
  void define(tree decl);

  // Where the struct with these names and types of fields is kept, so that all patches get the
  // same.
  tree& struct_with(const std::vector<tree>& fields) { return structs_[fields]; }

  // Notes a function that has the standard calling convention, though the unit has another.
  void call_as_standard(std::string name) { standard_.insert(std::move(name)); }
  void mark() const;

 private:
  tree builtin(const std::string& name);
  tree function(const Patch::Global& spec, symtab_node* known, tree type);
  tree variable(const Patch::Global& spec, tree known, tree type);

  std::map<std::string, tree> made_;
  std::map<std::pair<std::string, unsigned>, tree> functions_;  // by their flags too
  std::map<std::vector<tree>, tree> structs_;
  std::unordered_set<tree> undefined_;
  std::set<std::string> standard_;
};

// Whether a patch has declared a function with the flag OBSERVER.
bool is_observer(tree decl);

// Whether code that has not used a function or variable so far can still start to.
bool accepts_new_uses(tree decl);

}  // namespace gimbal
