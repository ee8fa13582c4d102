// Applying a patch. All that can be refused is built first. Then the blocks that change or go are
// taken apart, and put together as the patch states them.
#include "patch.h"

#include "model.h"
#include "patch_data.h"
#include "patch_debug.h"
#include "patch_edges.h"
#include "patch_expect.h"
#include "patch_repair.h"
#include "patch_stmts.h"

namespace gimbal {
namespace {

// A block that the patch states and that can be reached.
struct NewBlock {
  const Patch::Block* spec;
  std::vector<PreparedPhi> phis;
  std::vector<Prepared> stmts;
  OldEdges model;
};

bool is_addressable_local(tree value) {
  return DECL_P(value) && auto_var_in_fn_p(value, cfun->decl) && TREE_ADDRESSABLE(value);
}

class Surgery {
 public:
  Surgery(const Patch& patch, Snapshot& snapshot, Operands& operands)
      : snapshot_(snapshot), operands_(operands), block_ids_(last_basic_block_for_fn(cfun)) {
    blocks_.push_back(nullptr);
    for (basic_block bb : snapshot.blocks) {
      block_ids_[bb->index] = blocks_.size();
      blocks_.push_back(bb);
    }
    for (const Patch::Block& block : patch.blocks)
      if (is_new(block.id)) blocks_.push_back(nullptr);
    specs_.resize(blocks_.size());
    for (const Patch::Block& block : patch.blocks) specs_[block.id] = &block;
  }

  void prepare() {
    find_reachable();
    for (Id id : order_) {
      if (!specs_[id]) continue;
      NewBlock& block = stated_.emplace_back(NewBlock{specs_[id], {}, {}, {}});
      for (const Patch::Stmt& spec : block.spec->stmts)
        if (is_phi(spec, snapshot_))
          block.phis.push_back(prepare_phi(spec, snapshot_, block_ids_, operands_));
        else
          block.stmts.push_back(prepare_stmt(spec, snapshot_, operands_));
      if (basic_block model = model_of(*block.spec)) block.model = record_edges(model);
    }
  }

  void perform(StaticData& data) {
    Repair repair;
    make_blocks();
    take_apart();
    for (NewBlock& block : stated_) fill(block);
    for (NewBlock& block : stated_)
      set_edges(bb_of(block), block.spec->edges, block.model, blocks_);
    for (NewBlock& block : stated_) connect(block);
    delete_unreachable();
    use_expectations(new_stmts_);
    set_counts();
    clean_up();
    data.attach(blocks_);
    repair.finish(may_leak_locals());
    drop_unused_landing_pads();
  }

 private:
  bool is_new(Id id) const { return id > snapshot_.blocks.size(); }
  basic_block bb_of(const NewBlock& block) const { return blocks_[block.spec->id]; }

  // Lists the blocks of the new graph, each after the one that first leads to it.
  void find_reachable() {
    parents_.resize(blocks_.size());
    auto visit = [&](Id from, Id to) {
      if (to && !parents_[to]) parents_[to] = from, order_.push_back(to);
    };
    visit(1, 1);
    for (size_t i = 0; i < order_.size(); i++) {
      Id id = order_[i];
      if (specs_[id])
        for (const Patch::Edge& e : specs_[id]->edges) visit(id, e.to);
      else
        for (edge e : blocks_[id]->succs) visit(id, block_ids_[e->dest->index]);
    }
  }

  // The old block whose way out this one inherits.
  basic_block model_of(const Patch::Block& spec) const {
    if (Id source = spec.stmts.empty() ? 0 : spec.stmts.back().source()) {
      gimple* last = snapshot_.stmts[source - 1];
      if (last_real_stmt(gimple_bb(last)) == last) return gimple_bb(last);
    }
    return blocks_[is_new(spec.id) ? spec.origin : spec.id];
  }

  void make_blocks() {
    // GCC's entry block can hold nothing.
    if ((specs_[1] || operands_.block_labels().count(1)) && blocks_[1]->index == ENTRY_BLOCK)
      blocks_[1] = split_edge(single_succ_edge(blocks_[1]));
    for (Id id : order_) {
      if (!is_new(id)) continue;
      blocks_[id] = create_empty_bb(blocks_[parents_[id]]);
      add_bb_to_loop(blocks_[id], current_loops->tree_root);
    }
    block_ids_.assign(last_basic_block_for_fn(cfun), 0);
    for (Id id : order_) block_ids_[blocks_[id]->index] = id;
  }

