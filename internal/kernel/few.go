package kernel

import "math"

// The kernels in this file serve variables with at most Few labels, whose rows
// are one float64 vector. There a call costs more than its arithmetic, so each
// does a batch of work that the general kernels would take many calls for. Their
// tables lie in one memory, at given offsets, with at least two rows each.
const (
	Few = 4
	// FewSlack is how many entries the memory must have past its last table.
	FewSlack = Few * Few
)

// Way describes a message among few labels. The assembly knows its layout.
type Way struct {
	// Tables are the offsets of the tables along the way.
	Tables [3]int32
	// Labels has three bits for each variable along the way: its label count.
	Labels uint16
	// Turned has a bit for each table, set if its rows belong to the variable
	// that comes first along the way.
	Turned uint8
	Hops   uint8
}

// SetLabels sets the label count of the variable at a place along the way.
func (w *Way) SetLabels(place, labels int) { w.Labels |= uint16(labels) << (3 * place) }

func (w *Way) labels(place int) int { return int(w.Labels >> (3 * place) & 7) }
func (w *Way) turned(hop int) bool  { return w.Turned>>hop&1 != 0 }

// PullPairs writes one row to out for each way. Tables[0] is a pair's table and
// Tables[1] a row over the variable at place 0. The result, over the variable at
// place 1, is ±min of their sum. Its padding is +Inf.
func PullPairs(out, memory []float64, ways []Way, sign Sign) {
	if useAVX2 {
		pullPairs(first(out), first(memory), first(ways), len(ways), uint64(sign))
	} else {
		pullPairsGo(out, memory, ways, sign)
	}
}

func pullPairsGo(out, memory []float64, ways []Way, sign Sign) {
	for i := range ways {
		w, row := &ways[i], out[i*Few:][:Few]
		table, in := memory[w.Tables[0]:], memory[w.Tables[1]:]
		if w.turned(0) {
			productGo(row, in, table, 1, w.labels(0), Few, 0, 1, sign)
		} else {
			Fill(row, math.Inf(1))
			rowMinimaGo(row, table, in, w.labels(1), Few, sign)
		}
	}
}

// PullCycles writes one table to out for each way: ±the min-plus product of its
// two or three tables. Its columns belong to the variable at place 0, and its
// rows to the last.
func PullCycles(out, memory []float64, ways []Way, sign Sign) {
	if useAVX2 {
		pullCycles(first(out), first(memory), first(ways), len(ways), uint64(sign))
	} else {
		pullCyclesGo(out, memory, ways, sign)
	}
}

func pullCyclesGo(out, memory []float64, ways []Way, sign Sign) {
	var turned, middle [Few * Few]float64
	for i := range ways {
		w := &ways[i]
		path := Path{Hops: int(w.Hops)}
		for hop := range path.Hops {
			path.Tables[hop], path.Turned[hop] = memory[w.Tables[hop]:], w.turned(hop)
			path.Labels[hop], path.Labels[hop+1] = w.labels(hop), w.labels(hop+1)
		}
		path.Minimise(out, turned[:], middle[:], sign)
		out = out[Few*path.Labels[path.Hops]:]
	}
}

// BalancePair is [Share] and then [Settle] for a pair of few labels. block has
// its count messages and then its held table. The belief that it shares includes
// the rows from its two variables.
func BalancePair(block, own, fromFirst, fromLast []float64, count, from, to int, weight, margin float64) {
	if useAVX2 {
		balancePair(first(block), first(own), first(fromFirst), first(fromLast), len(own), count, from, to, weight, margin)
	} else {
		balancePairGo(block, own, fromFirst, fromLast, count, from, to, weight, margin)
	}
}

func balancePairGo(block, own, fromFirst, fromLast []float64, count, from, to int, weight, margin float64) {
	var belief [Few * Few]float64
	for i, x := range own {
		belief[i] = x + fromFirst[i/Few] + fromLast[i%Few]
	}
	shareGo(belief[:], belief[:], block, len(own), count, from, to, weight)
	settleGo(block[count*len(own):], own, block, len(own), count, margin)
}
