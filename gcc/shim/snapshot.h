// Snapshots of the current function. Taking one changes nothing in GCC.
#pragma once

#include "gcc.h"
#include "lives.h"
#include "tables.h"

namespace gimbal {

// What a ModulePatch adds to the unit's tables, for the patches in it.
struct Added {
  Id type_count = 0, global_count = 0;  // before it
  std::vector<tree> types, functions;

  tree type(const Tables& tables, Id id) const {
    return id <= type_count ? tables.type(id) : types[id - type_count - 1];
  }
};

// What the numbers in a snapshot stand for. GCC's collector runs only between passes, and a
// Snapshot never outlives the pass that took it, so it needs no rooting.
struct Snapshot {
  function* fn = cfun;
  unsigned flags = 0;  // of gimbal.v1.Function.Flag
  std::vector<basic_block> blocks;
  std::vector<gimple*> stmts;
  std::vector<tree> values;  // an unused parameter has no SSA name yet, and is its PARM_DECL
  Id type_count = 0, global_count = 0;  // with those in `added`
  const Added* added = nullptr;
  std::vector<tree> former_params;  // of a clone: SSA names that nothing defines yet
};

// The gimbal.v1.Function.Flag of the current function, or without one, of the unit's options.
unsigned function_flags();

// Bit n says that the function has a statement of Op n.
uint64_t ops_used();

// Fills `snapshot`, and returns it as a gimbal.v1.Function.
std::string take_snapshot(Tables& tables, Snapshot& snapshot);

// Answers a gimbal.v1.Query with gimbal.v1.Answers. There are several snapshots for a Module.
std::string answer(const std::vector<Snapshot>& snapshots, const Tables& tables,
                   const Detours& detours, Reader query);

// Numbers operands as they are met, and writes each once.
class ValueEncoder {
 public:
  ValueEncoder(Tables& tables, std::vector<tree>& values, std::string& out);
  Id id(tree value);
  Id param_id(tree param);

 private:
  Id add(tree value);
  pb::Value::Kind describe(Writer& out, tree value);

  Tables& tables_;
  std::vector<tree>& values_;
  std::string& out_;
  Ids by_version_;
  hash_map<tree, Id> by_tree_;
};

}  // namespace gimbal
