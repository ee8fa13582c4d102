// Package torture runs GCC's own run tests under all the built-in rewriting passes:
// gcc.c-torture/execute, with its folders ieee and builtins, and
// gcc.dg/tree-ssa/builtin-sprintf.c. Each must pass unless it fails with plain GCC too.
//
// The tests come from the tarball of Debian's gcc-12-source, and are unpacked under
// build/test. 'make test' runs a few of them, and 'make test-long' all, in each
// configuration. To choose a configuration with -run, and tests by a regular expression:
//
//	GIMBAL_TORTURE='^ieee/' go test -count=1 -v -run TestTorture/gcc-12/O2$ ./e2e/torture
//
// With -v, each configuration ends with how many functions each pass changed.
package torture
