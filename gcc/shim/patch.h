// A gimbal.v1.Patch, decoded. See ir.proto for what the fields mean.
#pragma once

#include "gcc.h"
#include "snapshot.h"

namespace gimbal {

struct Patch {
  struct Field {
    std::string name;
    Id type = 0;
  };
  struct Type {
    unsigned kind = 0, flags = 0, bits = 0;
    Id elem = 0;
    uint64_t length = 0;
    Ids params, alloc_size;
    std::vector<Field> fields;
  };
  struct Global {
    std::string name;
    Id type = 0;
    unsigned flags = 0, align = 0;
    std::string section;
    Ids init;
  };
  struct Constructor {
    Id callee = 0;
    Ids args;
    unsigned priority = 0;
    bool destructor = false;
  };
  struct Value {
    unsigned kind = 0;
    Id type = 0, index = 0, origin = 0;
    Ids args;
    int64_t integer = 0;
    std::vector<HOST_WIDE_INT> words;
    std::string name, text;
  };
  struct Stmt {
    unsigned op = 0, compare = 0;
    Ids results, args, blocks;
    Id callee = 0, chain = 0, keep = 0, origin = 0, near = 0, handler = 0;
    bool throws = false;
    std::string name;
    std::vector<std::string> constraints, clobbers;

    // The statement of the snapshot that this one is, or copies.
    Id source() const { return keep ? keep : origin; }
    // The statement of the snapshot whose handler this one has.
    Id sharing() const { return source() ? source() : op == pb::kOP_CALL && throws ? handler : 0; }
  };
  struct Edge {
    unsigned kind = 0;
    Id to = 0;
  };
  struct Block {
    Id id = 0, origin = 0;
    std::vector<Stmt> stmts;
    std::vector<Edge> edges;
  };

  std::vector<Type> types;
  std::vector<Global> globals;
  std::vector<Value> values;
  std::vector<Block> blocks;
  std::vector<Constructor> constructors;
};

// A gimbal.v1.ModulePatch, decoded.
struct ModulePatch {
  struct Param {
    Id keep = 0, type = 0;
    std::string name;
  };
  struct Addition {
    std::string name;
    Id origin = 0, result = 0;
    std::vector<Param> params;
  };
  struct Change {
    Id function = 0;
    Patch patch;
  };

  Patch shared;  // has only types
  std::vector<Addition> additions;
  std::vector<Change> changes;
};

Patch read_patch(Reader in);
ModulePatch read_module_patch(Reader in);

// Whether every number in the patch names something.
bool ids_in_range(const Patch& patch, const Snapshot& snapshot);

class Symbols;

// Changes the current function, or leaves its code alone and says why.
std::string apply_patch(const Patch& patch, Snapshot& snapshot, const Tables& tables,
                        Symbols& symbols);

}  // namespace gimbal
