package vision

import (
	"image"
	"math"
	"slices"

	"github.com/taut-mrf/taut/mrf"
)

// DenoiseEnergy returns total variation, weighted to suit noise of that standard deviation. Its cap,
// a quarter of the range, lets a strong edge run on through a hole.
func DenoiseEnergy(noise float64, labels int) Energy {
	lambda := math.Ceil(1.5 * noise * greyStep(labels))
	return Energy{DataPower: 2, DataCap: math.Inf(1), Smooth: mrf.Linear(math.Ceil(float64(labels) / 4)), Lambda: lambda, EdgeFactor: 1}
}

// Noise estimates the standard deviation of an image's noise, and is at least half a grey level. It
// is the median of the diagonal differences in squares of four known pixels (Donoho and Johnstone
// 1994). The mask is as for [Denoise].
func Noise(img, mask image.Image) float64 {
	r, differences := rastersOf(1, img)[0], []float64{0}
	for y := 1; y < r.height; y += 2 {
		for x := 1; x < r.width; x += 2 {
			at := func(dx, dy int) float64 {
				if isUnknown(mask, x-dx, y-dy) {
					return math.NaN()
				}
				return float64(r.samples[(y-dy)*r.width+x-dx]) / r.steps
			}
			if difference := math.Abs(at(0, 0)-at(0, 1)-at(1, 0)+at(1, 1)) / 2; !math.IsNaN(difference) {
				differences = append(differences, difference)
			}
		}
	}
	slices.Sort(differences)
	return max(0.5, differences[len(differences)/2]/0.6745)
}

func isUnknown(mask image.Image, x, y int) bool {
	return mask != nil && colourAt(mask, mask.Bounds().Min.X+x, mask.Bounds().Min.Y+y) == [3]uint16{}
}

// greyStep returns the grey levels from one label to the next, in a model for denoising.
func greyStep(labels int) float64 { return 255 / float64(max(1, labels-1)) }

// Denoise returns the model whose labels are evenly spaced grey levels, from black to white. A
// colour image counts as its luma. Where the mask is black a pixel is unknown, and has no data
// term. The mask may be nil.
func Denoise(img, mask image.Image, labels int, e Energy) (*mrf.Model, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	r := rastersOf(1, img)[0]
	f, steps, step := e.field(r, labels), r.steps, greyStep(labels)
	// Pixels of one value share a row. The first is for unknown ones.
	rowOf, values := make([]int32, 1<<16), []float64{math.NaN()}
	f.Rows = make([]int32, len(r.samples))
	for pixel, sample := range r.samples {
		if rowOf[sample] == 0 {
			rowOf[sample], values = int32(len(values)), append(values, float64(sample)/steps)
		}
		f.Rows[pixel] = rowOf[sample]
	}
	if mask != nil {
		if err := checkSizes("the image", img, "the mask", mask); err != nil {
			return nil, err
		}
		for pixel := range f.Rows {
			if isUnknown(mask, pixel%r.width, pixel/r.width) {
				f.Rows[pixel] = 0
			}
		}
	}
	f.Unary = func(costs []float64, row, first int) {
		for i := range costs {
			cost := math.Abs(values[row] - float64(step*float64(first+i)))
			if e.DataPower == 2 {
				cost *= cost
			}
			if costs[i] = min(cost, e.DataCap); row == 0 {
				costs[i] = 0
			}
		}
	}
	return f.Model()
}
