package bench

// The faults of a campaign that has none from the user.

import (
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
)

const (
	faultsPerKind = 50   // in one build, if it is large enough
	mostAlone     = 0.15 // the highest rate of the faults that cost a retry, which engineFlags allows for
)

func costsTimeout(spec fault.Spec) bool { return spec.Kind == fault.Hang || spec.Kind == fault.Drop }

// costsRestart reports whether the fault ends the server's process, with the tables of every unit in it.
func costsRestart(spec fault.Spec) bool {
	return spec.NeedsProcess() || costsTimeout(spec) || spec.Kind == fault.Disconnect || spec.Actor == "server"
}

func everyFault(specs []fault.Spec, rate float64) []fault.Spec {
	for i, spec := range specs {
		if specs[i].Rate = rate; costsTimeout(spec) {
			specs[i].Rate /= 5
		}
	}
	return specs
}

func (*realBuild) rates(requests, _ int) (alone, together []fault.Spec) {
	rate := faultsPerKind / float64(requests)
	return everyFault(fault.All(), min(rate, mostAlone)), everyFault(fault.All(), min(rate, 0.01))
}

// briefFaults returns every fault, with delays that suit a play, where no compiler takes any time.
func briefFaults() []fault.Spec {
	specs := fault.All()
	for i, spec := range specs {
		switch {
		case spec.Kind == fault.Delay:
			specs[i].Delay, specs[i].Jitter = 200*time.Microsecond, 200*time.Microsecond
		case spec.Kind == fault.SlowStart:
			specs[i].Delay = 2 * time.Millisecond
		case spec.Kind == fault.TornFrame && !spec.Cut:
			specs[i].Delay = 100 * time.Microsecond
		case spec.Kind == fault.SlowLink:
			specs[i].Bandwidth = 50e6
		}
	}
	return specs
}

const (
	// The sum of the mixed rates. About half of the attempts are then hit, and the others still go in batches.
	mostMixed = 0.7
	// A kind that restarts the server is meant to come this often in the mixed row, or to
	// have this share of it, whichever is more. That is over 1,000 in a million.
	leastCostly      = 10
	leastCostlyShare = 1.0 / 650
	// Garbage costs a new stream, and so a unit's tables.
	garbageShare = 0.01
)

// rates weights the mixed faults by their cost, since a play is so fast that the faults set its pace.
func (*playedCapture) rates(requests, mixed int) (alone, together []fault.Spec) {
	together = briefFaults()
	kinds := float64(len(together))
	wanted := max(float64(mixed), leastCostly*kinds)
	costly := max(leastCostly/wanted, leastCostlyShare)
	left, cheap, charged := 1.0, kinds, 0.0
	shares := make([]float64, len(together))
	for i, spec := range together {
		if spec.Kind == fault.Garbage {
			shares[i] = max(costly, garbageShare)
		} else if costsRestart(spec) {
			shares[i] = costly
		} else {
			continue
		}
		left, cheap, charged = left-shares[i], cheap-1, charged+shares[i]
	}
	// Of the cheap ones, only a bad patch costs a retry.
	total := min(mostMixed, mostAlone/(charged+left/cheap), wanted/float64(requests))
	for i := range together {
		if together[i].Rate = total * shares[i]; shares[i] == 0 {
			together[i].Rate = total * left / cheap
		}
	}
	return everyFault(briefFaults(), min(leastCostly/float64(requests), mostAlone)), together
}
