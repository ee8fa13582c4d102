// Package findings tests what becomes of findings in a build: how they are printed, suppressed, compared with a baseline and fixed.
package findings
