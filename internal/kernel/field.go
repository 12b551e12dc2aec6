package kernel

import (
	"math"
	"unsafe"
)

// Whole is the type of a cost in a [Field].
type Whole interface{ int16 | int32 }

// Limits returns, for a type, the most that a unary cost may be, and that the caps of a node's
// edges may add up to.
func Limits[T Whole]() (unary, caps int32) {
	if unsafe.Sizeof(T(0)) == 2 {
		return math.MaxInt16, 24000
	}
	return 1 << 29, 1 << 28
}

// never is above any cost, and stays so when one is added.
func never[T Whole]() T {
	return T(min(1<<30, int64(1)<<(8*unsafe.Sizeof(T(0))-1)-1))
}

// Node is a variable. Its arcs are relative to it, so all that lie alike in a grid share them.
type Node struct{ Edge, Pattern int32 }

// Pattern has the arcs from First up to End. Those before Middle lead to earlier nodes.
type Pattern struct {
	First, Middle, End int32
	Share              uint32 // see [ShareOf]
}

// Arc leads along an edge, which costs min(Cap, Slope·distance^Power). In a field with tables,
// Slope has the bits of a float32 weight, and Cap is the table that it multiplies.
type Arc struct {
	Head, Edge int32 // to be added to the node's own number, and its Edge
	Slope, Cap int32
}

// ShareOf returns the Share of a node that gives each of that many edges an equal part.
func ShareOf[T Whole](parts int32) uint32 {
	if unsafe.Sizeof(T(0)) == 2 {
		return 1 << 15 / uint32(parts)
	}
	share := 1 / float32(parts)
	if float64(share)*float64(parts) > 1 {
		share = math.Nextafter32(share, 0)
	}
	return math.Float32bits(share)
}

// Field is a pairwise model in whole numbers, with one message on each edge. No cost is negative.
type Field[T Whole] struct {
	Labels   int
	Nodes    []Node
	Patterns []Pattern
	Arcs     []Arc
	Rows     []int32 // by node, into Unary; or nil if each has its own
	// These have rows of [Stride] entries, and a vector to spare.
	Unary, Messages []T

	// Labels further apart than Reach cost the cap. Each slope times Reach^Power is within the limit
	// for caps, and if no label is that far, a quadratic's times (Labels+16)².
	Power, Reach int
	// Tables have a row of [Width] entries for each label of an arc's tail. A weighted entry counts
	// up to the Ceiling. Only int32 has them.
	Tables  []float32
	Ceiling float32
}

// Stride returns the length of a row. That is whole vectors if one will do or they waste little, or else whole
// 32-bit words.
func Stride[T Whole](labels int) int {
	if width := Width[T](labels); 7*width <= 8*labels || width == Width[T](1) {
		return width
	}
	return labels + labels%int(4/unsafe.Sizeof(T(0)))
}

// Width returns the length of a row in whole vectors.
func Width[T Whole](labels int) int {
	lanes := 32 / int(unsafe.Sizeof(T(0)))
	return (labels + lanes - 1) &^ (lanes - 1)
}

// Around returns a node's arcs to earlier nodes, and to later ones. They lie end to end.
func (f *Field[T]) Around(v int32) (earlier, later []Arc) {
	p := &f.Patterns[f.Nodes[v].Pattern]
	return f.Arcs[p.First:p.Middle], f.Arcs[p.Middle:p.End]
}

// Row returns a node's unary costs.
func (f *Field[T]) Row(v int32) []T {
	if f.Rows != nil {
		v = f.Rows[v]
	}
	return f.Unary[int(v)*Stride[T](f.Labels):][:f.Labels]
}

// Message returns the one on a node's arc.
func (f *Field[T]) Message(v int32, arc *Arc) []T {
	return f.Messages[int(f.Nodes[v].Edge+arc.Edge)*Stride[T](f.Labels):][:f.Labels]
}

// Cost returns that of an arc whose tail has the label a, and whose head has b.
func (f *Field[T]) Cost(arc *Arc, a, b int32) int32 {
	if f.Tables != nil {
		return f.byTable(arc, a, b)
	}
	return arc.byForm(f.Power, a-b)
}

func (f *Field[T]) byTable(arc *Arc, a, b int32) int32 {
	return int32(min(f.Ceiling, math.Float32frombits(uint32(arc.Slope))*f.Tables[(int(arc.Cap)*f.Labels+int(a))*Width[T](f.Labels)+int(b)]))
}

func (arc *Arc) byForm(power int, difference int32) int32 {
	distance := int64(max(difference, -difference))
	if power == 2 {
		distance *= distance
	}
	return int32(min(int64(arc.Cap), int64(arc.Slope)*distance))
}

// Corners returns an arc's costs for two labels at each end, the head's changing fastest.
func (f *Field[T]) Corners(arc *Arc, a, b [2]int32) (int32, int32, int32, int32) {
	if f.Tables != nil {
		return f.byTable(arc, a[0], b[0]), f.byTable(arc, a[0], b[1]), f.byTable(arc, a[1], b[0]), f.byTable(arc, a[1], b[1])
	}
	return arc.byForm(f.Power, a[0]-b[0]), arc.byForm(f.Power, a[0]-b[1]), arc.byForm(f.Power, a[1]-b[0]), arc.byForm(f.Power, a[1]-b[1])
}
