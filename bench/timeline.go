package bench

// The pictures of when faults came, and how long recovery took. Neither grows with the number of faults.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A timeline has a lane for each kind of fault. It is in the pixels of page.html's picture.
type timeline struct {
	Title, Note, Unit string
	Height            int // of the lanes together
	Lanes             []lane
	Ticks             []point
}

type lane struct {
	Name  string
	Y     int
	Marks []mark
}

type mark struct {
	X, Width, Opacity float64
	Class, Label      string
}

// The frame of a timeline, and the most that it holds.
const (
	lanesLeft, lanesRight, laneHeight = 130, 1040, 18
	mostMarks                         = 1000
	overviewBins                      = 128
)

// newTimeline returns empty lanes, and the function that gives the pixel of a time.
func newTimeline(kinds []string, length time.Duration) (*timeline, func(time.Duration) float64) {
	t, unit := &timeline{Unit: "seconds", Height: len(kinds) * laneHeight}, time.Second
	if length = max(length, time.Millisecond); length < 2*time.Second {
		t.Unit, unit = "milliseconds", time.Millisecond
	}
	x := func(at time.Duration) float64 {
		return math.Round(10*(lanesLeft+(lanesRight-lanesLeft)*float64(at)/float64(length))) / 10
	}
	for _, tick := range ticks(0, float64(length)/float64(unit), false) {
		if at := time.Duration(tick * float64(unit)); at <= length {
			t.Ticks = append(t.Ticks, point{X: x(at), Label: number(tick)})
		}
	}
	for i, kind := range slices.SortedFunc(slices.Values(kinds), compareKinds) {
		t.Lanes = append(t.Lanes, lane{Name: kind, Y: i * laneHeight})
	}
	return t, x
}

// Box is the height of the picture, with its axis.
func (t *timeline) Box() int { return t.Height + 2*laneHeight }

func (t *timeline) add(kind string, m mark) {
	l := &t.Lanes[slices.IndexFunc(t.Lanes, func(l lane) bool { return l.Name == kind })]
	m.Width = max(math.Round(10*m.Width)/10, 1.5)
	l.Marks = append(l.Marks, m)
}

func (r *chaosResult) timelines() (all []*timeline) {
	if len(r.overview.lanes) == 0 {
		return nil
	}
	shown := &r.Rows[len(r.Rows)-1]
	for i, row := range r.Rows {
		if row.harmed() && len(row.last.hits) > 0 {
			shown = &r.Rows[i]
		}
	}
	if len(shown.last.hits) > 0 {
		all = append(all, shown.timeline())
	}
	return append(all, r.overview.timeline())
}

// timeline draws each fault of the row's last round.
func (r *chaosRow) timeline() *timeline {
	blamed := func(hit fault.Record) bool { return r.Repeat != nil && slices.Contains(r.Repeat.Faults, hit.Aimed) }
	hits, part := r.last.hits, ""
	if len(hits) > mostMarks {
		from := min(max(slices.IndexFunc(hits, blamed)-mostMarks/2, 0), len(hits)-mostMarks)
		hits, part = hits[from:from+mostMarks], fmt.Sprintf(" These are %d in a row, of its %d.", mostMarks, len(hits))
	}
	kinds, start, end := map[string]bool{}, hits[0].At, time.Duration(0)
	for _, hit := range hits {
		kinds[hit.Kind], end = true, max(end, hit.At+hit.Recovery)
	}
	t, x := newTimeline(slices.Collect(maps.Keys(kinds)), end-start)
	t.Title = fmt.Sprintf("The last round of the row %s, at seed %d", r.Fault, r.seed)
	t.Note = "A bar lasts from a fault to its recovery. Red ones repeat the harm, and yellow ones had not been overcome when the round ended." + part
	for _, red := range []bool{false, true} { // those are drawn on top
		for _, hit := range hits {
			m := mark{X: x(hit.At - start), Width: x(hit.Recovery) - lanesLeft, Opacity: 0.6, Label: hit.Aimed + ": recovered after " + cell(hit.Recovery)}
			if hit.Recovery == 0 {
				m.Class, m.Label = "open", hit.Aimed+": not recovered"
			}
			if red {
				m.Class, m.Opacity, m.Width = "harm", 1, max(m.Width, 4)
			}
			if blamed(hit) == red {
				t.add(hit.Kind, m)
			}
		}
	}
	return t
}

// An overview counts all of a campaign's faults in bins of time, which widen as it goes on.
type overview struct {
	began time.Time
	width time.Duration // of a bin
	lanes map[string]*[overviewBins]bin
}

type bin struct {
	faults  int
	slowest time.Duration // recovery
}

func (b bin) plus(more bin) bin { return bin{b.faults + more.faults, max(b.slowest, more.slowest)} }

func (o *overview) add(t trial) {
	if o.lanes == nil {
		o.lanes, o.width = map[string]*[overviewBins]bin{}, time.Millisecond
	}
	for _, hit := range t.hits {
		at := max(t.began.Sub(o.began)+hit.At, 0)
		for at/o.width >= overviewBins {
			o.widen()
		}
		if o.lanes[hit.Kind] == nil {
			o.lanes[hit.Kind] = &[overviewBins]bin{}
		}
		b := &o.lanes[hit.Kind][at/o.width]
		*b = b.plus(bin{1, hit.Recovery})
	}
}

func (o *overview) widen() {
	o.width *= 2
	for _, bins := range o.lanes {
		for i := range overviewBins / 2 {
			bins[i] = bins[2*i].plus(bins[2*i+1])
		}
		clear(bins[overviewBins/2:])
	}
}

func (o *overview) timeline() *timeline {
	used, most := 0, 0
	for _, bins := range o.lanes {
		for i, b := range bins {
			if b.faults > 0 {
				used, most = max(used, i+1), max(most, b.faults)
			}
		}
	}
	t, x := newTimeline(slices.Collect(maps.Keys(o.lanes)), time.Duration(used)*o.width)
	t.Title = "The whole campaign"
	t.Note = fmt.Sprintf("A cell is %s. The fullest colour stands for %s, on a logarithmic scale.", cell(o.width), report.Plural(most, "fault"))
	for kind, bins := range o.lanes {
		for i, b := range bins {
			if b.faults > 0 {
				shade := math.Round(100*math.Log1p(float64(b.faults))/math.Log1p(float64(most))) / 100
				t.add(kind, mark{
					X: x(time.Duration(i) * o.width), Width: x(o.width) - lanesLeft - 0.5, Opacity: max(shade, 0.15),
					Label: fmt.Sprintf("%d; slowest recovery %s", b.faults, cell(b.slowest)),
				})
			}
		}
	}
	return t
}
