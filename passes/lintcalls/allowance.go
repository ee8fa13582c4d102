package lintcalls

// Following each call into its callees takes time in proportion to calls times callees.
// So the calls of a unit share a number of steps that grows only as the unit does.
const (
	maxSteps   = 4000   // for one call
	minSteps   = 32     // for each call, whatever the others have taken
	spareSteps = 40_000 // for them all, and one more for each instruction of the unit
)

// An allowance is the steps that are left for checking one call.
type allowance struct {
	left    int
	reduced bool // other calls have taken so many that it is less than maxSteps
	spare   *int
}

// allowance returns the steps for the next call. Give back the rest with release.
func (u *unit) allowance() *allowance {
	extra := min(u.spare, maxSteps-minSteps)
	u.spare -= extra
	return &allowance{left: minSteps + extra, reduced: minSteps+extra < maxSteps, spare: &u.spare}
}

func (a *allowance) release() { *a.spare += max(a.left, 0) }

// spend reports whether so many steps were left.
func (a *allowance) spend(steps int) bool {
	a.left -= steps
	return !a.isSpent()
}

func (a *allowance) isSpent() bool { return a.left < 0 }
