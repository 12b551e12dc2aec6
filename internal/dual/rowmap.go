package dual

import (
	"encoding/binary"
	"slices"
)

// mapRows gives each link its route and row map. Links of one shape share a map.
func (g *graph) mapRows() {
	p := g.problem
	// The maps of all pairs come first: 0, 1, 2, ... and then zeros.
	most := int32(0)
	for _, labels := range p.Labels {
		most = max(most, labels)
	}
	g.rowMaps = make([]int32, 2*most)
	for row := range most {
		g.rowMaps[row] = row
	}
	known := map[string]int32{}
	var key []byte
	for i := range g.links {
		l := &g.links[i]
		scope := g.scope(l.parent)
		switch {
		case g.isCycle(l.parent):
			l.route = cycleToPair
		case len(scope) == 2 && l.slot == 0:
			l.route = pairToFirst
		case len(scope) == 2:
			l.route, l.rowMap = pairToLast, most
		default:
			inner := p.Scope(l.child)
			l.route = tableToRows
			if inner[len(inner)-1] == scope[len(scope)-1] {
				l.route = tableToColumns
			}
			var axes [][2]int // labels and stride in the child
			key = key[:0]
			for _, v := range scope[:len(scope)-1] {
				stride := 0
				if slices.Contains(inner, v) {
					stride = p.Stride(l.child, v)
				}
				axes = append(axes, [2]int{int(p.Labels[v]), stride})
				key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(p.Labels[v])), uint64(stride))
			}
			start, ok := known[string(key)]
			if !ok {
				start = int32(len(g.rowMaps))
				known[string(key)] = start
				g.rowMaps = appendOffsets(g.rowMaps, 0, axes)
			}
			l.rowMap = start
		}
	}
}

func appendOffsets(offsets []int32, base int, axes [][2]int) []int32 {
	if len(axes) == 0 {
		return append(offsets, int32(base))
	}
	for label := range axes[0][0] {
		offsets = appendOffsets(offsets, base+label*axes[0][1], axes[1:])
	}
	return offsets
}

// rowMap returns the arguments of kernel.Spread and kernel.Project for a link.
func (g *graph) rowMap(l *link, parent *region) (at []int32, width int, whole bool) {
	rows := uint32(parent.size) / uint32(parent.width)
	return g.rowMaps[l.rowMap:][:rows], int(parent.width), l.route == pairToLast || l.route == tableToColumns
}
