// Package gather tests the whole-build step, with real builds.
package gather
