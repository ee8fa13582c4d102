// Works out what each value is computed from, callees before callers.
#include "folding_loops.h"

#include "folding_demands.h"
#include "model.h"

namespace gimbal {
namespace {

// What a value, or what it points to, depends on apart from constants. The low bits are parameters.
using Sources = uint32_t;
constexpr unsigned kParams = 30;
constexpr Sources kLoop = 1u << kParams, kUnknown = 2u << kParams;

// How many operands of a function are followed into its callers.
constexpr size_t kMaxWishes = 8;

struct Reliance {
  Sources outputs = kUnknown;  // of its result, and of what it writes through pointers
  Sources bounds = 0;          // the parameters that its loops count to or from
  bool calls_out = true;       // a call remains however much is inlined
  std::set<Sources> wishes;    // of the operands that a caller may make constant
};

using Reliances = std::unordered_map<cgraph_node*, Reliance>;

// The operands of a statement that spare a call to a library if they are all constants.
std::vector<tree> library_operands(gimple* stmt) {
  if (is_gimple_assign(stmt)) {
    tree_code code = gimple_assign_rhs_code(stmt);
    tree type = TREE_TYPE(gimple_assign_lhs(stmt));
    if ((code != TRUNC_DIV_EXPR && code != TRUNC_MOD_EXPR) || !INTEGRAL_TYPE_P(type) ||
        TYPE_PRECISION(type) <= BITS_PER_WORD)
      return {};
    return {gimple_assign_rhs2(stmt)};
  }
  if (!gimple_call_builtin_p(stmt, BUILT_IN_NORMAL)) return {};
  for (built_in_function power : {BUILT_IN_POW, BUILT_IN_POWF, BUILT_IN_POWL})
    if (gimple_call_builtin_p(stmt, power)) return {gimple_call_arg(stmt, 1)};
  std::vector<tree> args;
  for (unsigned i = 0; i < gimple_call_num_args(stmt); i++)
    args.push_back(gimple_call_arg(stmt, i));
  if (args.empty() || !FLOAT_TYPE_P(TREE_TYPE(args[0]))) return {};
  return args;
}

// Whether a block calls what may be defined nowhere, as the arm of `if (n != 4) bad_size();` does.
bool may_fail_link(basic_block bb) {
  if (!single_pred_p(bb) || single_succ_p(single_pred(bb)) || !only_fails(bb)) return false;
  // A loop's body, and what follows the loop, are no such arms.
  basic_block test = single_pred(bb);
  if (loop_exits_from_bb_p(test->loop_father, test) && (heads_loop(test) || EDGE_COUNT(bb->succs)))
    return false;
  gimple* call = gsi_stmt(gsi_start_nondebug_after_labels_bb(bb));
  tree callee = gimple_call_fndecl(call);
  return !fndecl_built_in_p(callee) && !DECL_IN_SYSTEM_HEADER(callee) && !body_called_by(call);
}

tree skip_copies(tree value) {
  for (int steps = 0; steps < 8 && TREE_CODE(value) == SSA_NAME; steps++) {
    gimple* def = SSA_NAME_DEF_STMT(value);
    if (!gimple_assign_cast_p(def) && !gimple_assign_copy_p(def)) break;
    value = gimple_assign_rhs1(def);
  }
  return value;
}

bool is_too_many(const widest_int& trips) {
  return wi::gtu_p(wi::abs(trips), param_max_completely_peel_times);
}

// A value that a loop adds a constant to.
struct Counter {
  tree start = nullptr, step = nullptr;
};

// The constant that a value adds to another, which then takes its place.
tree take_step(tree& value) {
  gimple* def = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
  if (!def || !is_gimple_assign(def)) return nullptr;
  tree_code code = gimple_assign_rhs_code(def);
  if ((code != PLUS_EXPR && code != MINUS_EXPR) ||
      TREE_CODE(gimple_assign_rhs2(def)) != INTEGER_CST)
    return nullptr;
  value = skip_copies(gimple_assign_rhs1(def));
  return gimple_assign_rhs2(def);
}

// Each exit looks at each way to the header, which must not take quadratic time.
bool has_many_entries(class loop* loop) { return EDGE_COUNT(loop->header->preds) > 8; }

Counter counter_of(tree value, class loop* loop) {
  value = skip_copies(value);
  take_step(value);
  gphi* phi = TREE_CODE(value) == SSA_NAME ? dyn_cast<gphi*>(SSA_NAME_DEF_STMT(value)) : nullptr;
  Counter counter;
  if (!phi || gimple_bb(phi) != loop->header || has_many_entries(loop)) return counter;
  for (edge e : loop->header->preds) {
    tree arg = skip_copies(PHI_ARG_DEF_FROM_EDGE(phi, e));
    if (flow_bb_inside_loop_p(loop, e->src))
      counter.step = take_step(arg);
    else
      counter.start = arg;
  }
  return counter;
}

// What the current function's values depend on. It takes no account of the order of stores.
class Dependences {
 public:
  Dependences(const Reliances& summaries, std::vector<cgraph_node*>& unrolled)
      : summaries_(summaries), unrolled_(unrolled) {}

