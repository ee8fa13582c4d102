// The yardstick of `gimbal bench build`: a plugin that counts, inside GCC, what
// the pass `stats` counts, at the same point. Each unit appends its counts to
// the file that the argument out= names.
#define INCLUDE_MAP
#define INCLUDE_STRING
// GCC's headers must come in this order.
// clang-format off
#include "gcc-plugin.h"
#include "backend.h"
#include "tree.h"
#include "gimple.h"
#include "gimple-iterator.h"
#include "cgraph.h"
#include "cfgloop.h"
#include "context.h"
#include "tree-pass.h"
// clang-format on

int plugin_is_GPL_compatible;

namespace {

using Counts = std::map<std::string, long>;

void count(function* fn, Counts& counts) {
  counts["functions"]++;
  counts["inline"] += DECL_DECLARED_INLINE_P(fn->decl);
  counts["loops"] += number_of_loops(fn) ? number_of_loops(fn) - 1 : 0;
  long blocks = 0, statements = 0;
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    blocks++;
    for (auto i = gsi_start_phis(block); !gsi_end_p(i); gsi_next(&i))
      statements += !virtual_operand_p(gimple_phi_result(i.phi()));
    for (auto i = gsi_start_bb(block); !gsi_end_p(i); gsi_next(&i))
      statements += !is_gimple_debug(gsi_stmt(i)) && gimple_code(gsi_stmt(i)) != GIMPLE_LABEL;
  }
  counts["blocks"] += blocks;
  counts["statements"] += statements;
  unsigned index;
  tree local;
  FOR_EACH_LOCAL_DECL (fn, index, local)
    if (!DECL_ARTIFICIAL(local)) counts[get_tree_code_name(TREE_CODE(TREE_TYPE(local)))]++;
}

const pass_data description = {SIMPLE_IPA_PASS, "*counter", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

struct Counter : simple_ipa_opt_pass {
  explicit Counter(const char* out) : simple_ipa_opt_pass(description, g), out(out) {}

  unsigned execute(function*) override {
    Counts counts;
    cgraph_node* node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) count(node->get_fun(), counts);
    // The text is far shorter than the buffer, so it is appended in one write.
    if (FILE* file = fopen(out, "a")) {
      for (const auto& [name, n] : counts) fprintf(file, "%s %ld\n", name.c_str(), n);
      fclose(file);
    }
    return 0;
  }

  const char* out;
};

}  // namespace

int plugin_init(plugin_name_args* plugin, plugin_gcc_version*) {
  if (plugin->argc != 1) return 1;
  register_pass_info position = {new Counter(plugin->argv[0].value), "build_ssa_passes", 1,
                                 PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
  return 0;
}
