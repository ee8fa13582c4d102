#include "lives.h"

#include "model.h"
#include "module_flow.h"
#include "snapshot.h"

namespace gimbal {
namespace {

// Scopes are GCC's BLOCK nodes. Null is outside them all.
tree outer_scope(tree scope) {
  tree outer = BLOCK_SUPERCONTEXT(scope);
  return outer && TREE_CODE(outer) == BLOCK ? outer : nullptr;
}

bool lies_within(tree scope, tree outer) {
  while (scope && scope != outer) scope = outer_scope(scope);
  return scope == outer;
}

tree common_scope(tree a, tree b) {
  while (a && !lies_within(b, a)) a = outer_scope(a);
  return a;
}

// Like common_scope, where null means that nothing is known.
tree common_known_scope(tree a, tree b) { return a && b ? common_scope(a, b) : a ? a : b; }

location_t locus(gimple* stmt) { return LOCATION_LOCUS(gimple_location(stmt)); }

tree label_jumped_to(gimple* stmt) {
  return is_a<ggoto*>(stmt) && !computed_goto_p(stmt) ? gimple_goto_dest(stmt) : nullptr;
}

// Whether a statement will be gone once the function is a graph of blocks.
bool only_leads_on(gimple* stmt) {
  return is_a<glabel*>(stmt) || is_gimple_debug(stmt) || label_jumped_to(stmt);
}

std::vector<tree> labels_branched_to(gimple* stmt) {
  if (gcond* test = dyn_cast<gcond*>(stmt))
    return {gimple_cond_true_label(test), gimple_cond_false_label(test)};
  std::vector<tree> labels;
  if (gswitch* cases = dyn_cast<gswitch*>(stmt))
    for (unsigned i = 0; i < gimple_switch_num_labels(cases); i++)
      labels.push_back(CASE_LABEL(gimple_switch_label(cases, i)));
  if (gasm* text = dyn_cast<gasm*>(stmt))
    for (unsigned i = 0; i < gimple_asm_nlabels(text); i++)
      labels.push_back(TREE_VALUE(gimple_asm_label_op(text, i)));
  return labels;
}

using ScopesByVariable = std::unordered_map<tree, tree>;

struct Entry {
  gimple* before;  // or else
  edge on;
};

tree variable_behind(tree value) {
  return TREE_CODE(value) == SSA_NAME ? SSA_NAME_VAR(value) : value;
}

// Finds where control enters each scope of the current function.
class ScopeEntries {
 public:
  ScopeEntries(const Snapshot& snapshot, const Detours& detours, const ScopesByVariable& scopes)
      : detours_(detours), scopes_(scopes), blocks_(last_basic_block_for_fn(cfun)) {
    std::vector<int> order(n_basic_blocks_for_fn(cfun));
    order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
    for (size_t i = 0; i < order.size(); i++) read(BASIC_BLOCK_FOR_FN(cfun, order[i]), i + 1);
    fill_gaps(order);
    for (basic_block bb : snapshot.blocks)
      if (bb->index != ENTRY_BLOCK) follow(bb);
  }

  const std::vector<Entry>& of(tree scope) { return entries_[scope]; }

 private:
  struct Block {
    size_t rank = 0;  // in reverse postorder; 0 if it cannot be reached
    gimple *first = nullptr, *first_in_scope = nullptr, *last_in_scope = nullptr;
    tree at_start = nullptr, at_end = nullptr;
  };

  // What GCC has made, as for OpenMP, may have no scope or too wide a one. But whatever uses a
  // variable lies within its life.
  tree scope_of(gimple* stmt) const {
    tree scope = gimple_block(stmt);
    if (gimple_clobber_p(stmt)) return scope;
    for (tree used : variables_of(stmt)) {
      auto own = scopes_.find(variable_behind(used));
      if (own != scopes_.end() && lies_within(own->second, scope)) scope = own->second;
    }
    return scope;
  }

  void read(basic_block bb, size_t rank) {
    Block& block = blocks_[bb->index];
    block.rank = rank;
    each_real_stmt(bb, [&](gimple* stmt) {
      if (!block.first) block.first = stmt;
      tree scope = scope_of(stmt);
      if (!scope) return;
      block.at_end = scope, block.last_in_scope = stmt;
      if (!block.at_start) block.at_start = scope, block.first_in_scope = stmt;
    });
  }

