// What GCC knows of a function, its clone keeps.
#define BODY { return *p + mode; }
#define CALLS(f) int calls_##f(int *p) { return f(p, 1) + f(p, 2); }

__attribute__((noinline, cold, section(".text.own"), aligned(64))) static int placed(int *p, int mode) BODY
CALLS(placed)
__attribute__((noinline, no_stack_protector, zero_call_used_regs("all-gpr"))) static int hardened(int *p, int mode) BODY
CALLS(hardened)

void not_folded(void);
int use(int), global;
__attribute__((noinline, nonnull(2))) static int promised(int mode, int *p) {
  if (!p) not_folded();
  return use(mode) + use(p == &global);
}
int calls_promised(int *p) { return promised(1, p) + promised(2, p); }

// These have no clone.
__attribute__((noinline, ms_hook_prologue)) static int unknown(int *p, int mode) BODY
CALLS(unknown)
__attribute__((noinline, no_caller_saved_registers, target("general-regs-only"))) static int saves(int *p, int mode) BODY
CALLS(saves)
__attribute__((noinline, access(read_only, 1, 2))) static int sized(int *p, int mode) BODY
CALLS(sized)
