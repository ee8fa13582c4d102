// Every outside header that the shim uses, and what differs between GCC's versions.
#pragma once

// These come first, since GCC's headers poison names that they use.
#include <elf.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// GCC's headers do not include what they need, so their order matters.
#include "gcc-plugin.h"
#include "plugin-version.h"
#include "backend.h"
#include "target.h"
#include "tree.h"
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "ssa.h"
#include "cgraph.h"
#include "context.h"
#include "pass_manager.h"
#include "diagnostic.h"
#include "attribs.h"
#include "asan.h"
#include "calls.h"
#include "cfganal.h"
#include "cfgcleanup.h"
#include "cfgloop.h"
#include "cpplib.h"
#include "debug.h"
#include "except.h"
#include "file-prefix-map.h"
#include "fold-const.h"
#include "gimple-iterator.h"
#include "gimple-low.h"
#include "gimple-pretty-print.h"
#include "gimplify.h"
#include "incpath.h"
#include "internal-fn.h"
#include "langhooks.h"
#include "opts.h"
#include "output.h"
#include "print-tree.h"
#include "spellcheck.h"
#include "stor-layout.h"
#include "toplev.h"
#include "tree-cfg.h"
#include "tree-dfa.h"
#include "tree-eh.h"
#include "tree-inline.h"
#include "tree-into-ssa.h"
#include "tree-scalar-evolution.h"
#include "tree-ssa.h"
#include "tree-ssa-loop-manip.h"
#include "tree-ssa-loop-niter.h"
#include "value-prof.h"
#include "varasm.h"
#include "alloc-pool.h"
#include "symbol-summary.h"
#include "sreal.h"
#if GCCPLUGIN_VERSION_MAJOR >= 14
#include "ipa-cp.h"
#endif
#include "ipa-prop.h"
#include "ipa-fnsummary.h"
#include "rtl.h"
#include "memmodel.h"
#include "tm_p.h"
#include "emit-rtl.h"
#include "explow.h"
#include "stmt.h"
#include "regs.h"
#include "function-abi.h"
#include "ggc-internal.h"

// From here on nothing is exported, so that nothing binds to a symbol of GCC's by accident.
#pragma GCC visibility push(hidden)

#include "fields.pb.h"

namespace gimbal {

using Reader = protozero::pbf_reader;
using Writer = protozero::pbf_writer;

// A position in one of the IR's lists, counted from 1; 0 is none.
using Id = uint32_t;
using Ids = std::vector<Id>;

// Protobuf leaves out zeros and empty texts.
inline void put(Writer& out, unsigned field, uint64_t number) {
  if (number) out.add_uint64(field, number);
}
inline void put(Writer& out, unsigned field, std::string_view text) {
  if (!text.empty()) out.add_bytes(field, text.data(), text.size());
}
inline void put(Writer& out, unsigned field, const Ids& ids) {
  out.add_packed_uint32(field, ids.begin(), ids.end());
}

// Writes a message even if it is empty, which protozero's nested writers would drop.
template <typename Fill>
void put_message(Writer& out, unsigned field, std::string& scratch, Fill fill) {
  scratch.clear();
  Writer message(scratch);
  fill(message);
  out.add_message(field, scratch);
}

constexpr unsigned flag_if(bool condition, unsigned flag) { return condition ? flag : 0; }

// Whether GCC has acted on what it knew of other functions than the current one.
inline bool after_ipa() {
  return in_lto_p || (cfun && cfun->after_inlining) || symtab->state >= IPA_SSA_AFTER_INLINING;
}

// Whether this is the position `early`, where gimbal's pass is one over the whole unit.
inline bool at_early() {
  return !after_ipa() && current_pass && current_pass->type == SIMPLE_IPA_PASS;
}

// With -g, GCC crashes on a call to such a function that it has not seen as a direct one.
inline bool is_clone_by_gcc(cgraph_node* node) {
  return node->former_clone_of || node->clone_of || node->split_part;
}

// Makes a function the current one for a while.
class InFunction {
 public:
  explicit InFunction(function* fn) : entered_(fn != cfun) {
    if (entered_) push_cfun(fn);
  }
  ~InFunction() {
    if (entered_) pop_cfun();
  }

 private:
  bool entered_;
};

inline gimple* last_real_stmt(basic_block bb) {
  gimple* last = gsi_stmt(gsi_last_nondebug_bb(bb));
  return last && gimple_code(last) != GIMPLE_LABEL ? last : nullptr;
}

// The first of the symbols that have a name; `next_sharing_asm_name` leads to the others.
inline symtab_node* first_named(const std::string& name) {
  return symtab_node::get_for_asmname(get_identifier(name.c_str()));
}

// A type with one more attribute.
inline tree with_attribute(tree type, const char* name, tree args = nullptr) {
  return build_type_attribute_variant(type,
                                      tree_cons(get_identifier(name), args, TYPE_ATTRIBUTES(type)));
}

inline void add_attribute(tree decl, const char* name) {
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), nullptr, DECL_ATTRIBUTES(decl));
}

// Keeps GCC from warning about a statement.
inline void silence(gimple* stmt) {
#if GCCPLUGIN_VERSION_MAJOR >= 12
  suppress_warning(stmt);
#else
  gimple_set_no_warning(stmt, true);
#endif
}

// Visits the statements that passes see, apart from phis.
template <typename Visit>
void each_real_stmt(basic_block bb, Visit visit) {
  for (auto at = gsi_after_labels(bb); !gsi_end_p(at); gsi_next(&at))
    if (!is_gimple_debug(gsi_stmt(at))) visit(gsi_stmt(at));
}

template <typename Visit>
void each_real_phi(basic_block bb, Visit visit) {
  for (auto at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi()))) visit(at.phi());
}

// Keeps a tree from GCC's collector; for use while it marks.
inline void keep_alive(tree node) { gt_ggc_m_9tree_node(node); }

}  // namespace gimbal
