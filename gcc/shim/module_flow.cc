#include "module_flow.h"

namespace gimbal {
namespace {

void add_variables(tree operand, std::vector<tree>& found) {
  auto visit = [](tree* slot, int* descend, void* data) -> tree {
    tree node = *slot;
    *descend = !IS_TYPE_OR_DECL_P(node);
    if (TREE_CODE(node) == SSA_NAME && SSA_NAME_IS_DEFAULT_DEF(node) &&
        TREE_CODE(SSA_NAME_VAR(node)) == PARM_DECL)
      node = SSA_NAME_VAR(node);
    if (SSA_VAR_P(node) && (TREE_CODE(node) == SSA_NAME || !is_global_var(node)))
      static_cast<std::vector<tree>*>(data)->push_back(node);
    return nullptr;
  };
  walk_tree(&operand, visit, &found, nullptr);
}

gimple* branch_of(basic_block bb) {
  gimple* last = bb->index == ENTRY_BLOCK ? nullptr : last_real_stmt(bb);
  return last && (is_a<gcond*>(last) || is_a<gswitch*>(last)) ? last : nullptr;
}

}  // namespace

std::vector<tree> variables_of(tree operand) {
  std::vector<tree> found;
  add_variables(operand, found);
  return found;
}

std::vector<tree> variables_of(gimple* stmt) {
  std::vector<tree> found;
  if (gphi* phi = dyn_cast<gphi*>(stmt)) {
    found.push_back(gimple_phi_result(phi));
    for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
      add_variables(gimple_phi_arg_def(phi, i), found);
  }
  for (unsigned i = 0; i < gimple_num_ops(stmt); i++) add_variables(gimple_op(stmt, i), found);
  return found;
}

void Flow::add_function() {
  bool had_dominators = dom_info_available_p(CDI_DOMINATORS);
  calculate_dominance_info(CDI_DOMINATORS);
  std::vector<int> order(n_basic_blocks_for_fn(cfun));
  order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
  std::vector<gimple*> guards(last_basic_block_for_fn(cfun));
  for (int index : order) {
    basic_block bb = BASIC_BLOCK_FOR_FN(cfun, index);
    gimple* guard = guards[get_immediate_dominator(CDI_DOMINATORS, bb)->index];
    if (single_pred_p(bb) && branch_of(single_pred(bb))) guard = branch_of(single_pred(bb));
    guards[index] = guard;
    each_real_stmt(bb, [&](gimple* stmt) { add_stmt(stmt, guard); });
    for (edge e : bb->succs) {
      gimple* last = guards_[e] = branch_of(bb) ? branch_of(bb) : guard;
      each_real_phi(e->dest, [&](gphi* phi) {
        if (last) new_edges_.push_back({last, gimple_phi_result(phi), kAnyMark});
      });
    }
    each_real_phi(bb, [&](gphi* phi) { join(variables_of(phi)); });
  }
  if (!had_dominators) free_dominance_info(CDI_DOMINATORS);
}

void Flow::add_stmt(gimple* stmt, gimple* guard) {
  if (gimple_clobber_p(stmt)) return;
  std::vector<tree> variables = variables_of(stmt);
  if (is_a<greturn*>(stmt)) variables.push_back(cfun->decl);
  if (is_a<gcond*>(stmt) || is_a<gswitch*>(stmt)) {
    for (tree variable : variables) new_edges_.push_back({variable, stmt, kAnyMark});
    if (guard) new_edges_.push_back({guard, stmt, kAnyMark});
  }
  // A store, or a call to free, that was conditional may become certain.
  if (guard && gimple_vdef(stmt))
    for (tree variable : variables) new_edges_.push_back({guard, variable, kAnyMark});

  gcall* call = dyn_cast<gcall*>(stmt);
  if (call && !gimple_call_internal_p(call)) {
    tree callee = gimple_call_fndecl(call);
    if (callee && DECL_STRUCT_FUNCTION(callee))
      add_call(call, callee);
    else if (callee && !fndecl_built_in_p(callee))
      return;  // GCC learns nothing from such a call
  }
  join(variables);
}

void Flow::add_call(gcall* call, tree callee) {
  for (tree variable : variables_of(gimple_call_lhs(call)))
    new_edges_.push_back({callee, variable, kFromClone});
  tree param = DECL_ARGUMENTS(callee);
  for (unsigned i = 0; param && i < gimple_call_num_args(call); i++, param = DECL_CHAIN(param))
    for (tree variable : variables_of(gimple_call_arg(call, i))) {
      new_edges_.push_back({variable, param, kReplaced});
      if (names_memory(param)) new_edges_.push_back({param, variable, kFromClone});
    }
}

void Flow::join(const std::vector<tree>& variables) {
  for (tree variable : variables)
    if (Node from = root(variable), to = root(variables[0]); from != to) parents_[from] = to;
}

Flow::Node Flow::root(Node node) {
  Node top = node;
  for (auto up = parents_.find(top); up != parents_.end(); up = parents_.find(top))
    top = up->second;
  while (node != top) node = std::exchange(parents_[node], top);
  return top;
}

unsigned Flow::marks_of(Node node) {
  auto found = marks_.find(root(node));
  return found == marks_.end() ? 0 : found->second;
}

void Flow::mark(tree variable, Mark mark) {
  for (const Edge& each : std::exchange(new_edges_, {})) edges_[root(each.from)].push_back(each);
  for (std::vector<Node> work = {variable}; !work.empty();) {
    Node node = root(work.back());
    work.pop_back();
    if (marks_[node] & mark) continue;
    marks_[node] |= mark;
    for (const Edge& each : edges_[node])
      if (each.marks & mark) work.push_back(each.to);
  }
}

bool Flow::is_steered(gphi* phi) {
  for (edge e : gimple_bb(phi)->preds)
    if (gimple* guard = guards_[e]; guard && (marks_of(guard) & kReplaced)) return true;
  return false;
}

}  // namespace gimbal