  // A block that GCC has made has no scope. With one way in, it stays in that of the block before.
  // A join gets the innermost that its neighbours allow, since a life must not seem to start anew
  // in its middle.
  void fill_gaps(const std::vector<int>& order) {
    std::vector<int> gaps;
    for (int index : order) {
      Block& block = blocks_[index];
      if (block.at_start) continue;
      basic_block bb = BASIC_BLOCK_FOR_FN(cfun, index);
      for (edge e : bb->preds)
        block.at_end = common_known_scope(block.at_end, blocks_[e->src->index].at_end);
      if (single_pred_p(bb))
        block.at_start = block.at_end;
      else
        gaps.push_back(index);
    }
    for (auto index = gaps.rbegin(); index != gaps.rend(); ++index) {
      Block& block = blocks_[*index];
      for (edge e : BASIC_BLOCK_FOR_FN(cfun, *index)->succs)
        block.at_start = common_known_scope(block.at_start, blocks_[e->dest->index].at_start);
      if (block.at_end && lies_within(block.at_end, block.at_start)) block.at_start = block.at_end;
      block.at_end = block.at_start;
    }
  }

  // Without optimisation, GCC keeps an empty block for each jump.
  const Block& next_in_scope(basic_block bb) const {
    for (size_t left = blocks_.size(); left > 0; left--) {
      if (blocks_[bb->index].first_in_scope || !single_succ_p(bb)) break;
      bb = single_succ(bb);
    }
    return blocks_[bb->index];
  }

  // The scope that control stays in all along an edge.
  tree scope_along(edge e) const {
    const Block &from = blocks_[e->src->index], &to = blocks_[e->dest->index];
    if (e->flags & EDGE_ABNORMAL) {
      // It is not known where such a jump comes from. Only a label says where it lands.
      gimple* label = gsi_stmt(gsi_start_bb(e->dest));
      bool has_scope = label && is_a<glabel*>(label) && gimple_block(label);
      return has_scope ? common_scope(to.at_start, gimple_block(label)) : to.at_start;
    }
    tree stays = common_scope(from.at_end, to.at_start);
    const Block& next = next_in_scope(e->dest);
    tree detour = detours_.between(from.last_in_scope, next.first_in_scope, next.rank <= from.rank);
    // GCC has dropped the scopes that declare nothing, but such a one still knows what it lay in.
    while (detour && !lies_within(stays, detour)) detour = outer_scope(detour);
    return detour ? detour : stays;
  }

  void enter(tree scope, tree from, Entry entry) {
    for (; scope && !lies_within(from, scope); scope = outer_scope(scope))
      entries_[scope].push_back(entry);
  }

  void follow(basic_block bb) {
    const Block& block = blocks_[bb->index];
    // What every edge enters is entered in the block, and the rest on its own edge.
    tree by_all = nullptr;
    for (edge e : bb->preds)
      if (tree along = scope_along(e); blocks_[e->src->index].rank && lies_within(along, by_all))
        by_all = along;
    if (block.first) enter(block.at_start, by_all, {block.first, nullptr});
    for (edge e : bb->preds)
      if (blocks_[e->src->index].rank || e->src->index == ENTRY_BLOCK)
        enter(block.first ? by_all : block.at_start, scope_along(e), {nullptr, e});

    tree scope = block.at_start;
    gimple* previous = nullptr;
    each_real_stmt(bb, [&](gimple* stmt) {
      if (tree own = scope_of(stmt); own && previous) {
        enter(own, scope, {stmt, nullptr});
        scope = own;
      }
      previous = stmt;
    });
  }