  Reliance find() {
    unsigned n = 0;
    for (tree param = DECL_ARGUMENTS(cfun->decl); param; param = DECL_CHAIN(param), n++)
      nodes_[param].sources = n < kParams ? 1u << n : kUnknown;
    basic_block bb;
    FOR_EACH_BB_FN (bb, cfun) {
      each_real_phi(bb, [&](gphi* phi) { add_phi(phi); });
      each_real_stmt(bb, [&](gimple* stmt) { add_stmt(stmt); });
      add_branch(bb);
    }
    propagate();
    Reliance summary = {outputs_.sources, bounds_.sources & (kLoop - 1), calls_out_, {}};
    for (Node& wish : wishes_) {
      if (wish.sources == kLoop)
        mark_loops(&wish);
      else if (wish.sources && wish.sources < kUnknown && summary.wishes.size() < kMaxWishes)
        summary.wishes.insert(wish.sources);
    }
    return summary;
  }

 private:
  struct Node {
    Sources sources = 0;
    cgraph_node* looping = nullptr;  // the function whose loop this is the work of
    bool marked = false;
    std::vector<Node*> inputs, users;
  };

  static void link(Node& user, Node& input) {
    user.inputs.push_back(&input);
    input.users.push_back(&user);
  }

  void read(Node& user, tree value) {
    if (TREE_THIS_VOLATILE(value)) user.sources |= kUnknown;
    if (TREE_CODE(value) == SSA_NAME) {
      bool given = SSA_NAME_IS_DEFAULT_DEF(value);
      return link(user, nodes_[given ? SSA_NAME_VAR(value) : value]);
    }
    if (VAR_P(value) && is_global_var(value)) {
      if (!TREE_READONLY(value) || !DECL_INITIAL(value)) user.sources |= kUnknown;
    } else if (DECL_P(value)) {
      link(user, nodes_[value]);
    } else if (EXPR_P(value)) {
      for (int i = 0; i < TREE_OPERAND_LENGTH(value); i++)
        if (tree part = TREE_OPERAND(value, i)) read(user, part);
    }
  }

  void write(tree place, Node& stmt) {
    tree object = root(place);
    if (TREE_CODE(object) == SSA_NAME) link(outputs_, stmt);
    if (TREE_CODE(object) == SSA_NAME || DECL_P(object)) link(nodes_[object], stmt);
  }

  // Stands for the branches that decide whether a block runs.
  Node& control(basic_block bb) {
    auto [entry, fresh] = controls_.try_emplace(bb);
    if (fresh)
      for (basic_block source : branches_.deciding(bb)) link(entry->second, nodes_[source]);
    return entry->second;
  }

  void add_phi(gphi* phi) {
    basic_block bb = gimple_bb(phi);
    Node& node = nodes_[gimple_phi_result(phi)];
    for (edge e : bb->preds) {
      read(node, PHI_ARG_DEF_FROM_EDGE(phi, e));
      if (!heads_loop(bb)) link(node, single_succ_p(e->src) ? control(e->src) : nodes_[e->src]);
    }
    if (!heads_loop(bb)) return;
    link(node, nodes_[bb->loop_father]);
    // GCC unrolls no loop around one that remains.
    link(nodes_[loop_outer(bb->loop_father)], nodes_[bb->loop_father]);
    bool may_unroll = loop_exits_.count(bb->loop_father) && !has_many_entries(bb->loop_father);
    node.sources |= kLoop | (may_unroll ? 0 : kUnknown);
    node.looping = cgraph_node::get(cfun->decl);
  }

