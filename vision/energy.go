package vision

import (
	"fmt"
	"image"
	"math"

	"github.com/taut-mrf/taut/mrf"
)

// Energy sets a model's costs:
//
//	Σ over pixels of min(Σ over channels of difference^DataPower, DataCap) + Lambda · Σ over edges of weight · Smooth.
//
// An edge weighs EdgeFactor if the mean square difference of its pixels' channels is under
// EdgeThreshold², and otherwise 1.
type Energy struct {
	DataPower                 int // 1 or 2
	DataCap                   float64
	Smooth                    mrf.Term
	Lambda                    float64
	EdgeThreshold, EdgeFactor float64
}

// Check returns an error if a setting is out of range.
func (e *Energy) Check() error {
	const most = 1e15
	if e.DataPower != 1 && e.DataPower != 2 {
		return fmt.Errorf("the data term has the power %d, but needs 1 or 2", e.DataPower)
	}
	for _, setting := range []struct {
		name        string
		value, most float64
	}{
		{"data cap", e.DataCap, math.Inf(1)}, {"smoothness cap", e.Smooth.Cap, math.Inf(1)}, {"lambda", e.Lambda, most},
		{"edge threshold", e.EdgeThreshold, math.Inf(1)}, {"edge factor", e.EdgeFactor, most},
	} {
		if !(setting.value >= 0 && setting.value <= setting.most) {
			return fmt.Errorf("the %s is %v, but must be from 0 to %v", setting.name, setting.value, setting.most)
		}
	}
	return nil
}

// field returns the grid over an image, without its unary costs.
func (e *Energy) field(r *raster, labels int) mrf.Field {
	f, lambda := mrf.Field{Variables: r.width * r.height, Labels: labels, Term: e.Smooth}, e.Lambda
	f.Edges, _ = mrf.Grid([]int{r.height, r.width}, false)
	if f.Weight = func(int) float64 { return lambda }; e.EdgeFactor == 1 {
		return f
	}
	isFlat, weights := make([]uint8, len(f.Edges)), [2]float64{lambda, lambda * e.EdgeFactor}
	threshold := e.EdgeThreshold * r.steps
	for i, ends := range f.Edges {
		squares := 0.0
		for c := range r.channels {
			difference := float64(r.samples[int(ends[0])*r.channels+c]) - float64(r.samples[int(ends[1])*r.channels+c])
			squares += difference * difference
		}
		if squares < float64(r.channels)*threshold*threshold {
			isFlat[i] = 1
		}
	}
	f.Weight = func(edge int) float64 { return weights[isFlat[edge]] }
	return f
}

func checkSizes(name string, img image.Image, otherName string, other image.Image) error {
	if a, b := img.Bounds().Size(), other.Bounds().Size(); a != b {
		return fmt.Errorf("%s is %d×%d, but %s is %d×%d", name, a.X, a.Y, otherName, b.X, b.Y)
	}
	return nil
}
