package presolve

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// The rules that drop labels may visit the problem's entries this many times.
const mostVisits = 32

// domains holds the labels that are left.
type domains struct {
	*problem.Problem
	room         float64 // no entry above it is of interest
	kept         [][]int32
	replacements []problem.Replacement
	isEmpty      bool

	labels, dropped int
	queue           graph.Queue // the variables whose neighbours have lost labels
	work            int64

	witness []int32 // a labelling within kept
	bases   []int
	spare   []int
	starts  []int // by incident factor, into bases
	strides []int
	costs   []float64
}

func newDomains(p *problem.Problem, ceiling float64) *domains {
	d := &domains{
		Problem: p, room: roomUnder(p, ceiling), kept: make([][]int32, p.Variables()),
		queue: graph.NewQueue(p.Variables()), witness: make([]int32, p.Variables()),
	}
	for _, count := range p.Labels {
		d.labels += int(count)
	}
	all := make([]int32, 0, d.labels)
	for v, count := range p.Labels {
		for label := range count {
			all = append(all, label)
		}
		d.kept[v], d.witness[v] = all[len(all)-int(count):], int32(slices.Index(p.Tables[v], slices.Min(p.Tables[v])))
		d.queue.Push(int32(v))
	}
	return d
}

func roomUnder(p *problem.Problem, ceiling float64) float64 {
	if math.IsInf(p.Floor, 1) {
		return -1
	}
	return min(math.MaxFloat64, -numeric.AddDown(p.Floor, -ceiling))
}

// narrow drops labels, and returns its work.
func (d *domains) narrow(ctx context.Context, rules Rules) int64 {
	if rules&Roof != 0 && d.HasSpins() {
		d.fixByRoof(ctx)
	}
	largest, _ := d.Largest()
	if largest <= d.room && !d.Forbids() {
		rules &^= Propagation
	}
	limit := d.work + mostVisits*int64(d.Entries()+100*int(d.Factors()))
	for turn := 0; d.queue.Waiting() > 0 && !d.isEmpty && d.work < limit && rules&(Propagation|DeadEnds) != 0; turn++ {
		if turn%64 == 0 && ctx.Err() != nil {
			break
		}
		v, _ := d.queue.Pop()
		if len(d.kept[v]) == 1 && rules&Propagation == 0 {
			continue
		}
		d.look(v)
		before := len(d.kept[v])
		if rules&Propagation != 0 {
			d.kept[v] = slices.DeleteFunc(d.kept[v], func(label int32) bool { return d.isForbidden(v, label) })
		}
		if d.isEmpty = len(d.kept[v]) == 0; d.isEmpty {
			break
		}
		if d.chooseWitness(v); rules&DeadEnds != 0 {
			d.dropDeadEnds(v)
		}
		if len(d.kept[v]) < before {
			d.dropped += before - len(d.kept[v])
			d.queue.Held[v] = true
			d.Neighbours(v, d.queue.Push)
			d.queue.Held[v] = false
		}
	}
	return 4 * d.work
}

// look lists, for each factor of v, the entries that the other variables' labels leave for label 0.
func (d *domains) look(v int32) {
	d.bases, d.starts, d.strides = d.bases[:0], append(d.starts[:0], 0), d.strides[:0]
	for _, f := range d.Incident(v) {
		start := len(d.bases)
		d.bases = append(d.bases, 0)
		for _, u := range d.Scope(f) {
			if u == v {
				continue
			}
			stride := d.Stride(f, u)
			d.spare, d.bases = append(d.spare[:0], d.bases[start:]...), d.bases[:start]
			for _, base := range d.spare {
				for _, label := range d.kept[u] {
					d.bases = append(d.bases, base+int(label)*stride)
				}
			}
		}
		d.starts, d.strides = append(d.starts, len(d.bases)), append(d.strides, d.Stride(f, v))
	}
	d.work += int64(len(d.bases) + (20+2*len(d.kept[v]))*len(d.strides))
}

// column returns a table from a label of v on, and the entries of it that look has listed.
func (d *domains) column(v int32, incident int, label int32) (costs []float64, bases []int) {
	return d.Tables[d.Incident(v)[incident]][int(label)*d.strides[incident]:], d.bases[d.starts[incident]:d.starts[incident+1]]
}

func (d *domains) isForbidden(v, label int32) bool {
	for i := range d.strides {
		costs, bases := d.column(v, i, label)
		allowed := slices.IndexFunc(bases, func(base int) bool { return costs[base] <= d.room })
		if d.work += int64(allowed); allowed < 0 {
			return true
		}
	}
	return d.Tables[v][label] > d.room
}

// chooseWitness gives v its best label beside the others of the witness. It leaves in costs
// those of each label, for each factor and then in all.
func (d *domains) chooseWitness(v int32) {
	count, factors := int(d.Labels[v]), len(d.strides)
	d.costs = slices.Grow(d.costs[:0], count*(factors+1))[:count*(factors+1)]
	totals := d.costs[count*factors:]
	copy(totals, d.Tables[v])
	d.witness[v] = 0
	for i, f := range d.Incident(v) {
		costs := d.Tables[f][d.Entry(f, d.witness):]
		for _, label := range d.kept[v] {
			d.costs[i*count+int(label)] = costs[int(label)*d.strides[i]]
			totals[label] += problem.Penalised(costs[int(label)*d.strides[i]])
		}
	}
	d.witness[v] = d.kept[v][0]
	for _, label := range d.kept[v] {
		if totals[label] < totals[d.witness[v]] {
			d.witness[v] = label
		}
	}
}

// dropDeadEnds drops the labels that are never better than the witness's.
func (d *domains) dropDeadEnds(v int32) {
	by := d.witness[v]
	d.kept[v] = slices.DeleteFunc(d.kept[v], func(label int32) bool {
		if label == by || !d.dominates(v, by, label) {
			return false
		}
		d.replacements = append(d.replacements, problem.Replacement{Variable: v, Label: label, By: by})
		return true
	})
}

// dominates reports whether a change from a label to another gains 0 or more, whatever the
// neighbours have.
func (d *domains) dominates(v, by, label int32) bool {
	count, gain := int(d.Labels[v]), numeric.AddDown(problem.Penalised(d.Tables[v][label]), -d.Tables[v][by])
	// The least gain in a factor is at most that at the witness. So most tests end early.
	totals := d.costs[count*len(d.strides):]
	hope := totals[label] - totals[by]
	if totals[label] >= problem.Penalty {
		hope = math.NaN()
	}
	for i := range d.strides {
		from, bases := d.column(v, i, label)
		to, _ := d.column(v, i, by)
		least := math.MaxFloat64 / 0x1p40
		for _, base := range bases {
			if from[base]-to[base] <= least { // false if the label is forbidden here
				least = min(least, numeric.AddDown(from[base], -to[base]))
			}
		}
		d.work += int64(len(bases))
		gain = numeric.AddDown(gain, least)
		if hope += least - (d.costs[i*count+int(label)] - d.costs[i*count+int(by)]); hope < 0 || math.IsInf(least, -1) {
			return false
		}
	}
	return gain >= 0
}
