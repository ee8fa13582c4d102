#include "abi.h"

namespace gimbal {
namespace {

struct Part {
  std::string reg;  // empty for the stack
  int64_t stack, offset, size;
};

struct Location {
  bool indirect = false;
  std::vector<Part> parts;
};

// The hooks are written for the making of RTL: they print notes on old ABIs, and mark the function.
class Unobserved {
 public:
  Unobserved() {
    if (machine_) saved_.assign(machine_, ggc_get_size(machine_));
  }
  ~Unobserved() {
    warn_psabi = psabi_;
    crtl->stack_alignment_estimated = alignment_;
    saved_.copy(machine_, saved_.size());
  }

 private:
  int psabi_ = std::exchange(warn_psabi, 0);
  unsigned alignment_ = crtl->stack_alignment_estimated;
  char* machine_ = reinterpret_cast<char*>(cfun->machine);  // its type is the target's secret
  std::string saved_;
};

bool holds_floats(tree type) {
  if (TREE_CODE(type) == ARRAY_TYPE) return holds_floats(TREE_TYPE(type));
  if (!RECORD_OR_UNION_TYPE_P(type)) return FLOAT_TYPE_P(type) || VECTOR_TYPE_P(type);
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL && holds_floats(TREE_TYPE(field))) return true;
  return false;
}

// About some types the hooks would raise an error, though the function may never be emitted.
bool can_ask_about(tree type) {
  if (VOID_TYPE_P(type)) return true;
  if (!COMPLETE_TYPE_P(type) || POLY_INT_CST_P(TYPE_SIZE(type))) return false;
  auto splits = targetm.calls.split_complex_arg;
  if (TREE_CODE(type) == COMPLEX_TYPE && splits && splits(type)) return false;
  return !(lacks_float_registers() && holds_floats(type));
}

std::string register_name(unsigned number, int64_t size) {
  std::string name = reg_names[number];
#ifdef LEGACY_INT_REGNO_P  // GCC's names for x86 leave out the width
  if (LEGACY_INT_REGNO_P(number)) return (TARGET_64BIT ? "r" : "e") + name;
  if (STACK_REGNO_P(number)) return "st" + std::to_string(number - FIRST_STACK_REG);
  if (SSE_REGNO_P(number) && size > 16) name[0] = size > 32 ? 'z' : 'y';
#endif
  return name;
}

// Adds the registers that hold a value's bytes up to `size`. It fails on what is no register.
bool add_registers(Location& location, rtx where, int64_t offset, int64_t size) {
  if (GET_CODE(where) == PARALLEL) {
    for (int i = 0; i < XVECLEN(where, 0); i++) {
      rtx piece = XVECEXP(where, 0, i);
      if (XEXP(piece, 0) && !add_registers(location, XEXP(piece, 0), INTVAL(XEXP(piece, 1)), size))
        return false;
    }
    return true;
  }
  int64_t width = UNITS_PER_WORD, count = CEIL(size - offset, width);
  if (!REG_P(where)) return false;
  if (GET_MODE(where) != BLKmode) {
    if (!poly_int64(GET_MODE_SIZE(GET_MODE(where))).is_constant(&width)) return false;
    count = std::max<int64_t>(REG_NREGS(where), 1);
    width /= count;
  }
  for (int64_t i = 0; i < count && offset < size; i++, offset += width)
    location.parts.push_back(
        {register_name(REGNO(where) + i, width), 0, offset, std::min(width, size - offset)});
  return true;
}

// Hands out registers and stack slots in order, as GCC will in the function's prologue.
class Arguments {
 public:
  explicit Arguments(tree decl) : decl_(decl) {
#ifdef INIT_CUMULATIVE_INCOMING_ARGS
    INIT_CUMULATIVE_INCOMING_ARGS(state_, TREE_TYPE(decl), NULL_RTX);
#else
    INIT_CUMULATIVE_ARGS(state_, TREE_TYPE(decl), NULL_RTX, decl, -1);
#endif
#ifdef REG_PARM_STACK_SPACE
    home_space_ = REG_PARM_STACK_SPACE(decl);
#endif
  }

  bool add_pointer(Location& location) {
    location.indirect = true;
    return add(location, function_arg_info(ptr_type_node, true), POINTER_SIZE_UNITS);
  }

  bool add_param(Location& location, tree param) {
    tree type = DECL_ARG_TYPE(param);
    if (RECORD_OR_UNION_TYPE_P(type) && TYPE_TRANSPARENT_AGGR(type))
      type = TREE_TYPE(first_field(type));
    bool named = !cfun->stdarg || DECL_CHAIN(param) ||
                 targetm.calls.strict_argument_naming(pack_cumulative_args(&state_));
    function_arg_info arg(type, named);
    if (DECL_BY_REFERENCE(param) || pass_by_reference(&state_, arg)) return add_pointer(location);
    // Whether a char counts as an int here differs between GCC's versions.
    bool widened = INTEGRAL_TYPE_P(TREE_TYPE(param)) && !BYTES_BIG_ENDIAN;
    return add(location, arg, int_size_in_bytes(widened ? TREE_TYPE(param) : type));
  }

