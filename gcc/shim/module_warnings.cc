#include "module_warnings.h"

#include "module_flow.h"

namespace gimbal {
namespace {

using Options = std::vector<int>;

// The enabled warnings whose names start with any of some words.
Options enabled_warnings(std::initializer_list<std::string_view> prefixes) {
  Options options;
  for (unsigned i = 0; i < cl_options_count; i++) {
    if (!(cl_options[i].flags & CL_WARNING) || cl_options[i].alias_target != N_OPTS) continue;
    std::string_view name = cl_options[i].opt_text;
    for (std::string_view prefix : prefixes)
      if (name.substr(0, prefix.size()) == prefix &&
          option_enabled(i, lang_hooks.option_lang_mask(), &global_options))
        options.push_back(i);
  }
  return options;
}

Options warnings_about_values() {
  Options options = enabled_warnings({"-Waggressive-loop",
                                      "-Walloc",
                                      "-Warray-bounds",
                                      "-Wdangling-pointer",
                                      "-Wformat-overflow",
                                      "-Wformat-truncation",
                                      "-Wfree-nonheap",
                                      "-Winvalid-memory-model",
                                      "-Wmismatched-dealloc",
                                      "-Wmismatched-new",
                                      "-Wnonnull",
                                      "-Wnull-dereference",
                                      "-Wrestrict",
                                      "-Wreturn-local-addr",
                                      "-Wstrict-flex",
                                      "-Wstrict-overflow",
                                      "-Wstring-compare",
                                      "-Wstringop-",
                                      "-Wuse-after-free",
                                      "-Wvla-larger",
                                      "-Wzero-length-bounds"});
  if (flag_analyzer)
    for (int option : enabled_warnings({"-Wanalyzer-"})) options.push_back(option);
  return options;
}

// The place by which GCC looks up a #pragma GCC diagnostic.
location_t pragma_point(location_t where) {
  return get_pure_location(linemap_resolve_location(line_table, LOCATION_LOCUS(where),
                                                    LRK_MACRO_EXPANSION_POINT, nullptr));
}

// Acts as pragmas around the source from one point to another would. From GCC 12 on, that covers
// what is inlined there too.
void ignore_between(location_t first, location_t last, const Options& options) {
  if (first <= BUILTINS_LOCATION || options.empty()) return;
#if GCCPLUGIN_VERSION_MAJOR >= 16
  constexpr auto ignored = diagnostics::kind::ignored;
#else
  constexpr auto ignored = DK_IGNORED;
#endif
  diagnostic_push_diagnostics(global_dc, first);
  for (int option : options) diagnostic_classify_diagnostic(global_dc, option, ignored, first);
  unsigned column = 1u << linemap_check_ordinary(linemap_lookup(line_table, last))->m_range_bits;
  diagnostic_pop_diagnostics(global_dc, last + column);
}

void ignore_at(location_t where, const Options& options) {
  ignore_between(pragma_point(where), pragma_point(where), options);
}

void ignore_uninitialized(tree variable) {
#if GCCPLUGIN_VERSION_MAJOR >= 12
  suppress_warning(variable, OPT_Wuninitialized);
#else
  TREE_NO_WARNING(variable) = true;
#endif
}

// Pragmas do not reach an LTO link, but this bit does. Not every warning looks at it.
void set_no_warning_bit(gimple* stmt) {
  gimple_set_no_warning(stmt, true);
  for (unsigned i = 0; i < gimple_num_ops(stmt); i++)
    for (tree ref = gimple_op(stmt, i); ref && REFERENCE_CLASS_P(ref); ref = TREE_OPERAND(ref, 0))
      ref->base.nowarning_flag = true;
}

class Silencer {
 public:
  Silencer(const std::vector<Snapshot>& functions, const Clonings& clonings) : clonings_(clonings) {
    for (const Snapshot& each : functions) {
      InFunction scope(each.fn);
      flow_.add_function();
    }
    for (const auto& [origin, cloning] : clonings) {
      for (tree param = DECL_ARGUMENTS(origin); param; param = DECL_CHAIN(param))
        flow_.mark(param, cloning.replaced.count(param) ? Flow::kReplaced : Flow::kInlined);
      for (cgraph_edge* call = cgraph_node::get(origin)->callers; call; call = call->next_caller)
        if (call->call_stmt) mark_outputs(call->call_stmt);
    }
  }