  void take_apart() {
    basic_block bb;
    FOR_EACH_BB_FN (bb, cfun) {
      Id id = block_ids_[bb->index];
      if (id && (!specs_[id] || is_new(id))) continue;
      if (!id) unreachable_.push_back(bb);
      for (auto at = gsi_start_phis(bb); !gsi_end_p(at);) {
        note_undefined(gimple_phi_result(at.phi()));
        remove_phi_node(&at, false);
      }
      OldBlock& old = old_blocks_.emplace_back(OldBlock{id ? bb : nullptr, {}});
      auto at = gsi_after_labels(bb);
      if (gsi_end_p(at)) continue;
      gimple_seq body;
      gsi_split_seq_before(&at, &body);
      for (gimple* stmt = body; stmt; stmt = stmt->next) {
        old.stmts.push_back(stmt);
        ssa_op_iter defs;
        tree name;
        FOR_EACH_SSA_TREE_OPERAND (name, stmt, defs, SSA_OP_DEF) note_undefined(name);
      }
    }
    for (tree name : operands_.new_regs()) note_undefined(name);
    for (tree name : snapshot_.former_params) note_undefined(name);
  }

  void note_undefined(tree name) { bitmap_set_bit(undefined_, SSA_NAME_VERSION(name)); }
  void note_defined(tree name, gimple* stmt) {
    SSA_NAME_DEF_STMT(name) = stmt;
    bitmap_clear_bit(undefined_, SSA_NAME_VERSION(name));
  }

  void fill(NewBlock& block) {
    basic_block bb = bb_of(block);
    auto at = gsi_last_bb(bb);
    for (Prepared& prepared : block.stmts) {
      const Patch::Stmt& spec = *prepared.spec;
      gimple* stmt = prepared.stmt;
      if (gimple_bb(stmt) != bb) clear_cliques(stmt);
      if (spec.source()) {
        gimple*& successor = successors_.get_or_insert(snapshot_.stmts[spec.source() - 1]);
        if (spec.keep || !successor) successor = stmt;
      }
      for (gimple* step : prepared.prelude) gsi_insert_after(&at, step, GSI_NEW_STMT);
      gsi_insert_after_without_update(&at, unlinked(stmt), GSI_NEW_STMT);

      Slots results, args;
      stmt_slots(stmt, results, args);
      for (tree* result : results)
        if (TREE_CODE(*result) == SSA_NAME) note_defined(*result, stmt);
      if (!spec.keep) introduce(prepared, results, args, &prepared == &block.stmts.back());
    }
  }

  // Tells GCC of a statement that it has not seen.
  void introduce(const Prepared& prepared, const Slots& results, const Slots& args, bool last) {
    gimple* stmt = prepared.stmt;
    for (tree* arg : args) note_address(*arg);
    for (gimple* step : prepared.prelude) note_address(gimple_assign_rhs1(step));
    if (gcall* call = dyn_cast<gcall*>(stmt)) {
      notice_special_calls(call);
      if (last && gimple_call_noreturn_p(call) && !has_next_edge(gimple_bb(call)))
        gimple_call_set_ctrl_altering(call, true);
    }
    // The clobbers that bound a temporary's life may not have been copied with it.
    for (tree* result : results) {
      tree base = get_base_address(*result);
      if (prepared.spec->origin && base && VAR_P(base) && DECL_IGNORED_P(base) &&
          !is_global_var(base))
        DECL_NONSHAREABLE(base) = true;
    }
    if (is_a<gasm*>(stmt) && !prepared.spec->origin)
      for (const Slots* slots : {&results, &args})
        for (tree* operand : *slots)
          if (is_place(*operand)) note_address(build_fold_addr_expr(*operand));
    update_stmt(stmt);
    Id source = prepared.spec->source();
    if (!source) new_stmts_.push_back(stmt);
    adds_effects_ |=
        may_pass_on_address(stmt) && !(source && repeats_call(stmt, snapshot_.stmts[source - 1]));
  }

  bool has_next_edge(basic_block bb) const {
    auto& edges = specs_[block_ids_[bb->index]]->edges;
    return std::any_of(edges.begin(), edges.end(),
                       [](auto& e) { return e.kind == pb::Edge::kNEXT; });
  }

