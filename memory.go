package taut

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/taut-mrf/taut/internal/field"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/method"
	"github.com/taut-mrf/taut/mrf"
)

// Memory estimates the bytes that a solve needs at the least, the model's own
// included. The default method uses more, where it pays, up to Options.MemoryLimit.
// For an [mrf.Field], lists and most other methods need far more, since they make its tables.
func Memory(model *mrf.Model) int64 { return memoryOf(model, planOf(model)) }

// planOf returns nil unless the model is an mrf.Field.
func planOf(model *mrf.Model) *field.Plan {
	if m := field.Implicit(model); m != nil {
		return m.Plan()
	}
	return nil
}

func memoryOf(model *mrf.Model, plan *field.Plan) int64 {
	if plan != nil {
		return fixedBytes + plan.Bytes(true)
	}
	return tableMemory(model)
}

const fixedBytes = 16 << 20

func tableMemory(model *mrf.Model) int64 {
	const (
		entry       = 8
		perVariable = 500 // records in the model, the problem and the dual state
		perFactor   = 250
		perLink     = 130
	)
	entries, largest := int64(0), int64(0)
	for id := range model.Tables() {
		table := model.Table(mrf.TableID(id))
		padded := int64(table.Size())
		if shape := table.Shape(); len(shape) > 0 {
			last := int(shape[len(shape)-1])
			padded = int64(table.Size() / last * kernel.Pad(last))
		}
		// The model's table, the problem's, and its row maps if it has many axes.
		entries, largest = entries+int64(table.Size())+padded, max(largest, padded)
		if len(table.Shape()) > 2 && table.Size() > 1<<16 {
			entries += int64(len(table.Shape())) * padded / 8
		}
	}
	bytes := fixedBytes + perVariable*int64(model.Variables()) + perFactor*int64(model.Factors())
	for f := range model.Factors() {
		for _, v := range model.Scope(f) {
			// A message, and its last value for the momentum.
			bytes, entries = bytes+perLink, entries+2*int64(kernel.Pad(model.Labels(int(v))))
		}
	}
	return bytes + entry*(entries+entries/16+2*largest) // blocks of tables have unused ends
}

// spareMemory returns what the limit leaves over for growth.
func (o *Options) spareMemory(model *mrf.Model, plan *field.Plan) (int64, error) {
	limit := o.MemoryLimit
	if limit == 0 {
		return method.Unlimited, nil
	}
	if o.Lists() {
		plan = nil
	}
	needed := memoryOf(model, plan)
	if needed > limit {
		return 0, fmt.Errorf("solving this model needs about %s, but the memory limit is %s",
			humanize.IBytes(uint64(needed)), humanize.IBytes(uint64(limit)))
	}
	return limit - needed, nil
}
