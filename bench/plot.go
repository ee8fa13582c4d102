package bench

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A plot is a line chart.
type plot struct {
	Title, X, Y string
	LogX, LogY  bool
	Lines       []line
}

type line struct {
	Name   string
	Points []point
}

type point struct {
	X, Y  float64
	Label string
}

// add extends the named line. A value of 0 is one that was not measured.
func (p *plot) add(name string, x, y float64) {
	if x <= 0 || y <= 0 {
		return
	}
	i := slices.IndexFunc(p.Lines, func(l line) bool { return l.Name == name })
	if i < 0 {
		i, p.Lines = len(p.Lines), append(p.Lines, line{Name: name})
	}
	p.Lines[i].Points = append(p.Lines[i].Points, point{X: x, Y: y})
}

// A drawing is a plot in the pixels of page.html's picture.
type drawing struct {
	Lines          []line
	XTicks, YTicks []point
}

// The frame of a drawing.
const left, right, top, bottom = 64, 500, 12, 260

// Draw lays out a plot that has a line.
func (p plot) Draw() drawing {
	var xs, ys []float64
	for _, l := range p.Lines {
		for _, pt := range l.Points {
			xs, ys = append(xs, pt.X), append(ys, pt.Y)
		}
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	yTicks := ticks(slices.Min(ys), slices.Max(ys), p.LogY)
	x := axis(xs[0], xs[len(xs)-1], left+12, right-12, p.LogX)
	y := axis(yTicks[0], yTicks[len(yTicks)-1], bottom, top, p.LogY)

	var d drawing
	for i := 0; i < len(xs); i += 1 + len(xs)/12 {
		d.XTicks = append(d.XTicks, point{X: x(xs[i]), Label: number(xs[i])})
	}
	for _, tick := range yTicks {
		d.YTicks = append(d.YTicks, point{Y: y(tick), Label: number(tick)})
	}
	for _, l := range p.Lines {
		drawn := line{Name: l.Name}
		for _, pt := range l.Points {
			drawn.Points = append(drawn.Points, point{x(pt.X), y(pt.Y), fmt.Sprintf("%s: %s %s", l.Name, number(pt.Y), p.Y)})
		}
		d.Lines = append(d.Lines, drawn)
	}
	return d
}

// ticks returns round values that enclose low and high. A linear axis starts at 0.
func ticks(low, high float64, logarithmic bool) []float64 {
	if logarithmic {
		values := []float64{math.Pow(10, math.Floor(math.Log10(low)))}
		for values[len(values)-1] <= high {
			values = append(values, values[len(values)-1]*10)
		}
		return values
	}
	step := math.Pow(10, math.Floor(math.Log10(high)))
	if high/step < 2 {
		step /= 5
	} else if high/step < 5 {
		step /= 2
	}
	var values []float64
	for i := 0.0; (i-1)*step <= high; i++ {
		values = append(values, i*step)
	}
	return values
}

// axis maps values from low to high onto pixels.
func axis(low, high, from, to float64, logarithmic bool) func(float64) float64 {
	return func(value float64) float64 {
		share := (value - low) / (high - low)
		if logarithmic {
			share = math.Log(value/low) / math.Log(high/low)
		}
		if low == high {
			share = 0.5
		}
		return math.Round(from + share*(to-from))
	}
}

func number(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