  void add_stmt(gimple* stmt) {
    if (gimple_clobber_p(stmt)) return;
    if (std::vector<tree> operands = library_operands(stmt); !operands.empty()) {
      Node& wish = new_wish();
      for (tree operand : operands) read(wish, operand);
    }
    Node& node = nodes_[stmt];
    Slots results, args;
    stmt_slots(stmt, results, args);
    if (is_gimple_call(stmt) && !is_arithmetic(stmt))
      add_call(stmt, node);
    else
      for (tree* arg : args) read(node, *arg);
    if (is_a<gasm*>(stmt)) node.sources |= kUnknown;
    if (is_a<greturn*>(stmt)) link(outputs_, node);
    for (tree* result : results) {
      if (TREE_CODE(*result) == SSA_NAME) {
        link(nodes_[*result], node);
        continue;
      }
      read(node, *result);
      link(node, control(gimple_bb(stmt)));
      write(*result, node);
    }
  }

  static bool is_arithmetic(gimple* call) {
    return !library_operands(call).empty() ||
           (gimple_call_builtin_p(call) && (gimple_call_flags(call) & (ECF_CONST | ECF_PURE)));
  }

  static bool is_cheap(gimple* call) {
    return gimple_call_internal_p(call) || gimple_call_builtin_p(call, BUILT_IN_UNREACHABLE) ||
           (gimple_call_num_args(call) == 0 && may_fail_link(gimple_bb(call)));
  }

  void add_call(gimple* call, Node& node) {
    auto callee = summaries_.find(body_called_by(call));
    bool opaque = callee == summaries_.end() || DECL_UNINLINABLE(callee->first->decl);
    // GCC unrolls no loop around a call that remains.
    if (opaque ? !is_cheap(call) : callee->second.calls_out) {
      calls_out_ = true;
      nodes_[gimple_bb(call)->loop_father].sources |= kUnknown;
    }
    if (opaque) {
      node.sources |= kUnknown;
    } else {
      pass_args(node, call, callee->second.outputs, callee->second);
      for (Sources wish : callee->second.wishes) pass_args(new_wish(), call, wish, callee->second);
    }
    for (unsigned i = 0; gimple_vdef(call) && i < gimple_call_num_args(call); i++) {
      tree arg = gimple_call_arg(call, i);
      if (POINTER_TYPE_P(TREE_TYPE(arg))) write(arg, node);
    }
  }

  // Makes a node depend on the arguments for a callee's sources.
  void pass_args(Node& node, gimple* call, Sources sources, const Reliance& callee) {
    node.sources |= sources & (kLoop | kUnknown);
    if (sources & kLoop) node.looping = body_called_by(call);
    for (unsigned i = 0; i < std::min(gimple_call_num_args(call), kParams); i++) {
      if (!(sources >> i & 1)) continue;
      tree arg = skip_copies(gimple_call_arg(call, i));
      read(node, arg);
      if (!(callee.bounds >> i & 1)) continue;
      read(bounds_, arg);
      if (TREE_CODE(arg) == INTEGER_CST && is_too_many(wi::to_widest(arg)))
        node.sources |= kUnknown;
    }
  }

  // A block's node stands for its way out, and a loop's for all of its exits.
  void add_branch(basic_block bb) {
    if (EDGE_COUNT(bb->succs) < 2) return;
    Node& node = nodes_[bb];
    gimple* last = last_real_stmt(bb);
    if (last && (is_a<gcond*>(last) || is_a<gswitch*>(last)))
      link(node, nodes_[last]);
    else
      node.sources |= kUnknown;
    for (edge e : bb->succs) {
      if (may_fail_link(e->dest)) link(new_wish(), node);
      if (!loop_exit_edge_p(bb->loop_father, e)) continue;
      link(nodes_[bb->loop_father], node);
      if (gcond* test = safe_dyn_cast<gcond*>(last)) {
        add_bound(bb->loop_father, gimple_cond_lhs(test), gimple_cond_rhs(test));
        add_bound(bb->loop_father, gimple_cond_rhs(test), gimple_cond_lhs(test));
      }
    }
  }

  void add_bound(class loop* loop, tree value, tree bound) {
    auto [start, step] = counter_of(value, loop);
    if (!start || !step || integer_zerop(step)) return;
    bound = skip_copies(bound);
    // An end that is not a plain number is taken for zero here. Callers judge a parameter.
    widest_int span = 0;
    for (tree end : {start, bound}) {
      span =
          (TREE_CODE(end) == INTEGER_CST ? widest_int(wi::to_widest(end)) : widest_int(0)) - span;
      read(bounds_, end);
      if (TREE_CODE(end) == SSA_NAME && has_large_operand(SSA_NAME_DEF_STMT(end)))
        nodes_[loop].sources |= kUnknown;
    }
    if (is_too_many(wi::sdiv_trunc(span, widest_int::from(wi::to_wide(step), SIGNED))))
      nodes_[loop].sources |= kUnknown;
  }

