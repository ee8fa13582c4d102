// Which variables of a unit GCC may know more about once some functions have been cloned.
#pragma once

#include "gcc.h"

namespace gimbal {

// The SSA names, locals and parameters that a statement or a phi mentions.
std::vector<tree> variables_of(gimple* stmt);
std::vector<tree> variables_of(tree operand);

// It errs towards too many: variables that meet in a statement share their marks.
class Flow {
 public:
  enum Mark : unsigned {
    kInlined = 1,    // a clone's parameter, whose argument shows if the clone is inlined
    kReplaced = 2,   // a parameter that a clone lacks; this goes on to callees
    kFromClone = 4,  // what a call to a clone gives or changes; this goes on to callers
    kAnyMark = 7,
  };

  // Adds the current function. All come before the first mark.
  void add_function();
  // Marks a variable, and all that depends on it.
  void mark(tree variable, Mark mark);
  unsigned marks(tree variable) { return marks_of(variable); }
  // Whether a branch on a replaced parameter chooses among a phi's arguments.
  bool is_steered(gphi* phi);

 private:
  // A variable, a branch, or a function's declaration for its result.
  using Node = const void*;
  struct Edge {
    Node from, to;
    unsigned marks;  // those that it carries
  };

  void add_stmt(gimple* stmt, gimple* guard);
  void add_call(gcall* call, tree callee);
  void join(const std::vector<tree>& variables);
  Node root(Node node);
  unsigned marks_of(Node node);

  std::unordered_map<Node, Node> parents_;
  std::vector<Edge> new_edges_;
  std::unordered_map<Node, std::vector<Edge>> edges_;  // by root
  std::unordered_map<Node, unsigned> marks_;           // by root
  std::unordered_map<edge, gimple*> guards_;           // the nearest branch that leads there
};

// Whether a callee can change the caller's memory through such an argument, or reads it as a whole.
inline bool names_memory(tree arg) {
  return POINTER_TYPE_P(TREE_TYPE(arg)) || AGGREGATE_TYPE_P(TREE_TYPE(arg));
}

}  // namespace gimbal
