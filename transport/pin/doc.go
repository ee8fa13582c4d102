// Package pin starts a server of PIN, openEuler's plug-in framework, and
// exchanges messages with it. What the messages mean is in internal/pin.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package pin
