// Package generated tests the rewriting passes on the programs of
// internal/testenv/generator, which reach four passes that Csmith's do not.
//
// Each program is built twice: with just those four, and with all the passes stacked.
// Its seed decides the compiler, the flags and the positions. 'make test' runs a few
// programs, and 'make test-long' 2,000. To choose them, as FIRST:COUNT:
//
//	GIMBAL_GENERATED_SEEDS=417:1 go test -count=1 -v -artifacts ./e2e/generated
//
// With -v, the test ends with the share of the programs that each pass changed. With
// -artifacts, the source of a program that failed is kept.
package generated
