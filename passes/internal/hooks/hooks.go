// Package hooks has the C source that the runtimes of the built-in passes share.
package hooks

import _ "embed"

// Prelude is C source that a pass's runtime starts with.
//
//go:embed runtime/prelude.h
var Prelude string

// Counter is C source, to follow Prelude, for a count over the whole process.
//
//go:embed runtime/counter.h
var Counter string
