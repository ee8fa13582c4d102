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

// compare pairs each run with the baseline's of the same round, which cancels
// slow changes in the machine's speed. It returns nil if a value is missing.
func compare[T ~int64 | ~float64](runs, baseline []usage, value func(usage) T) *ratio {
	var logs []float64
	mean, n := 0.0, float64(len(runs))
	for i := range runs {
		a, b := value(runs[i]), value(baseline[i])
		if a == 0 || b == 0 {
			return nil
		}
		logs = append(logs, math.Log(float64(a)/float64(b)))
		mean += logs[i] / n
	}
	r := &ratio{Mean: math.Exp(mean)}
	if len(logs) > 1 {
		variance := 0.0
		for _, x := range logs {
			variance += (x - mean) * (x - mean) / (n - 1)
		}
		margin := studentT(len(logs)-1) * math.Sqrt(variance/n)
		r.Low, r.High = math.Exp(mean-margin), math.Exp(mean+margin)
	}
	return r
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
