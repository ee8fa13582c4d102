// Package edits tests what instrumenting passes can add to a program, by running the program.
package edits
