// Each pass would rewrite all of these, but for the reason given.
#include <setjmp.h>
#include <stdio.h>

#define PARAMS int *in, int *out, int mode
#define BODY *out = mode ? *in : -*in; return 1
#define ARGS &in, &out, 1

int in = 5, out;

int is_public(PARAMS) { BODY; } // want "not every caller is known"
static int has_alias(PARAMS) { BODY; } // want "not every caller is known"
int other_name(PARAMS) __attribute__((alias("has_alias")));
__attribute__((used)) static int is_used(PARAMS) { BODY; } // want "not every caller is known"
static int is_pointed_to(PARAMS) { BODY; } // want "its address is taken"
int (*pointer)(PARAMS) = is_pointed_to;
static int is_variadic(PARAMS, ...) { BODY; } // want "it is variadic"
__attribute__((noipa)) static int is_noipa(PARAMS) { BODY; } // want "it is noipa"
__attribute__((noclone)) static int is_noclone(PARAMS) { BODY; } // want "it cannot be cloned"
__attribute__((force_align_arg_pointer)) static int realigns(PARAMS) { BODY; } // want "it cannot be cloned"
__attribute__((ms_abi)) static int is_foreign(PARAMS) { BODY; } // want "calling convention"
static int has_label(PARAMS) { __asm__("only_once: nop"); BODY; } // want "its asm may define a label"
__attribute__((warning("checked"))) void checked(void) {}
static int asks(PARAMS) { if (!mode) checked(); BODY; } // want "what GCC knows to be constant"
static int has_register(PARAMS) { // want "a register variable may be live in it"
  register long x __asm__("rdi") = mode;
  __asm__ volatile("" : : "r"(x));
  BODY;
}
static int before_register(PARAMS) { BODY; } // want "a register variable may be live in a caller"
void uses_register(void) {
  before_register(ARGS);
  register long x __asm__("rdi") = out;
  __asm__ volatile("" : : "r"(x));
}

static int too_few(PARAMS) { BODY; } // want "a call does not match"
static int too_many(PARAMS) { BODY; } // want "a call does not match"
static int wrong_type(PARAMS) { BODY; } // want "a call does not match"
static int wrong_result(PARAMS) { BODY; } // want "a call does not match"

jmp_buf env;
static int has_setjmp(PARAMS) { if (setjmp(env)) puts("again"); BODY; } // want "it (has abnormal edges|cannot be cloned)"
static int after_setjmp(PARAMS) { BODY; } // want "a caller has abnormal edges"
void sets_jump(void) { if (!setjmp(env)) after_setjmp(ARGS); }

long never_run(void) {
  ((int (*)(int *))too_few)(&in);
  ((int (*)(PARAMS, int))too_many)(ARGS, 2);
  ((int (*)(int *, int *, double))wrong_type)(&in, &out, 1);
  return ((long (*)(PARAMS))wrong_result)(ARGS);
}

int main(void) {
  is_public(ARGS), has_alias(ARGS), is_used(ARGS), is_pointed_to(ARGS), is_variadic(ARGS), is_noipa(ARGS);
  is_noclone(ARGS), realigns(ARGS), is_foreign(ARGS), has_label(ARGS), has_setjmp(ARGS), sets_jump();
  asks(ARGS), has_register(ARGS), uses_register();
  printf("%d\n", out);
}
