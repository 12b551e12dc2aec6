package ising

import "github.com/taut-mrf/taut/internal/graph"

// gadget is the graph whose perfect matchings are the cuts of a planar graph.
//
// Faces are divided into rooms, and the edges and dividers between rooms are
// walls. Each wall is a vertex, joined to the other walls of both its rooms. It is
// matched in one of them if it is cut, and in the other, its home, if not. Each
// room is home to an even number, so it can match its walls exactly if an even
// number are cut.
type gadget struct {
	graph *graph.Graph
	// vertex gives the wall of each of the model's edges, and edge the reverse.
	vertex, edge []int32
	away         []uint8    // by edge of the gadget: bit i is set if its end i is not at home
	costs        [][2]int64 // by wall: at home, and away
}

const (
	// A bridge has one face on both sides. It is on no cycle, and so is no wall.
	bridge = -1
	// A divider stands for no edge, and costs nothing to cut.
	divider = -1
)

// A room of k walls takes k(k−1)/2 edges.
const roomWalls = 4

// newGadget takes the face beside each half-edge.
func newGadget(face []int32, faces int32) gadget {
	g := gadget{vertex: make([]int32, len(face)/2)}
	walls := make([]graph.Edge, 0, len(g.vertex)) // each from its home
	for e := range g.vertex {
		if g.vertex[e] = bridge; face[2*e] != face[2*e+1] {
			g.vertex[e], g.edge = int32(len(walls)), append(g.edge, int32(e))
			walls = append(walls, graph.Edge{face[2*e], face[2*e+1]})
		}
	}
	rooms := g.divide(graph.New(faces, walls))
	spare := evenOut(rooms)

	total := 0
	for r := range rooms.Vertices() {
		total += len(rooms.Around(r)) * (len(rooms.Around(r)) - 1) / 2
	}
	edges := make([]graph.Edge, 0, total+roomWalls*len(spare))
	g.away = make([]uint8, 0, cap(edges))
	isAway := func(room int32, arc graph.Arc) uint8 {
		if rooms.Edges[arc.Half.Edge()][0] == room {
			return 0
		}
		return 1
	}
	for r := range rooms.Vertices() {
		for i, a := range rooms.Around(r) {
			for _, b := range rooms.Around(r)[:i] {
				edges, g.away = append(edges, graph.Edge{a.Half.Edge(), b.Half.Edge()}), append(g.away, isAway(r, a)|isAway(r, b)<<1)
			}
		}
	}
	for _, r := range spare {
		for _, a := range rooms.Around(r) {
			edges, g.away = append(edges, graph.Edge{a.Half.Edge(), int32(len(g.edge))}), append(g.away, isAway(r, a))
		}
		g.edge = append(g.edge, divider)
	}
	g.graph, g.costs = graph.New(int32(len(g.edge)), edges), make([][2]int64, len(g.edge))
	return g
}

// divide returns the graph of rooms and walls, given that of faces and walls. A
// large face becomes a shallow tree of rooms.
func (g *gadget) divide(faces *graph.Graph) *graph.Graph {
	walls, rooms := faces.Edges, faces.Vertices()
	var queue []graph.Half
	for f := range faces.Vertices() {
		queue = queue[:0]
		for _, arc := range faces.Around(f) {
			queue = append(queue, arc.Half)
		}
		for head := 0; len(queue)-head > roomWalls; head += roomWalls - 1 {
			for _, h := range queue[head:][:roomWalls-1] {
				walls[h.Edge()][h&1] = rooms
			}
			queue = append(queue, graph.Half(2*len(walls)))
			walls, g.edge = append(walls, graph.Edge{f, rooms}), append(g.edge, divider)
			rooms++
		}
	}
	return graph.New(rooms, walls)
}

// evenOut turns walls round until each room is home to an even number, but for at
// most one room in a component. It returns those, which need a spare vertex. From
// then on only the edges of rooms say which way a wall faces, and not its arcs.
func evenOut(rooms *graph.Graph) (spare []int32) {
	odd := make([]bool, rooms.Vertices())
	for _, wall := range rooms.Edges {
		odd[wall[0]] = !odd[wall[0]]
	}
	order, through := rooms.BreadthFirst()
	for i := len(order) - 1; i >= 0; i-- {
		switch r := order[i]; {
		case !odd[r]:
		case through[r] == graph.NoHalf:
			spare = append(spare, r)
		default:
			wall := &rooms.Edges[through[r].Edge()]
			wall[0], wall[1], odd[wall[0]], odd[wall[1]] = wall[1], wall[0], !odd[wall[0]], !odd[wall[1]]
		}
	}
	return spare
}

// weigh gives each edge of the gadget its weight: how much more than their least its
// ends pay in its room. So only frustrated faces leave a greedy matching with work.
func (g *gadget) weigh(weights []int64, set func(e int, weight int64)) {
	for v, e := range g.edge {
		if e != divider {
			g.costs[v] = [2]int64{max(0, -weights[e]), max(0, weights[e])}
		}
	}
	for e, ends := range g.graph.Edges {
		set(e, g.costs[ends[0]][g.away[e]&1]+g.costs[ends[1]][g.away[e]>>1&1])
	}
}

// cuts reports whether the wall that is matched through h is cut.
func (g *gadget) cuts(h graph.Half) bool { return g.away[h.Edge()]>>(h&1)&1 == 1 }
