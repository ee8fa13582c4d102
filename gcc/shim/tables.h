// The types, globals and files of a unit, numbered by first use and sent once.
#pragma once

#include "call_text.h"
#include "folded_calls.h"
#include "gcc.h"
#include "mangle.h"
#include "restrictions.h"

namespace gimbal {

struct Pos {
  Id file = 0;
  unsigned line = 0, column = 0;
};

class Tables {
 public:
  explicit Tables(const FoldedCalls& folded_calls);

  const FoldedCalls& folded_calls;

  Id type_id(tree type);
  Id global_id(tree decl);
  Pos pos(location_t where);
  void put_pos(Writer& out, unsigned field, location_t where);
  // Lists in a Finish the system headers among the files that positions have named.
  void put_system_files(Writer& finish) const;

  // The number of `field` in `record`, or 0 if it is not one of those listed.
  Id field_id(tree record, tree field);
  const std::string& name_of(tree decl);

  // Notes the names of all symbols, before preparing for LTO strips their scopes.
  void remember_names();

  // Describes the types that have been numbered, and so numbers those that they refer to.
  void describe_types();
  // What has not been sent yet, as a gimbal.v1.Tables.
  std::string take_news();

  Id type_count() const { return types_.size(); }
  Id global_count() const { return globals_.size(); }
  tree type(Id id) const { return types_[id - 1]; }
  tree global(Id id) const { return globals_[id - 1]; }
  void mark() const;

  Restrictions restrictions;
  MangledNames mangled_names;
  CallTexts call_texts;

 private:
  struct GlobalEntry {
    Id id;
    unsigned flags;
    tree symbol, type;
  };

  void describe_type(Writer& out, tree type);
  void describe_fields(Writer& out, tree record);
  Id family(tree type);

  std::string news_, scratch_;
  std::vector<tree> types_, globals_;
  size_t described_ = 0;
  hash_map<tree, Id> type_ids_;
  std::unordered_map<tree, GlobalEntry> global_entries_;
  std::unordered_map<tree, std::pair<tree, Id>> field_ids_;  // to its record's first member too
  std::map<std::tuple<tree, int, int>, Id> families_;
  std::unordered_map<unsigned, std::string> names_;  // by DECL_UID
  std::unordered_map<std::string_view, Id> file_ids_;
  const char* last_file_ = nullptr;
  Id last_file_id_ = 0;
};

std::string_view source_name();

// Whether a patch may take the address of a function or static variable.
bool may_take_address(tree decl);

pb::Type::Kind type_kind(tree type);

// Writes the fields of a gimbal.v1.Type that come from a function type's attributes.
void describe_calls(Writer& out, tree type);

}  // namespace gimbal
