#include "patch_edges.h"

#include "model.h"

namespace gimbal {
namespace {

int edge_flags(unsigned kind, const OldEdge* old) {
  using namespace pb::Edge;
  switch (kind) {
    case kNEXT: return EDGE_FALLTHRU;
    case kTRUE: return EDGE_TRUE_VALUE;
    case kFALSE: return EDGE_FALSE_VALUE;
    case kEXCEPTION: return EDGE_EH;
    case kABNORMAL: return old ? old->flags : EDGE_ABNORMAL;
    case kLABEL: return old ? old->flags : 0;
    default: return 0;
  }
}

bool leaves_function(basic_block bb) {
  gimple* last = last_real_stmt(bb);
  return last &&
         (gimple_code(last) == GIMPLE_RETURN || gimple_call_builtin_p(last, BUILT_IN_RETURN));
}

// For each wanted edge, the old one that it stands for: one to the same block, or failing that,
// if the block has as many edges as before, one of the same kind that is left over.
std::vector<const OldEdge*> match_edges(const std::vector<Patch::Edge>& wanted,
                                        const OldEdges& model,
                                        const std::vector<basic_block>& blocks) {
  std::unordered_map<basic_block, const OldEdge*> by_target;
  for (const OldEdge& old : model) by_target[old.to] = &old;
  std::vector<const OldEdge*> matches(wanted.size());
  for (size_t i = 0; i < wanted.size(); i++) {
    auto old = by_target.find(blocks[wanted[i].to]);
    if (old == by_target.end() || old->second->kind != wanted[i].kind) continue;
    matches[i] = old->second;
    by_target.erase(old);
  }
  if (wanted.size() != model.size()) return matches;
  std::map<unsigned, std::deque<const OldEdge*>> spare;
  for (const OldEdge& old : model)
    if (by_target.count(old.to)) spare[old.kind].push_back(&old);
  for (size_t i = 0; i < wanted.size(); i++) {
    auto& same_kind = spare[wanted[i].kind];
    if (matches[i] || same_kind.empty()) continue;
    matches[i] = same_kind.front();
    same_kind.pop_front();
  }
  return matches;
}

void guess_probabilities(basic_block bb) {
  int ordinary = 0;
  for (edge e : bb->succs) ordinary += !(e->flags & EDGE_COMPLEX);
  for (edge e : bb->succs) {
    if (single_succ_p(bb))
      e->probability = profile_probability::always();
    else if (profile_status_for_fn(cfun) == PROFILE_ABSENT)
      e->probability = profile_probability::uninitialized();
    else if (ordinary && (e->flags & EDGE_COMPLEX))
      e->probability = profile_probability::never();
    else
      e->probability = profile_probability::guessed_always().apply_scale(
          1, ordinary ? ordinary : EDGE_COUNT(bb->succs));
  }
}

// Unlike gimple_block_label, leaves a non-local label first, as GCC's verifier demands.
tree label_for(basic_block bb) {
  auto at = gsi_start_bb(bb);
  for (; !gsi_end_p(at) && is_a<glabel*>(gsi_stmt(at)); gsi_next(&at))
    if (tree label = gimple_label_label(as_a<glabel*>(gsi_stmt(at))); !DECL_NONLOCAL(label))
      return label;
  tree label = create_artificial_label(UNKNOWN_LOCATION);
  gsi_insert_before(&at, gimple_build_label(label), GSI_SAME_STMT);
  return label;
}

edge exception_edge(vec<edge, va_gc>* edges) {
  for (edge e : edges)
    if (e->flags & EDGE_EH) return e;
  return nullptr;
}

}  // namespace

OldEdges record_edges(basic_block bb) {
  OldEdges edges;
  for (edge e : bb->succs)
    if (e->dest->index != EXIT_BLOCK)
      edges.push_back({e->dest, edge_kind(e), e->flags & ~(EDGE_DFS_BACK | EDGE_IRREDUCIBLE_LOOP),
                       e->probability, e->goto_locus});
  return edges;
}

void set_edges(basic_block bb, const std::vector<Patch::Edge>& wanted, const OldEdges& model,
               const std::vector<basic_block>& blocks) {
  basic_block exit = EXIT_BLOCK_PTR_FOR_FN(cfun);
  std::unordered_map<basic_block, edge> staying;
  for (const Patch::Edge& spec : wanted) staying[blocks[spec.to]] = nullptr;
  if (leaves_function(bb)) staying[exit] = nullptr;
  for (unsigned i = 0; i < EDGE_COUNT(bb->succs);) {
    edge e = EDGE_SUCC(bb, i);
    if (auto entry = staying.find(e->dest); entry != staying.end())
      entry->second = e, i++;
    else
      remove_edge(e);
  }

  std::vector<const OldEdge*> matches = match_edges(wanted, model, blocks);
  bool all_known = wanted.size() == model.size();
  for (size_t i = 0; i < wanted.size(); i++) {
    basic_block to = blocks[wanted[i].to];
    edge e = staying[to] ? staying[to] : unchecked_make_edge(bb, to, 0);
    // Some passes expect the mark that the one before them left on every edge.
    e->flags = edge_flags(wanted[i].kind, matches[i]) | EDGE_EXECUTABLE;
    if (matches[i]) {
      e->probability = matches[i]->probability;
      e->goto_locus = matches[i]->where;
    }
    all_known &= matches[i] != nullptr;
  }
  if (leaves_function(bb) && !staying[exit]) make_single_succ_edge(bb, exit, 0);
  if (!all_known) guess_probabilities(bb);
}

void set_cases(gswitch* stmt, const Ids& targets, const std::vector<basic_block>& blocks) {
  for (unsigned i = 0; i < targets.size(); i++) {
    tree old = gimple_switch_label(stmt, i);
    gimple_switch_set_label(
        stmt, i, build_case_label(CASE_LOW(old), CASE_HIGH(old), label_for(blocks[targets[i]])));
  }
}

void set_landing_pad(gimple* stmt, int old_pad) {
  if (old_pad == 0) return;
  remove_stmt_from_eh_lp(stmt);
  if (old_pad < 0) return add_stmt_to_eh_lp(stmt, old_pad);
  edge e = exception_edge(gimple_bb(stmt)->succs);
  if (!e || last_real_stmt(e->src) != stmt) return;
  tree label = label_for(e->dest);
  if (!EH_LANDING_PAD_NR(label)) {
    eh_landing_pad pad = gen_eh_landing_pad(get_eh_region_from_lp_number(old_pad));
    pad->post_landing_pad = label;
    EH_LANDING_PAD_NR(label) = pad->index;
  }
  add_stmt_to_eh_lp(stmt, EH_LANDING_PAD_NR(label));
}

void drop_unused_landing_pads() {
  for (eh_landing_pad pad : cfun->eh->lp_array) {
    if (!pad || !pad->post_landing_pad) continue;
    basic_block bb = label_to_block(cfun, pad->post_landing_pad);
    if (!bb || !exception_edge(bb->preds)) remove_eh_landing_pad(pad);
  }
}

void drop_unused_catch_labels() {
  if (!cfun->eh->region_tree) return;
  auto_bitmap dispatched;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun)
    if (auto* dispatch = safe_dyn_cast<geh_dispatch*>(last_real_stmt(bb)))
      bitmap_set_bit(dispatched, gimple_eh_dispatch_region(dispatch));
  for (eh_region region : cfun->eh->region_array) {
    if (!region || bitmap_bit_p(dispatched, region->index)) continue;
    if (region->type == ERT_ALLOWED_EXCEPTIONS) region->u.allowed.label = nullptr;
    if (region->type != ERT_TRY) continue;
    for (eh_catch handler = region->u.eh_try.first_catch; handler; handler = handler->next_catch)
      handler->label = nullptr;
  }
}

}  // namespace gimbal
