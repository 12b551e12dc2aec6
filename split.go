package taut

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/taut-mrf/taut/internal/method"
	"github.com/taut-mrf/taut/mrf"
)

// MaxParts is the most parts that [Split] makes.
const MaxParts = 10_000

// Part is some of a model's labellings: those in which each variable that it lists has one of
// the labels listed for it, which ascend.
type Part map[int][]int

// Division is a model in parts that can be solved apart. The optimum is Root's labelling, or is in one of them.
type Division struct {
	Root Result
	// Shared holds in every part. Each of Parts then replaces some of its lists.
	Shared Part
	Parts  []Part
}

// Part returns one for Options.Part. Pass Root.Labels as Options.Start too.
func (d *Division) Part(i int) Part {
	part := Part{}
	maps.Copy(part, d.Shared)
	maps.Copy(part, d.Parts[i])
	return part
}

// Split solves the model by the default method until the options stop it, and divides the labellings that are
// still in question. There are fewer parts than asked if few labels are left, and one if there is a proof.
func Split(ctx context.Context, model *mrf.Model, options Options, parts int) (Division, error) {
	switch {
	case parts < 1 || parts > MaxParts:
		return Division{}, fmt.Errorf("%d parts: choose 1 to %d", parts, MaxParts)
	case methodNamed(options.Method).Name != Methods()[0] || options.Lists() || options.Part != nil:
		return Division{}, errors.New("a split takes the default method, with no list and no part")
	}
	var rest method.Rest
	root, err := solve(ctx, model, options, &rest)
	if err != nil {
		return Division{}, err
	}
	d := Division{Root: root, Shared: Part{}}
	for v := range model.Variables() {
		switch {
		case root.Status == Optimal:
			d.Shared[v] = root.Labels[v : v+1 : v+1]
		case root.Status == Infeasible:
			d.Shared[v] = []int{0}
		case rest.Labels != nil && rest.Labels[v] != nil && len(rest.Labels[v]) < model.Labels(v):
			d.Shared[v] = rest.Labels[v]
		}
	}
	if root.StoppedBy == Proof {
		rest = method.Rest{}
	}
	for _, part := range rest.Divide(parts) {
		d.Parts = append(d.Parts, part)
	}
	return d, nil
}

// kept lists the labels of every variable, or returns nil for no part.
func (p Part) kept(model *mrf.Model) (kept [][]int32, err error) {
	if p == nil {
		return nil, nil
	}
	kept = make([][]int32, model.Variables())
	for v, labels := range p {
		for i, label := range labels {
			if err := model.CheckObservation(mrf.Observation{Variable: v, Label: label}); err != nil {
				return nil, fmt.Errorf("the part: %w", err)
			}
			if kept[v] = append(kept[v], int32(label)); i > 0 && label <= labels[i-1] {
				return nil, fmt.Errorf("the part: the labels of variable %d do not ascend", v)
			}
		}
		if len(labels) == 0 {
			return nil, fmt.Errorf("the part: variable %d has no label", v)
		}
	}
	return kept, nil
}
