// GCC's trees and functions as PIN shows them. Describing them changes nothing in GCC.
#pragma once

#include "pin_ids.h"

namespace gimbal::pin {

// Writes each value and type once in an event.
class View {
 public:
  explicit View(Registry& registry) : registry_(registry) {}

  Handle value(tree node, int depth = 0);
  Handle type(tree node);
  // The fields of a PinFunction that follow from the function alone.
  void put_function(Writer& out, function* fn);

  // What has been described since the last call, as fields of a PinAnswer.
  std::string take_news() { return std::exchange(news_, {}); }
  // Has all be described again when it is next met.
  void forget() { sent_.empty(); }

 private:
  unsigned describe(Writer& out, tree node, int depth);
  unsigned describe_decl(Writer& out, tree decl, int depth);
  unsigned describe_type(Writer& out, tree node);
  void put_parts(Writer& out, const std::vector<tree>& parts, int depth);

  void put_block(Writer& out, function* fn, basic_block bb);
  void put_stmt(Writer& block, unsigned field, function* fn, gimple* stmt);
  unsigned describe_stmt(Writer& out, function* fn, gimple* stmt, Handles& operands);
  void put_ssa_operands(Writer& out, gimple* stmt);
  void put_loop(Writer& out, class loop* loop);
  Handle block(basic_block bb) { return registry_.id(Registry::kBlock, bb); }

  Registry& registry_;
  std::string news_;
  hash_set<int_hash<Handle, 0, ~Handle{0}>> sent_;
};

// The type of a value, or null.
tree type_of(tree node);

// Whether a value is a variable or parameter that its function keeps in SSA names.
bool is_register_variable(tree node);

}  // namespace gimbal::pin