  // Sets all that refers to edges.
  void connect(NewBlock& block) {
    basic_block bb = bb_of(block);
    for (Prepared& prepared : block.stmts) {
      set_landing_pad(prepared.stmt, prepared.landing_pad);
      if (gswitch* stmt = dyn_cast<gswitch*>(prepared.stmt); stmt && !prepared.spec->keep)
        set_cases(stmt, prepared.spec->blocks, blocks_);
    }
    if (block.phis.empty()) return;
    std::unordered_map<Id, edge> incoming;
    for (edge e : bb->preds)
      if (Id source = block_ids_[e->src->index]) incoming[source] = e;
    for (PreparedPhi& prepared : block.phis) {
      gphi* phi = create_phi_node(prepared.result, bb);
      gimple_set_location(phi, prepared.where);
      note_defined(prepared.result, phi);
      for (auto& arg : prepared.args) {
        auto e = incoming.find(arg.source);
        if (e == incoming.end()) continue;
        note_address(arg.value);
        add_phi_arg(phi, arg.value, e->second, arg.where);
      }
    }
  }

  void delete_unreachable() {
    for (basic_block bb : unreachable_) {
      // Otherwise GCC would give up the loop, and its hints, when only its latch is replaced.
      if (bb->loop_father->latch == bb) bb->loop_father->latch = nullptr;
      delete_basic_block(bb);
    }
  }

  void set_counts() {
    for (Id id : order_) {
      if (!is_new(id)) continue;
      basic_block bb = blocks_[id];
      Id origin = specs_[id]->origin;
      if (origin && !is_new(origin) && parents_[origin]) {
        bb->count = blocks_[origin]->count;
        continue;
      }
      // Before GCC has guessed a profile, it would take a count of zero to mean never run.
      if (!blocks_[parents_[id]]->count.initialized_p()) continue;
      bb->count = profile_count::zero();
      for (edge e : bb->preds)
        if (e->count().initialized_p()) bb->count += e->count();
    }
  }

  // Disposes of the statements and names that the patch left out.
  void clean_up() {
    for (OldBlock& old : old_blocks_)
      for (gimple* stmt : old.stmts) {
        gimple** successor = successors_.get(stmt);
        if (is_gimple_debug(stmt) || (successor && *successor == stmt)) continue;
        discard_stmt(stmt);
        if (tree vdef = gimple_vdef(stmt); vdef && TREE_CODE(vdef) == SSA_NAME)
          release_ssa_name(vdef);
      }
    if (MAY_HAVE_DEBUG_STMTS) {
      calculate_dominance_info(CDI_DOMINATORS);
      for (OldBlock& old : old_blocks_) restore_debug_stmts(old, successors_);
      reset_stale_bindings(undefined_);
    }
    for (unsigned version = 1; version < num_ssa_names; version++) {
      if (!bitmap_bit_p(undefined_, version)) continue;
      tree name = ssa_name(version);
      if (has_zero_uses(name))
        release_ssa_name(name);
      else
        make_uninitialised(name);
    }
  }

  static void make_uninitialised(tree name) {
    tree var = create_tmp_reg(TREE_TYPE(name));
    SET_SSA_NAME_VAR_OR_IDENTIFIER(name, var);
    SSA_NAME_DEF_STMT(name) = gimple_build_nop();
    set_ssa_default_def(cfun, var, name);
  }

  bool may_leak_locals() const {
    if (!adds_effects_) return false;
    for (tree local : cfun->local_decls)
      if (is_addressable_local(local)) return true;
    return std::any_of(snapshot_.values.begin(), snapshot_.values.end(), is_addressable_local);
  }

  Snapshot& snapshot_;
  Operands& operands_;

  // By the patch's numbers for blocks.
  std::vector<basic_block> blocks_;
  std::vector<const Patch::Block*> specs_;
  Ids parents_;  // 0 if the block cannot be reached

  Ids block_ids_;  // by GCC's index
  Ids order_;
  std::vector<NewBlock> stated_;
  std::vector<OldBlock> old_blocks_;
  std::vector<basic_block> unreachable_;
  std::vector<gimple*> new_stmts_;
  hash_map<gimple*, gimple*> successors_;
  auto_bitmap undefined_;  // versions of SSA names
  bool adds_effects_ = false;
};

}  // namespace

std::string apply_patch(const Patch& patch, Snapshot& snapshot, const Tables& tables,
                        Symbols& symbols) {
  if (!ids_in_range(patch, snapshot)) return "it has a number that names nothing";
  Operands operands(patch, snapshot, tables, symbols);
  Surgery surgery(patch, snapshot, operands);
  surgery.prepare();
  StaticData data(patch, snapshot, operands, symbols);
  if (!operands.refusal().empty()) return operands.refusal();
  surgery.perform(data);
  data.define();
  return {};
}

}  // namespace gimbal
