package dump

// A graph is drawn in layers, after Sugiyama, Tagawa and Toda (1981): an edge
// that passes a layer gets a place in it, so that it crosses no block.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Sizes in pixels, for the font of page.html.
const (
	charWidth  = 7.3
	lineHeight = 15
	padding    = 6
	gapAcross  = 14
	gapDown    = 48

	maxLineLength  = 32 // characters; an instruction wraps
	maxInstrLength = 160
	// Past this many blocks a drawing is unreadable, and its size grows quadratically.
	maxBlocks = 300
)

// A drawing is a graph laid out.
type drawing struct {
	Width, Height int
	Boxes         []*box
	Arrows        []*arrow
}

// A box is a block or, without lines, the place where an edge passes a layer.
type box struct {
	X, Y, Width, Height int
	Name                string
	Lines               []line

	layer        int
	bottom       int    // of its layer
	above, below []*box // neighbours in the adjacent layers
}

type line struct {
	Y      int
	Text   string
	Whole  string // the instruction, if it is cut short
	Source int    // the line of the function's file, or 0
	New    bool
}

type arrow struct {
	Path, Kind, Label string
	Back              bool
	LabelX, LabelY    int

	route []*box // from the top down
}

func (b *box) middle() int { return b.X + b.Width/2 }

// draw lays out blocks that are in reverse postorder.
func draw(blocks []block, describe func(instr) line) *drawing {
	d, index := &drawing{}, map[string]int{}
	for n, b := range blocks {
		index[b.Name] = n
		d.Boxes = append(d.Boxes, newBox(b, describe))
	}
	var layers [][]*box
	for n, b := range blocks {
		from := d.Boxes[n]
		for _, e := range b.Succs {
			if to := d.Boxes[index[e.To]]; index[e.To] > n {
				to.layer = max(to.layer, from.layer+1)
			}
		}
		if from.layer == len(layers) {
			layers = append(layers, nil)
		}
		layers[from.layer] = append(layers[from.layer], from)
	}
	for n, b := range blocks {
		for _, e := range b.Succs {
			a := &arrow{Kind: e.Kind, Label: e.label(), Back: index[e.To] <= n}
			a.connect(d.Boxes[min(n, index[e.To])], d.Boxes[max(n, index[e.To])], layers)
			d.Arrows = append(d.Arrows, a)
		}
	}
	d.place(layers)
	for _, a := range d.Arrows {
		a.trace()
	}
	return d
}

func newBox(b block, describe func(instr) line) *box {
	out, width := &box{Name: b.Name}, 8
	for _, i := range b.Instrs {
		l, shown := describe(i), printable(i.Text, maxInstrLength)
		if shown != i.Text {
			l.Whole = i.Text
		}
		for _, l.Text = range wrap(shown) {
			l.Y = (len(out.Lines) + 2) * lineHeight
			out.Lines, width = append(out.Lines, l), max(width, utf8.RuneCountInString(l.Text))
		}
	}
	out.Width, out.Height = int(float64(width)*charWidth)+2*padding, (len(out.Lines)+1)*lineHeight+padding
	return out
}

// wrap breaks text into lines, after a space where it can, and indents all but the first.
func wrap(text string) (lines []string) {
	const indent = "  "
	rest := []rune(text)
	for len(rest) > maxLineLength {
		end := maxLineLength
		for n := maxLineLength / 2; n < maxLineLength; n++ {
			if rest[n] == ' ' {
				end = n + 1
			}
		}
		lines, rest = append(lines, string(rest[:end])), append([]rune(indent), rest[end:]...)
	}
	return append(lines, string(rest))
}

// connect routes the arrow between two boxes, which are the same for a loop of one block.
func (a *arrow) connect(top, bottom *box, layers [][]*box) {
	a.route = []*box{top}
	for layer := top.layer + 1; layer < bottom.layer; layer++ {
		passing := &box{layer: layer}
		layers[layer], a.route = append(layers[layer], passing), append(a.route, passing)
	}
	a.route = append(a.route, bottom)
	for n, b := range a.route[1:] {
		if upper := a.route[n]; upper.layer < b.layer {
			upper.below, b.above = append(upper.below, b), append(b.above, upper)
		}
	}
}

// place centres each layer, with each box as near as it can be to those above it.
func (d *drawing) place(layers [][]*box) {
	widths := make([]int, len(layers))
	for n, layer := range layers {
		for _, b := range layer {
			widths[n] += b.Width + gapAcross
		}
	}
	d.Width, d.Height = slices.Max(widths)+2*gapDown, padding
	for n, layer := range layers {
		slices.SortStableFunc(layer, func(a, b *box) int { return cmp.Compare(meanMiddle(a.above), meanMiddle(b.above)) })
		x, height := (d.Width-widths[n])/2, 0
		for _, b := range layer {
			b.X, b.Y = x, d.Height
			x, height = x+b.Width+gapAcross, max(height, b.Height)
		}
		for _, b := range layer {
			b.bottom = d.Height + height
		}
		d.Height += height + gapDown
	}
	d.Height -= gapDown / 2
}

func meanMiddle(boxes []*box) int {
	sum := 0
	for _, b := range boxes {
		sum += b.middle()
	}
	return sum / max(len(boxes), 1)
}

// port spreads a box's edges along its side, in the order of their other ends.
// A back edge keeps to the right of a forward one between the same boxes.
func (b *box) port(neighbours []*box, other *box, back bool) int {
	rank := 1
	for _, n := range neighbours {
		if n.middle() < other.middle() || n == other && back {
			rank++
		}
	}
	if back {
		rank--
	}
	return b.X + b.Width*rank/(len(neighbours)+1)
}

func (a *arrow) trace() {
	top, bottom := a.route[0], a.route[len(a.route)-1]
	if top == bottom {
		x, y := top.X+top.Width, top.Y+top.Height/2
		a.Path, a.LabelX, a.LabelY = fmt.Sprintf("M%d %dc28 -20 28 36 0 16", x, y-8), x+4, y-16
		return
	}
	var path strings.Builder
	for n, lower := range a.route[1:] {
		upper := a.route[n]
		from, to := upper.port(upper.below, lower, a.Back), lower.port(lower.above, upper, a.Back)
		if n == 0 {
			fmt.Fprintf(&path, "M%d %d", from, upper.Y+upper.Height)
			a.LabelX, a.LabelY = from+4, upper.Y+upper.Height+12
		}
		half := (upper.bottom + lower.Y) / 2
		fmt.Fprintf(&path, "V%dC%d %d %d %d %d %dV%d", upper.bottom+padding, from, half, to, half, to, lower.Y-padding, lower.Y)
		if a.Back {
			a.LabelX, a.LabelY = to+4, lower.Y-4
		}
	}
	a.Path = path.String()
}
