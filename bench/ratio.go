package bench

import (
	"fmt"
	"math"
	"slices"
)

// A ratio compares paired measurements: their geometric mean, and its 95%
// confidence interval if there are two pairs or more.
type ratio struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
}

// From this many pairs on, the highest and the lowest fifth are left out of a mean. Otherwise one
// run that another process has disturbed would widen the interval more than all further rounds narrow it.
const manyPairs = 10

// compare pairs each run with the baseline's of the same round, which cancels
// slow changes in the machine's speed. It returns nil if a value is missing.
func compare[T ~int64 | ~float64](runs, baseline []usage, value func(usage) T) *ratio {
	var logs []float64
	for i := range runs {
		a, b := value(runs[i]), value(baseline[i])
		if a == 0 || b == 0 {
			return nil
		}
		logs = append(logs, math.Log(float64(a)/float64(b)))
	}
	slices.Sort(logs)
	kept := logs
	if len(logs) >= manyPairs {
		kept = logs[len(logs)/5 : len(logs)-len(logs)/5]
	}
	middle := mean(kept)
	r := &ratio{Mean: math.Exp(middle)}
	if n := float64(len(kept)); n > 1 {
		// This is Yuen's interval, in which what is left out counts as the nearest that is kept.
		for i, x := range logs {
			logs[i] = min(max(x, kept[0]), kept[len(kept)-1])
		}
		squares, center := 0.0, mean(logs)
		for _, x := range logs {
			squares += (x - center) * (x - center)
		}
		margin := studentT(len(kept)-1) * math.Sqrt(squares/(n*(n-1)))
		r.Low, r.High = math.Exp(middle-margin), math.Exp(middle+margin)
	}
	return r
}

func mean(values []float64) (sum float64) {
	for _, x := range values {
		sum += x / float64(len(values))
	}
	return sum
}

// studentT is the 97.5th percentile of Student's distribution, to two decimals.
func studentT(freedom int) float64 {
	if exact := []float64{12.706, 4.303, 3.182, 2.776, 2.571}; freedom <= len(exact) {
		return exact[freedom-1]
	}
	n := float64(freedom)
	return 1.960 + 2.372/n + 2.823/(n*n) + 2.556/(n*n*n) // Fisher's expansion
}

func (r *ratio) String() string {
	switch {
	case r == nil:
		return "-"
	case r.High == 0:
		return fmt.Sprintf("%.3fx", r.Mean)
	default:
		return fmt.Sprintf("%.3fx [%.3f, %.3f]", r.Mean, r.Low, r.High)
	}
}

// excess words a ratio near 1 as the percentage that it adds.
func (r *ratio) excess() string {
	switch {
	case r == nil:
		return "-"
	case r.High == 0:
		return fmt.Sprintf("%+.2f%%", 100*(r.Mean-1))
	default:
		return fmt.Sprintf("%+.2f%% [%+.2f, %+.2f]", 100*(r.Mean-1), 100*(r.Low-1), 100*(r.High-1))
	}
}

// percentile returns the value that p percent of the values don't exceed, or 0.
func percentile[T ~int64](values []T, p float64) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[int(math.Ceil(p/100*float64(len(values))))-1]
}

func median[T ~int64, R any](runs []R, value func(R) T) T {
	var values []T
	for _, run := range runs {
		values = append(values, value(run))
	}
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
