package proximal

import (
	"context"

	"github.com/taut-mrf/taut/internal/parallel"
)

// A row is moved this much further than makes it hold.
const overshoot = 1.2

// sweepWork is the work of one literal in one sweep.
const sweepWork = 12

// Sweep drops the rows that have no multiplier, and sweeps those that are awake. The
// centre moves after every pace sweeps. That is fastest at 1, but may then swing for ever.
func (p *Program) Sweep(ctx context.Context, sweeps, pace int) {
	p.layOut()
	seam := p.blocks[len(p.blocks)-1]
	inner := p.blocks[:len(p.blocks)-1]
	parallel.Lockstep(len(inner), sweeps, func(b, sweep int) {
		if sweep%pace == 0 {
			p.recentre(inner[b].variables)
		}
		p.balance(inner[b].rows)
	}, func() bool {
		p.balance(seam.rows)
		p.work += p.awakeWork
		return ctx.Err() == nil
	})
}

func (p *Program) recentre(variables []int32) {
	values, centres := p.values, p.centres
	for _, v := range variables {
		pair := (*[2]int64)(values[2*v:])
		move := max(inset, min(one-inset, pair[0])) - int64(centres[v])
		centres[v] += int32(move)
		pair[0], pair[1] = pair[0]+move, pair[1]-move
	}
}

// balance takes a Newton step on each row's multiplier.
func (p *Program) balance(rows []row) {
	values, all := p.values, p.literals
	for i := range rows {
		r := &rows[i]
		literals := all[r.start:r.end]
		sum, slope, nearest := int64(0), int64(0), uint64(0)
		for _, l := range literals {
			value := values[l]
			positive := -value >> 63
			sum, slope, nearest = sum+min(value&positive, one), slope-positive, max(nearest, uint64(value-1))
		}
		step := int64(float32(one-sum) * overshoot / float32(max(1, slope)))
		if int64(nearest) < 0 && int64(nearest)+step >= 0 { // literals that are 0 now come in on the way
			excess, slope := -sum-int64(float32(one-sum)*overshoot), int64(0)
			for _, l := range literals {
				value := values[l] + step
				positive := -value >> 63
				excess, slope = excess+value&positive, slope-positive
			}
			step -= int64(float32(max(0, excess)) / float32(max(1, slope)))
		}
		step = max(r.floor-r.multiplier, min(step, max(mostLoad/mostRows, -r.floor)-r.multiplier))
		if step == 0 {
			continue
		}
		r.multiplier += step
		for _, l := range literals {
			values[l] += step
			values[l^1] -= step
		}
	}
}