 private:
  bool add(Location& location, function_arg_info arg, int64_t size) {
    cumulative_args_t so_far = pack_cumulative_args(&state_);
    machine_mode natural = arg.mode;
    int is_unsigned = TYPE_UNSIGNED(arg.type);
    arg.mode = promote_function_mode(arg.type, arg.mode, &is_unsigned, TREE_TYPE(decl_), 0);
    rtx entry = targetm.calls.function_incoming_arg(so_far, arg);
    if (!entry) arg.mode = natural;
    bool homed = entry;
#ifdef STACK_PARMS_IN_REG_PARM_AREA
    homed = true;
#endif
    if (targetm.calls.must_pass_in_stack(arg)) entry = nullptr;
    int partial = entry ? targetm.calls.arg_partial_bytes(so_far, arg) : 0;
    locate_and_pad_arg_data slot = {};
    locate_and_pad_parm(arg.mode, arg.type, homed, home_space_, partial, decl_, &used_, &slot);
    targetm.calls.function_arg_advance(so_far, arg);

    int64_t in_registers = !entry ? 0 : partial ? partial : size, offset;
    if (size < 0 || slot.offset.var || slot.size.var || !slot.offset.constant.is_constant(&offset))
      return false;
    if (entry && !add_registers(location, entry, 0, in_registers)) return false;
    if (in_registers < size && maybe_ne(slot.size.constant, 0))
      location.parts.push_back(
          {"", offset + (home_space_ ? partial : 0), in_registers, size - in_registers});
    bool twice = entry && GET_CODE(entry) == PARALLEL && !XEXP(XVECEXP(entry, 0, 0), 0);
    if (!entry || partial || twice || home_space_) used_.constant += slot.size.constant;
    return true;
  }

  tree decl_;
  CUMULATIVE_ARGS state_ = {};
  int home_space_ = 0;  // that callers leave for register arguments
  args_size used_ = {};
};

bool locate_result(Location& location, Arguments& arguments, tree decl) {
  tree result = DECL_RESULT(decl), type = TREE_TYPE(result);
  if (VOID_TYPE_P(type)) return true;
  if (!aggregate_value_p(result, decl)) {
    // C's front end widens the RESULT_DECL of a function that returns a char.
    int64_t size = int_size_in_bytes(TREE_TYPE(TREE_TYPE(decl)));
    if (TYPE_EMPTY_P(type)) return true;
    return add_registers(location, targetm.calls.function_value(type, decl, true), 0, size);
  }
  if (cfun->returns_pcc_struct) return false;
  rtx fixed = targetm.calls.struct_value_rtx(TREE_TYPE(decl), true);
  location.indirect = true;
  return fixed ? add_registers(location, fixed, 0, POINTER_SIZE_UNITS)
               : arguments.add_pointer(location);
}

// The result, then each parameter; or nothing, if they cannot be told.
std::vector<Location> locate_all(tree decl) {
  if (!can_ask_about(TREE_TYPE(DECL_RESULT(decl)))) return {};
  for (tree param = DECL_ARGUMENTS(decl); param; param = DECL_CHAIN(param))
    if (!can_ask_about(TREE_TYPE(param))) return {};
  Unobserved scope;
  Arguments arguments(decl);
  std::vector<Location> all;
  if (!locate_result(all.emplace_back(), arguments, decl)) return {};
  for (tree param = DECL_ARGUMENTS(decl); param; param = DECL_CHAIN(param))
    if (!arguments.add_param(all.emplace_back(), param)) return {};
  return all;
}

void put_location(Writer& out, const Location& location) {
  std::string scratch;
  put(out, pb::Location::f_indirect, location.indirect);
  for (const Part& part : location.parts)
    put_message(out, pb::Location::f_parts, scratch, [&](Writer& fields) {
      put(fields, pb::Part::f_reg, part.reg);
      if (part.stack) fields.add_sint64(pb::Part::f_stack, part.stack);
      put(fields, pb::Part::f_offset, part.offset);
      put(fields, pb::Part::f_size, part.size);
    });
}

}  // namespace

bool lacks_float_registers() {
#if defined(TARGET_80387)
  return TARGET_64BIT && !(TARGET_SSE && TARGET_80387);
#elif defined(TARGET_GENERAL_REGS_ONLY)
  return TARGET_GENERAL_REGS_ONLY;
#else
  return false;
#endif
}

void put_passing(Writer& answers) {
  std::string outer, inner;
  put_message(answers, pb::Answers::f_passings, outer, [&](Writer& out) {
    unsigned field = pb::Passing::f_result;
    for (const Location& location : locate_all(cfun->decl))
      put_message(out, std::exchange(field, pb::Passing::f_params), inner,
                  [&](Writer& fields) { put_location(fields, location); });
  });
}

}  // namespace gimbal
