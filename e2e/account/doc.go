// Package account tests that a run's results are over the right units: in
// incremental and cached builds, and where a compiler gets past the hooks.
package account
