// Package install tests the ways to install gimbal, and what a new user runs first.
package install
