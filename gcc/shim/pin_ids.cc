#include "pin_ids.h"

namespace gimbal::pin {

bool Registry::is_intact(const Entry& entry) {
  tree decl = static_cast<tree>(entry.object);
  return TREE_CODE(decl) < MAX_TREE_CODES && DECL_P(decl) && DECL_UID(decl) == entry.uid;
}

Handle Registry::id(Kind kind, void* object) {
  if (!object) return 0;
  tree node = static_cast<tree>(object);
  bool lasts = kind == kFunction || (kind == kValue && DECL_P(node));
  Table& table = lasts ? lasting_ : passing_;
  Handle& id = table.ids[kind][object];
  if (id && lasts && !is_intact(table.entries[id])) table.entries.erase(std::exchange(id, 0));
  if (!id) table.entries[id = ++last_] = {kind, object, lasts ? DECL_UID(node) : 0};
  return id;
}

void* Registry::find(Kind kind, Handle id) const {
  for (const Table* table : {&passing_, &lasting_}) {
    auto entry = table->entries.find(id);
    if (entry == table->entries.end() || entry->second.kind != kind) continue;
    if (table == &passing_ || is_intact(entry->second)) return entry->second.object;
  }
  return nullptr;
}

tree Registry::adopt(tree decl) {
  made_.push_back(decl);
  return decl;
}

void Registry::end_event() { passing_ = {}; }

void Registry::mark() {
  for (tree decl : made_) keep_alive(decl);
  for (auto at = lasting_.entries.begin(); at != lasting_.entries.end();) {
    const Entry& entry = at->second;
    if (ggc_marked_p(entry.object)) {
      ++at;
    } else {
      lasting_.ids[entry.kind].erase(entry.object);
      at = lasting_.entries.erase(at);
    }
  }
}

}  // namespace gimbal::pin
