// Package cache tests caches that are damaged or read-only, and cached plugins in the wrong compiler.
package cache
