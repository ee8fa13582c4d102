// Decoding a patch. The engine has verified it; the range checks are a second line of defence.
#include "patch.h"

namespace gimbal {
namespace {

bool is_packed(const Reader& in) {
  return in.wire_type() == protozero::pbf_wire_type::length_delimited;
}

void read_ids(Reader& in, Ids& ids) {
  if (!is_packed(in)) return ids.push_back(in.get_uint32());
  for (Id id : in.get_packed_uint32()) ids.push_back(id);
}

void read_words(Reader& in, std::vector<HOST_WIDE_INT>& words) {
  if (!is_packed(in)) return words.push_back(in.get_fixed64());
  for (uint64_t word : in.get_packed_fixed64()) words.push_back(word);
}

void decode(Reader in, Patch::Field& field) {
  while (in.next()) switch (in.tag()) {
      case pb::Field::f_name: field.name = in.get_string(); break;
      case pb::Field::f_type: field.type = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Type& type) {
  using namespace pb::Type;
  while (in.next()) switch (in.tag()) {
      case f_kind: type.kind = in.get_uint32(); break;
      case f_flags: type.flags = in.get_uint32(); break;
      case f_bits: type.bits = in.get_uint32(); break;
      case f_elem: type.elem = in.get_uint32(); break;
      case f_length: type.length = in.get_uint64(); break;
      case f_params: read_ids(in, type.params); break;
      case f_alloc_size: read_ids(in, type.alloc_size); break;
      case f_fields: decode(in.get_message(), type.fields.emplace_back()); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Global& global) {
  using namespace pb::Global;
  while (in.next()) switch (in.tag()) {
      case f_name: global.name = in.get_string(); break;
      case f_type: global.type = in.get_uint32(); break;
      case f_flags: global.flags = in.get_uint32(); break;
      case f_section: global.section = in.get_bytes(); break;
      case f_align: global.align = in.get_uint32(); break;
      case f_init: read_ids(in, global.init); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Constructor& call) {
  using namespace pb::Constructor;
  while (in.next()) switch (in.tag()) {
      case f_callee: call.callee = in.get_uint32(); break;
      case f_args: read_ids(in, call.args); break;
      case f_priority: call.priority = in.get_uint32(); break;
      case f_destructor: call.destructor = in.get_bool(); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Value& value) {
  using namespace pb::Value;
  while (in.next()) switch (in.tag()) {
      case f_kind: value.kind = in.get_uint32(); break;
      case f_type: value.type = in.get_uint32(); break;
      case f_args: read_ids(in, value.args); break;
      case f_int: value.integer = in.get_sint64(); break;
      case f_words: read_words(in, value.words); break;
      case f_name: value.name = in.get_string(); break;
      case f_text: value.text = in.get_bytes(); break;
      case f_index: value.index = in.get_uint32(); break;
      case f_origin: value.origin = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Stmt& stmt) {
  using namespace pb::Stmt;
  while (in.next()) switch (in.tag()) {
      case f_op: stmt.op = in.get_uint32(); break;
      case f_results: read_ids(in, stmt.results); break;
      case f_args: read_ids(in, stmt.args); break;
      case f_blocks: read_ids(in, stmt.blocks); break;
      case f_compare: stmt.compare = in.get_uint32(); break;
      case f_callee: stmt.callee = in.get_uint32(); break;
      case f_chain: stmt.chain = in.get_uint32(); break;
      case f_keep: stmt.keep = in.get_uint32(); break;
      case f_origin: stmt.origin = in.get_uint32(); break;
      case f_near: stmt.near = in.get_uint32(); break;
      case f_throws: stmt.throws = in.get_bool(); break;
      case f_handler: stmt.handler = in.get_uint32(); break;
      case f_name: stmt.name = in.get_bytes(); break;
      case f_constraints: stmt.constraints.push_back(in.get_string()); break;
      case f_clobbers: stmt.clobbers.push_back(in.get_string()); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Edge& edge) {
  while (in.next()) switch (in.tag()) {
      case pb::Edge::f_kind: edge.kind = in.get_uint32(); break;
      case pb::Edge::f_to: edge.to = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, Patch::Block& block) {
  using namespace pb::Block;
  while (in.next()) switch (in.tag()) {
      case f_stmts: decode(in.get_message(), block.stmts.emplace_back()); break;
      case f_edges: decode(in.get_message(), block.edges.emplace_back()); break;
      case f_id: block.id = in.get_uint32(); break;
      case f_origin: block.origin = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, ModulePatch::Param& param) {
  using namespace pb::Param;
  while (in.next()) switch (in.tag()) {
      case f_keep: param.keep = in.get_uint32(); break;
      case f_name: param.name = in.get_string(); break;
      case f_type: param.type = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, ModulePatch::Addition& addition) {
  using namespace pb::Addition;
  while (in.next()) switch (in.tag()) {
      case f_name: addition.name = in.get_string(); break;
      case f_origin: addition.origin = in.get_uint32(); break;
      case f_params: decode(in.get_message(), addition.params.emplace_back()); break;
      case f_result: addition.result = in.get_uint32(); break;
      default: in.skip();
    }
}

void decode(Reader in, ModulePatch::Change& change) {
  while (in.next()) switch (in.tag()) {
      case pb::Change::f_function: change.function = in.get_uint32(); break;
      case pb::Change::f_patch: change.patch = read_patch(in.get_message()); break;
      default: in.skip();
    }
}

bool within(Id id, size_t count) { return id >= 1 && id <= count; }

bool within(const Ids& ids, size_t count) {
  return std::all_of(ids.begin(), ids.end(), [&](Id id) { return within(id, count); });
}

}  // namespace

Patch read_patch(Reader in) {
  using namespace pb::Patch;
  Patch patch;
  while (in.next()) switch (in.tag()) {
      case f_types: decode(in.get_message(), patch.types.emplace_back()); break;
      case f_globals: decode(in.get_message(), patch.globals.emplace_back()); break;
      case f_values: decode(in.get_message(), patch.values.emplace_back()); break;
      case f_blocks: decode(in.get_message(), patch.blocks.emplace_back()); break;
      case f_constructors: decode(in.get_message(), patch.constructors.emplace_back()); break;
      default: in.skip();
    }
  return patch;
}

ModulePatch read_module_patch(Reader in) {
  using namespace pb::ModulePatch;
  ModulePatch patch;
  while (in.next()) switch (in.tag()) {
      case f_types: decode(in.get_message(), patch.shared.types.emplace_back()); break;
      case f_additions: decode(in.get_message(), patch.additions.emplace_back()); break;
      case f_changes: decode(in.get_message(), patch.changes.emplace_back()); break;
      default: in.skip();
    }
  return patch;
}

bool ids_in_range(const Patch& patch, const Snapshot& snapshot) {
  size_t types = snapshot.type_count, values = snapshot.values.size();
  size_t globals = snapshot.global_count + patch.globals.size();
  size_t stmts = snapshot.stmts.size(), blocks = snapshot.blocks.size();
  bool ok = true;
  for (auto& type : patch.types) {
    ok &= type.elem <= types && within(type.params, types);
    for (auto& field : type.fields) ok &= within(field.type, types);
    types++;
  }
  for (auto& global : patch.globals) ok &= within(global.type, types);
  for (auto& value : patch.values) {
    ok &= within(value.args, values++) && value.origin <= snapshot.values.size();
    if (value.origin) continue;
    ok &=
        value.kind == pb::Value::kGLOBAL ? within(value.index, globals) : within(value.type, types);
  }
  for (auto& block : patch.blocks) blocks += block.id > snapshot.blocks.size();
  for (auto& value : patch.values)
    ok &= value.origin || value.kind != pb::Value::kCODE || value.index <= blocks;
  for (auto& global : patch.globals)
    for (Id id : global.init) ok &= id <= values;
  for (auto& call : patch.constructors)
    ok &= within(call.callee, values) && within(call.args, values);
  std::vector<bool> stated(blocks + 1);
  for (auto& block : patch.blocks) {
    if (!within(block.id, blocks) || stated[block.id]) return false;
    stated[block.id] = true;
    ok &= block.origin <= blocks;
    for (auto& edge : block.edges) ok &= within(edge.to, blocks);
    for (auto& stmt : block.stmts)
      ok &= within(stmt.results, values) && within(stmt.args, values) &&
            within(stmt.blocks, blocks) && std::max(stmt.callee, stmt.chain) <= values &&
            std::max({stmt.keep, stmt.origin, stmt.near}) <= stmts && stmt.sharing() <= stmts;
  }
  return ok;
}

}  // namespace gimbal
