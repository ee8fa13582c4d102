// Package engine tests what the engine promises a real compiler when passes,
// servers and the engine itself fail, and what it tells the user.
package engine
