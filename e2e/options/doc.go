// Package options tests the options that name files and paths, with real builds.
package options
