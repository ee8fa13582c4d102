// Package analysis has what most checkers need. Each part can be used alone:
//
//   - [Solve] solves a dataflow problem over one function, forward or backward.
//   - A [Key] names a function or variable across units. [Emit] and [Funcs] carry a fact
//     about each function to the whole-build step, and resolve calls as the linker would.
//   - [Summarize] computes a summary of each function from those of its callees.
//   - A [Library] says what functions without a body do: the C library's, and those of a rules file.
//   - [Check] is built of those. It follows marks, such as "freed", along the paths of a
//     whole build, through memory and calls. The passes taint and resources use it.
//
// docs/analysis.md has a worked checker.
package analysis
