// Each of these passes its arguments on to the fuzzer's function, if the program has one. So a
// build's other programs still link and run. They end in a jump, and the fuzzer sees the real caller.
// Being hidden, they cannot stand in for the fuzzer's own in another library.
#define HOOK(name, params, args)                                                    \
	extern void __sanitizer_cov_##name params __attribute__((weak));                \
	__attribute__((weak, visibility("hidden"))) void __gimbal_cov_##name params {   \
		if (__builtin_expect(__sanitizer_cov_##name != 0, 1))                       \
			__sanitizer_cov_##name args;                                            \
	}

#define COMPARISON(bytes, type)                        \
	HOOK(trace_cmp##bytes, (type a, type b), (a, b))   \
	HOOK(trace_const_cmp##bytes, (type a, type b), (a, b))

COMPARISON(1, __UINT8_TYPE__)
COMPARISON(2, __UINT16_TYPE__)
COMPARISON(4, __UINT32_TYPE__)
COMPARISON(8, __UINT64_TYPE__)
HOOK(trace_switch, (__UINT64_TYPE__ value, void *cases), (value, cases))
HOOK(trace_pc_indir, (void *callee), (callee))

extern void __sanitizer_cov_8bit_counters_init(void *, void *) __attribute__((weak));
extern void __sanitizer_cov_trace_pc_guard_init(void *, void *) __attribute__((weak));
extern void __sanitizer_cov_pcs_init(void *, void *) __attribute__((weak));

// Every unit of a program or library calls these with the same bounds, and the first call counts.
#define REGISTER(name)                                                                            \
	__attribute__((weak, visibility("hidden"))) void __gimbal_cov_##name(void *start, void *end) { \
		static _Bool done;                                                                        \
		if (!done && start != end && __sanitizer_cov_##name)                                      \
			__sanitizer_cov_##name(start, end);                                                   \
		done = 1;                                                                                 \
	}

REGISTER(8bit_counters_init)
REGISTER(trace_pc_guard_init)
REGISTER(pcs_init)

// A guard's hook does so little that a test and a jump before it would show, so it is called through this.
static void no_guard_hook(void *guard) {}
__attribute__((weak, visibility("hidden"))) void (*__gimbal_cov_guard_hook)(void *) = no_guard_hook;

extern void __sanitizer_cov_trace_pc_guard(void *) __attribute__((weak));

__attribute__((weak, visibility("hidden"))) void __gimbal_cov_find_guard_hook(void) {
	if (__sanitizer_cov_trace_pc_guard) __gimbal_cov_guard_hook = __sanitizer_cov_trace_pc_guard;
}
