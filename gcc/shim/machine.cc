#include "machine.h"

namespace gimbal {

lk::Hello::Machine machine() {
#if defined(TARGET_80387)
  return TARGET_64BIT ? lk::Hello::kX86_64 : lk::Hello::kI386;
#elif defined(GCC_AARCH64_H)
  return lk::Hello::kAARCH64;
#else
  return lk::Hello::kOTHER;
#endif
}

std::string_view machine_name() {
  switch (machine()) {
    case lk::Hello::kX86_64: return "x86_64";
    case lk::Hello::kI386: return "i386";
    case lk::Hello::kAARCH64: return "aarch64";
    default: return {};
  }
}

bool chooses_instructions([[maybe_unused]] const cl_decoded_option& option) {
#if defined(TARGET_80387)
  if (option.opt_index >= cl_options_count) return false;
  void* variable = option_flag_var(option.opt_index, &global_options);
  return variable == &ix86_isa_flags || variable == &ix86_isa_flags2;
#else
  return false;
#endif
}

tree with_standard_convention(tree function_type) {
  if (machine() == lk::Hello::kX86_64) return with_attribute(function_type, "sysv_abi");
  tree none = build_tree_list(nullptr, integer_zero_node);
  return with_attribute(with_attribute(function_type, "regparm", none), "cdecl");
}

}  // namespace gimbal
