// The ids by which a PIN server knows GCC's objects. internal/link/pin.proto says how long they
// last.
#pragma once

#include "gcc.h"

namespace gimbal::pin {

using Handle = uint64_t;
using Handles = std::vector<Handle>;

inline void put_handles(Writer& out, unsigned field, const Handles& handles) {
  out.add_packed_uint64(field, handles.begin(), handles.end());
}

class Registry {
 public:
  // A kFunction is known by its declaration. A type is a kValue too, where it is an event's data.
  enum Kind { kValue, kType, kFunction, kNode, kLoop, kBlock, kStmt, kKinds };

  Handle id(Kind kind, void* object);
  // Null unless `id` names a live object of that kind.
  void* find(Kind kind, Handle id) const;
  tree find_tree(Kind kind, Handle id) const { return static_cast<tree>(find(kind, id)); }

  // Notes a declaration that the server has had made.
  tree adopt(tree decl);
  bool is_made(tree decl) const { return std::count(made_.begin(), made_.end(), decl); }

  void end_event();
  // Keeps what was made, and forgets what GCC is about to free. It must mark last.
  void mark();

 private:
  struct Entry {
    Kind kind;
    void* object;
    unsigned uid;  // tells a declaration from one that has taken over its memory
  };
  struct Table {
    std::unordered_map<void*, Handle> ids[kKinds];
    std::unordered_map<Handle, Entry> entries;
  };
  static bool is_intact(const Entry& entry);

  Table lasting_, passing_;
  Handle last_ = 0;
  std::vector<tree> made_;
};

}  // namespace gimbal::pin
