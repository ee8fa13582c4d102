// Package pin speaks the client's side of the protocol of PIN, openEuler's
// plug-in framework. It serves gimbal's own engine.
//
// A [Server] is one process of a PIN server and the stream to it. When a hook
// fires, the server's pass sends calls, and a [Firing] answers them from a copy
// of what GCC has shown. Edits change only that copy, which goes through states
// that no verifier would accept: a phi without arguments, a block without a way
// on. When the hook completes, [Firing.Edits] states the outcome as patches.
//
// The calls are tabled in calls.go, and each calls_*.go holds one family.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass, pass/passtest and passes.
package pin