  const Detours& detours_;
  const ScopesByVariable& scopes_;
  std::vector<Block> blocks_;  // by GCC's index
  std::unordered_map<tree, std::vector<Entry>> entries_;
};

// The variable that AddressSanitizer marks as in scope or out of it here, or null.
tree marked_variable(gimple* stmt, asan_mark_flags mark) {
  return asan_mark_p(stmt, mark) ? get_base_address(TREE_OPERAND(gimple_call_arg(stmt, 1), 0))
                                 : nullptr;
}

// The statements and edges that control can come to after some statements, and before one that
// `stops`.
std::unordered_set<const void*> reached_after(const std::vector<gimple*>& stmts,
                                              const std::function<bool(gimple*)>& stops) {
  std::unordered_set<const void*> reached;
  std::vector<gimple_stmt_iterator> work;
  for (gimple* stmt : stmts) {
    work.push_back(gsi_for_stmt(stmt));
    gsi_next(&work.back());
  }
  while (!work.empty()) {
    auto at = work.back();
    work.pop_back();
    while (!gsi_end_p(at) && reached.insert(gsi_stmt(at)).second && !stops(gsi_stmt(at)))
      gsi_next(&at);
    if (!gsi_end_p(at)) continue;
    for (edge e : gsi_bb(at)->succs)
      if (e->dest->index != EXIT_BLOCK && reached.insert(e).second)
        work.push_back(gsi_start_bb(e->dest));
  }
  return reached;
}

// AddressSanitizer reports any access to a local before it has marked that as in scope. It does so
// at the declaration, and again at labels, where the life may be under way.
std::vector<Entry> starts_after_marks(tree var, const std::vector<gimple*>& marks) {
  auto under_way = reached_after(
      marks, [&](gimple* stmt) { return marked_variable(stmt, ASAN_MARK_POISON) == var; });
  std::vector<Entry> starts;
  for (gimple* mark : marks) {
    auto next = gsi_for_stmt(mark);
    gsi_next_nondebug(&next);
    if (under_way.count(mark)) continue;
    if (!gsi_end_p(next))
      starts.push_back({gsi_stmt(next), nullptr});
    else if (single_succ_p(gimple_bb(mark)))
      starts.push_back({nullptr, single_succ_edge(gimple_bb(mark))});
  }
  return starts;
}

// For where scopes cannot be trusted: drops the starts at which the variable may be in use.
void keep_certain_starts(tree var, const std::vector<gimple*>& uses, std::vector<Entry>& starts) {
  auto under_way = reached_after(
      uses, [&](gimple* stmt) { return ends_life(stmt) && gimple_assign_lhs(stmt) == var; });
  auto is_doubtful = [&](Entry start) {
    return under_way.count(start.before) || under_way.count(start.on);
  };
  starts.erase(std::remove_if(starts.begin(), starts.end(), is_doubtful), starts.end());
}

void list_scopes(tree scope, ScopesByVariable& by_variable) {
  for (; scope; scope = BLOCK_CHAIN(scope)) {
    for (tree var = BLOCK_VARS(scope); var; var = DECL_CHAIN(var)) by_variable[var] = scope;
    list_scopes(BLOCK_SUBBLOCKS(scope), by_variable);
  }
}

template <typename Item>
std::unordered_map<Item, Id> numbered(const std::vector<Item>& items) {
  std::unordered_map<Item, Id> ids;
  for (size_t i = 0; i < items.size(); i++) ids.emplace(items[i], i + 1);
  return ids;
}

}  // namespace

std::vector<tree> declared_locals() {
  std::vector<tree> locals;
  if (after_ipa() || cfun->always_inline_functions_inlined) return locals;
  // Not the scopes' lists of variables: what GCC keeps there depends on -g.
  for (tree var : cfun->local_decls)
    if (VAR_P(var) && DECL_NAME(var) && !DECL_ARTIFICIAL(var) && !is_global_var(var))
      locals.push_back(var);
  return locals;
}

void Detours::note_current_function() {
  std::unordered_map<tree, gimple*> labels;
  std::vector<gimple*> real;
  for (gimple* stmt = gimple_body(cfun->decl); stmt; stmt = stmt->next) {
    if (glabel* label = dyn_cast<glabel*>(stmt)) labels[gimple_label_label(label)] = stmt;
    if (!only_leads_on(stmt)) real.push_back(stmt);
    if (is_gimple_omp(stmt)) return;
  }
  noted_.insert(DECL_UID(cfun->decl));
  std::vector<Detour> found;
  std::unordered_map<location_t, std::set<gimple*>> sources, targets;  // of all jumps
  auto follow = [&](gimple* from, gimple* at) {
    tree scope = nullptr;
    gimple* last_label = nullptr;
    // The bound is for a loop of nothing but jumps.
    for (size_t jumps = 0; at && only_leads_on(at) && jumps <= labels.size();) {
      if (!is_gimple_debug(at)) scope = common_known_scope(scope, gimple_block(at));
      if (is_a<glabel*>(at)) last_label = at;
      jumps += label_jumped_to(at) != nullptr;
      at = label_jumped_to(at) ? labels[label_jumped_to(at)] : at->next;
    }
    if (!at || !scope || !gimple_block(at)) return;
    sources[locus(from)].insert(from);
    targets[locus(at)].insert(at);
    if (lies_within(scope, common_known_scope(gimple_block(from), gimple_block(at)))) return;
    Detour& detour = found.emplace_back(Detour{{}, {at, locus(at), false}, scope});
    // Every way there passes the last label. That also covers a statement that GCC will yet fold.
    if (!last_label || gimple_block(last_label) != scope) detour.from = {from, locus(from), false};
  };
  for (gimple* stmt : real) {
    for (tree label : labels_branched_to(stmt)) follow(stmt, labels[label]);
    if (gimple_stmt_may_fallthru(stmt)) follow(stmt, stmt->next);
  }
  for (Detour& detour : found) {
    detour.to.is_only_one_there = targets[detour.to.where].size() == 1;
    if (detour.from) detour.from->is_only_one_there = sources[detour.from->where].size() == 1;
    by_target_.insert({{DECL_UID(cfun->decl), detour.to.where}, detour});
  }
}

// A sanitizer or a pass may have replaced a statement, or put others beside it, with its place in
// the source. That place tells as well, unless the way only leads on to more code from there.
tree Detours::between(gimple* from, gimple* to, bool goes_back) const {
  auto is_at = [&](const End& end, gimple* stmt) {
    return stmt && locus(stmt) == end.where &&
           (stmt == end.stmt || (goes_back && end.is_only_one_there));
  };
  tree scope = nullptr;
  if (!to) return scope;
  for (auto [each, end] = by_target_.equal_range({DECL_UID(cfun->decl), locus(to)}); each != end;
       ++each)
    if (const Detour& detour = each->second;
        is_at(detour.to, to) && (!detour.from || is_at(*detour.from, from)))
      scope = common_known_scope(scope, detour.scope);
  return scope;
}

void Detours::mark() const {
  for (auto& [target, detour] : by_target_) keep_alive(detour.scope);
}

void put_lives(Writer& answers, const Snapshot& snapshot, const Detours& detours) {
  ScopesByVariable scopes;
  list_scopes(DECL_INITIAL(cfun->decl), scopes);
  ScopeEntries entries(snapshot, detours, scopes);
  auto stmts = numbered(snapshot.stmts);
  auto blocks = numbered(snapshot.blocks);
  std::unordered_map<tree, Ids> values;  // a variable's own, or its registers
  for (size_t i = 0; i < snapshot.values.size(); i++)
    values[variable_behind(snapshot.values[i])].push_back(i + 1);
  std::unordered_map<tree, std::vector<gimple*>> marks, uses;
  for (gimple* stmt : snapshot.stmts) {
    if (tree var = marked_variable(stmt, ASAN_MARK_UNPOISON)) marks[var].push_back(stmt);
    if (!detours.are_known() && !is_a<gphi*>(stmt) && !ends_life(stmt))
      for (tree used : variables_of(stmt)) uses[variable_behind(used)].push_back(stmt);
  }

  std::string scratch;
  put_message(answers, pb::Answers::f_lives, scratch, [&](Writer& out) {
    Id number = list_length(DECL_ARGUMENTS(cfun->decl));
    for (tree var : declared_locals()) {
      number++;
      if (values[var].empty() || !scopes.count(var) || DECL_HARD_REGISTER(var)) continue;
      auto starts =
          marks.count(var) ? starts_after_marks(var, marks[var]) : entries.of(scopes[var]);
      if (!detours.are_known() && !marks.count(var)) keep_certain_starts(var, uses[var], starts);
      Writer life(out, pb::Lives::f_lives);
      put(life, pb::Life::f_variable, number);
      put(life, pb::Life::f_partial, !detours.are_known());
      if (is_gimple_reg(var))
        put(life, pb::Life::f_regs, values[var]);
      else
        put(life, pb::Life::f_place, values[var][0]);
      for (auto [before, on] : starts) {
        Writer start(life, pb::Life::f_starts);
        put(start, pb::LifeStart::f_stmt, before ? stmts[before] : 0);
        put(start, pb::LifeStart::f_from, on ? blocks[on->src] : 0);
        put(start, pb::LifeStart::f_to, on ? blocks[on->dest] : 0);
      }
    }
  });
}

}  // namespace gimbal
