// Package e2e tests the gimbal binary as people use it: on real builds, with
// real compilers.
package e2e