  void silence(const Snapshot& function) {
    points_.clear();
    bool is_affected = clonings_.count(function.fn->decl);
    for (gimple* stmt : function.stmts) is_affected |= visit(stmt);
    if (!is_affected) return;
    location_t start = pragma_point(DECL_SOURCE_LOCATION(function.fn->decl));
    location_t end = pragma_point(function.fn->function_end_locus);
    ignore_at(start, about_functions_);
    // Neighbours share their pragmas. A default argument, say, lies elsewhere and has its own.
    for (auto at = points_.begin(); at != points_.end();) {
      auto [first, quiet] = *at++;
      if (!quiet) continue;
      location_t last = first;
      while (first >= start && at != points_.end() && at->second && at->first <= end)
        last = at++->first;
      ignore_between(first, last, about_values_);
    }
  }

 private:
  void mark_outputs(gcall* call) {
    auto mark = [&](tree operand) {
      for (tree variable : variables_of(operand)) flow_.mark(variable, Flow::kFromClone);
    };
    mark(gimple_call_lhs(call));
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
      if (names_memory(gimple_call_arg(call, i))) mark(gimple_call_arg(call, i));
  }

  // Whether a call may get loads before it, or stores after it.
  bool may_get_accesses(gimple* stmt) {
    auto found = clonings_.find(is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr);
    if (found == clonings_.end()) return false;
    const auto& [origin, cloning] = *found;
    return cloning.new_result ||
           std::any_of(cloning.replaced.begin(), cloning.replaced.end(), names_memory);
  }

  // Returns whether the statement is silenced.
  bool visit(gimple* stmt) {
    if (gimple_clobber_p(stmt)) return false;
    bool quiet = may_get_accesses(stmt);
    if (quiet) ignore_at(gimple_location(stmt), about_calls_);
    for (tree variable : variables_of(stmt)) {
      if (!flow_.marks(variable)) continue;
      quiet = true;
      if (VAR_P(variable)) ignore_uninitialized(variable);
    }
    if (gphi* phi = dyn_cast<gphi*>(stmt)) {
      tree variable = SSA_NAME_VAR(gimple_phi_result(phi));
      if (variable && flow_.is_steered(phi)) ignore_uninitialized(variable);
      for (unsigned i = 0; quiet && i < gimple_phi_num_args(phi); i++)
        note(gimple_phi_arg_location(phi, i), true);
      return quiet;
    }
    note(gimple_location(stmt), quiet);
    for (unsigned i = 0; i < gimple_num_ops(stmt); i++)
      for (tree part = gimple_op(stmt, i); part && EXPR_P(part) && TREE_OPERAND_LENGTH(part);
           part = TREE_OPERAND(part, 0))
        note(EXPR_LOCATION(part), quiet);
    if (quiet && flag_generate_lto) set_no_warning_bit(stmt);
    return quiet;
  }

  void note(location_t where, bool quiet) {
    if (location_t point = pragma_point(where); point > BUILTINS_LOCATION) points_[point] |= quiet;
  }

  const Clonings& clonings_;
  Flow flow_;
  std::map<location_t, bool> points_;  // of one function, and whether each is silenced
  Options about_values_ = warnings_about_values();
  Options about_calls_ =
      enabled_warnings({"-Waggregate-return", "-Wmaybe-uninitialized", "-Wuninitialized"});
  Options about_functions_ = enabled_warnings({"-Waggregate-return", "-Wsuggest-attribute="});
};

}  // namespace

void silence_new_warnings(const std::vector<Snapshot>& functions, const Clonings& clonings) {
  if (clonings.empty()) return;
  Silencer silencer(functions, clonings);
  for (const Snapshot& function : functions) silencer.silence(function);
}

}  // namespace gimbal
