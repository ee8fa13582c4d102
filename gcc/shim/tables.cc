// The unit, its files and its globals. Types are in tables_types.cc.
#include "tables.h"

#include "attributes.h"
#include "machine.h"
#include "names.h"
#include "ties.h"

namespace gimbal {
namespace {

bool resolves_ifunc(symtab_node* node) {
  if (!node) return false;
  ipa_ref* alias;
  FOR_EACH_ALIAS (node, alias)
    if (alias->referring->ifunc_resolver) return true;
  return false;
}

unsigned global_flags(tree decl) {
  using namespace pb::Global;
  symtab_node* node = symtab_node::get(decl);
  bool defined = !DECL_EXTERNAL(decl) && (TREE_ASM_WRITTEN(decl) || (node && node->definition));
  unsigned flags =
      flag_if(TREE_PUBLIC(decl), kPUBLIC) | flag_if(defined, kDEFINED) |
      flag_if(DECL_WEAK(decl), kWEAK) | flag_if(may_take_address(decl), kADDRESSABLE) |
      flag_if(DECL_ARTIFICIAL(decl), kARTIFICIAL) | flag_if(DECL_IN_SYSTEM_HEADER(decl), kSYSTEM) |
      flag_if(VAR_P(decl) ? TREE_ADDRESSABLE(decl) : node && node->address_taken, kADDRESS_TAKEN) |
      flag_if(DECL_VISIBILITY(decl) >= VISIBILITY_HIDDEN, kHIDDEN) |
      flag_if(DECL_VISIBILITY(decl) == VISIBILITY_PROTECTED, kPROTECTED) |
      flag_if(DECL_PRESERVE_P(decl), kUSED);
  if (VAR_P(decl))
    return flags | flag_if(TREE_READONLY(decl), kREAD_ONLY) | flag_if(is_tied(decl), kTIED) |
           flag_if(DECL_THREAD_LOCAL_P(decl), kTHREAD_LOCAL);
  int effects = flags_from_decl_or_type(decl);
  return flags | flag_if(DECL_DECLARED_INLINE_P(decl), kINLINE) |
         flag_if(fndecl_built_in_p(decl), kBUILTIN) | flag_if(effects & ECF_NORETURN, kNO_RETURN) |
         flag_if(effects & ECF_NOTHROW, kNO_THROW) |
         flag_if(effects & ECF_RETURNS_TWICE, kRETURNS_TWICE) | flag_if(effects & ECF_PURE, kPURE) |
         flag_if(effects & ECF_CONST, kCONST) |
         flag_if(lookup_attribute("naked", DECL_ATTRIBUTES(decl)), kNAKED) |
         flag_if(resolves_ifunc(node), kIFUNC_RESOLVER);
}

void put_mapped_name(Writer& tables, const char* file) {
  const char* mapped = remap_macro_filename(file);
  if (strcmp(mapped, file) == 0) return;
  Writer out(tables, pb::Tables::f_mapped_files);
  put(out, pb::MappedFile::f_name, file);
  put(out, pb::MappedFile::f_mapped, mapped);
}

}  // namespace

std::string_view source_name() { return main_input_filename ? main_input_filename : ""; }

bool may_take_address(tree decl) {
  if (VAR_P(decl)) return !DECL_HARD_REGISTER(decl) && (TREE_ADDRESSABLE(decl) || !after_ipa());
  // A builtin may have no code, and a nested function needs a trampoline.
  if (fndecl_built_in_p(decl) || DECL_STATIC_CHAIN(decl) ||
      lookup_attribute("always_inline", DECL_ATTRIBUTES(decl)))
    return false;
  cgraph_node* node = cgraph_node::get(decl);
  if (!node || node->comdat_local_p() || is_clone_by_gcc(node)) return false;
  // A patch may have taken a local function's own address, but it still has its own convention.
  return !after_ipa() || (node->address_taken && !node->local);
}

Tables::Tables(const FoldedCalls& folded_calls) : folded_calls(folded_calls) {
  using namespace pb::Unit;
  Writer tables(news_);
  if (main_input_filename) put_mapped_name(tables, main_input_filename);
  Writer out(tables, pb::Tables::f_unit);
  put(out, f_source, source_name());
  put(out, f_directory, getpwd());
  put(out, f_language, lang_hooks.name);
  put(out, f_compiler, gcc_version.basever);
  put(out, f_pointer_bits, POINTER_SIZE);
  put(out, f_int_bits, TYPE_PRECISION(integer_type_node));
  put(out, f_long_bits, TYPE_PRECISION(long_integer_type_node));
  put(out, f_big_endian, BYTES_BIG_ENDIAN);
  put(out, f_machine, machine_name());
}

Pos Tables::pos(location_t where) {
  if (LOCATION_LOCUS(where) <= BUILTINS_LOCATION) return {};
  expanded_location place = expand_location(where);
  if (!place.file) return {};
  if (place.file != last_file_) {
    auto [entry, fresh] = file_ids_.emplace(place.file, file_ids_.size() + 1);
    if (fresh) {
      Writer tables(news_);
      tables.add_string(pb::Tables::f_files, place.file);
      put_mapped_name(tables, place.file);
    }
    last_file_ = place.file;
    last_file_id_ = entry->second;
  }
  return {last_file_id_, static_cast<unsigned>(place.line), static_cast<unsigned>(place.column)};
}

// A pragma makes a file one from its line on. In preprocessed source that looks the same as the
// expansion of a system macro, so there only the way in counts. lto1 knows only of single lines.
void Tables::put_system_files(Writer& finish) const {
  struct Lines {
    unsigned first_system = UINT_MAX, last_other = 0;
  };
  std::map<std::string_view, Lines> files;
  for (unsigned n = 0; n < LINEMAPS_ORDINARY_USED(line_table); n++) {
    const line_map_ordinary* map = LINEMAPS_ORDINARY_MAP_AT(line_table, n);
    if (!map->to_file || !file_ids_.count(map->to_file) ||
        (line_table->seen_line_directive && map->reason != LC_ENTER))
      continue;
    Lines& lines = files[map->to_file];
    if (map->sysp)
      lines.first_system = std::min<unsigned>(lines.first_system, map->to_line);
    else
      lines.last_other = in_lto_p ? UINT_MAX : std::max<unsigned>(lines.last_other, map->to_line);
  }
  for (auto& [name, lines] : files) {
    if (lines.first_system == UINT_MAX || lines.first_system <= lines.last_other) continue;
    Writer out(finish, lk::Finish::f_system_files);
    put(out, lk::SystemFile::f_name, name);
    put(out, lk::SystemFile::f_from_line, lines.first_system);
  }
}

void Tables::put_pos(Writer& out, unsigned field, location_t where) {
  Pos at = pos(where);
  Writer message(out, field);
  put(message, pb::Pos::f_file, at.file);
  put(message, pb::Pos::f_line, at.line);
  put(message, pb::Pos::f_column, at.column);
}

const std::string& Tables::name_of(tree decl) {
  auto [entry, fresh] = names_.try_emplace(DECL_UID(decl));
  if (fresh) entry->second = scoped_name(decl);
  return entry->second;
}

void Tables::remember_names() {
  symtab_node* node;
  FOR_EACH_SYMBOL (node) name_of(node->decl);
}

Id Tables::global_id(tree decl) {
  using namespace pb::Global;
  unsigned flags = global_flags(decl);
  tree symbol = DECL_ASSEMBLER_NAME_RAW(decl);
  GlobalEntry& entry = global_entries_[decl];
  if (entry.id && entry.flags == flags && entry.symbol == symbol && entry.type == TREE_TYPE(decl))
    return entry.id;
  globals_.push_back(decl);
  entry = {global_count(), flags, symbol, TREE_TYPE(decl)};

  Writer tables(news_);
  put_message(tables, pb::Tables::f_globals, scratch_, [&](Writer& out) {
    put(out, f_name, name_of(decl));
    put(out, f_symbol, symbol_name(decl));
    put(out, f_type, type_id(TREE_TYPE(decl)));
    put(out, f_flags, flags);
    put_pos(out, f_pos, DECL_SOURCE_LOCATION(decl));
    put_attribute_names(out, f_attributes, DECL_ATTRIBUTES(decl));
    if (!VAR_P(decl)) put_attribute_names(out, f_attributes, TYPE_ATTRIBUTES(TREE_TYPE(decl)));
    put_annotations(out, f_annotations, decl);
    put_declared(out, f_declared, DECL_ATTRIBUTES(decl));
    put(out, f_section, section_name(decl));
  });
  return entry.id;
}

std::string Tables::take_news() { return std::exchange(news_, {}); }

void Tables::mark() const {
  for (tree type : types_) keep_alive(type);
  for (tree decl : globals_) keep_alive(decl);
  for (auto& [decl, entry] : global_entries_) keep_alive(entry.symbol);
  mangled_names.mark();
}

}  // namespace gimbal