  static bool has_large_operand(gimple* stmt) {
    for (unsigned i = 1; is_gimple_assign(stmt) && i < gimple_num_ops(stmt); i++) {
      tree operand = skip_copies(gimple_op(stmt, i));
      if (TREE_CODE(operand) == INTEGER_CST &&
          is_too_many(widest_int::from(wi::to_wide(operand), SIGNED)))
        return true;
    }
    return false;
  }

  static std::unordered_set<class loop*> loops_with_exits() {
    std::unordered_set<class loop*> loops;
    basic_block bb;
    FOR_EACH_BB_FN (bb, cfun)
      for (edge e : bb->succs)
        if (loop_exit_edge_p(bb->loop_father, e)) loops.insert(bb->loop_father);
    return loops;
  }

  Node& new_wish() { return wishes_.emplace_back(); }

  // A node is visited again only when it gains a bit.
  void propagate() {
    std::vector<Node*> work;
    for (auto& [key, node] : nodes_)
      if (node.sources) work.push_back(&node);
    while (!work.empty()) {
      Node* node = work.back();
      work.pop_back();
      for (Node* user : node->users)
        if (node->sources & ~std::exchange(user->sources, user->sources | node->sources))
          work.push_back(user);
    }
  }

  void mark_loops(Node* wish) {
    for (std::vector<Node*> work = {wish}; !work.empty();) {
      Node* node = work.back();
      work.pop_back();
      if (std::exchange(node->marked, true)) continue;
      if (node->looping) unrolled_.push_back(node->looping);
      work.insert(work.end(), node->inputs.begin(), node->inputs.end());
    }
  }

  const Reliances& summaries_;
  std::vector<cgraph_node*>& unrolled_;
  Branches branches_;
  std::unordered_set<class loop*> loop_exits_ = loops_with_exits();
  std::unordered_map<void*, Node> nodes_;  // by register, variable, statement, block or loop
  std::unordered_map<basic_block, Node> controls_;
  std::deque<Node> wishes_;  // the operands that would spare a symbol
  Node outputs_, bounds_;
  bool calls_out_ = false;
};

bool has_wishes(function* fn) {
  bool found = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, fn) {
    found = found || may_fail_link(bb);
    each_real_stmt(bb, [&](gimple* stmt) { found = found || !library_operands(stmt).empty(); });
  }
  return found;
}

bool is_optimised(function* fn) {
  return fn && gimple_in_ssa_p(fn) && loops_for_fn(fn) && opt_for_fn(fn->decl, optimize);
}

void summarise_with_callees(cgraph_node* node, Reliances& summaries,
                            std::vector<cgraph_node*>& unrolled) {
  if (!node->has_gimple_body_p() || !summaries.emplace(node, Reliance()).second) return;
  for (cgraph_edge* call = node->callees; call; call = call->next_callee)
    summarise_with_callees(call->callee->ultimate_alias_target(), summaries, unrolled);
  function* fn = DECL_STRUCT_FUNCTION(node->decl);
  if (!is_optimised(fn)) return;
  InFunction scope(fn);
  Reliance summary = Dependences(summaries, unrolled).find();
  summaries[node] = std::move(summary);
}

}  // namespace

std::vector<cgraph_node*> functions_that_must_unroll(const std::vector<cgraph_node*>& nodes) {
  // Only a function with such an operand matters, with its callers and what all these call.
  std::vector<cgraph_node*> work, unrolled;
  for (cgraph_node* node : nodes)
    if (function* fn = DECL_STRUCT_FUNCTION(node->decl); is_optimised(fn) && has_wishes(fn))
      work.push_back(node);
  std::unordered_set<cgraph_node*> seen(work.begin(), work.end());
  Reliances summaries;
  for (size_t n = 0; n < work.size(); n++) {
    summarise_with_callees(work[n], summaries, unrolled);
    if (summaries[work[n]].wishes.empty()) continue;
    for (cgraph_edge* call = work[n]->callers; call; call = call->next_caller)
      if (seen.insert(call->caller).second) work.push_back(call->caller);
  }
  return unrolled;
}

bool must_unroll_alone() {
  // GCC lowers vectors once it has unrolled all that it will.
  if ((cfun->curr_properties & PROP_gimple_lvec) || !is_optimised(cfun) || !has_wishes(cfun))
    return false;
  std::vector<cgraph_node*> unrolled;
  Dependences({}, unrolled).find();
  return !unrolled.empty();
}

}  // namespace gimbal
