// Package model answers the calls of a PIN server from a copy of what GCC has shown.
//
// When a hook fires, the server's pass sends calls, and a [Firing] answers them.
// Edits change only the copy, which goes through states that no verifier would
// accept: a phi without arguments, a block without a successor. When the hook
// completes, [Firing.Edits] turns the result into patches.
//
// calls.go has the table of calls, and each calls_*.go implements one group of them.
package model
