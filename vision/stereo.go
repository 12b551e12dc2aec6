package vision

import (
	"cmp"
	"image"
	"math"

	"github.com/taut-mrf/taut/mrf"
)

// StereoEnergy returns settings that suit most rectified pairs, in colour or grey.
func StereoEnergy(colour bool) Energy {
	e := Energy{DataPower: 1, DataCap: 24, Smooth: mrf.Linear(4), Lambda: 4, EdgeThreshold: 8, EdgeFactor: 3}
	if !colour {
		e.DataCap, e.Lambda = 10, 2
	}
	return e
}

// span is a pixel's channels, each with the least and greatest value within half a pixel of it.
type span[T uint8 | uint16] struct{ value, low, high [3]T }

func spansOf[T uint8 | uint16](r *raster) []span[T] {
	spans := make([]span[T], r.width*r.height)
	for pixel := range spans {
		x := pixel % r.width
		for c := range r.channels {
			at := func(other int) int { return int(r.samples[(pixel-x+other)*r.channels+c]) }
			own, before, after := at(x), (at(x)+at(max(0, x-1)))/2, (at(x)+at(min(r.width-1, x+1)))/2
			s := &spans[pixel]
			s.value[c], s.low[c], s.high[c] = T(own), T(min(own, before, after)), T(max(own, before, after))
		}
	}
	return spans
}

// matchCosts uses the difference of Birchfield and Tomasi (1998) in each channel.
func matchCosts[T uint8 | uint16](l, r *raster, e Energy) func(costs []float64, pixel, first int) {
	lefts, rights, width, steps := spansOf[T](l), spansOf[T](r), l.width, math.Pow(l.steps, float64(e.DataPower))
	return func(costs []float64, pixel, first int) {
		own, inside := &lefts[pixel], max(0, min(len(costs), pixel%width+1-first))
		for i := range costs[:inside] {
			other := &rights[pixel-first-i]
			difference := func(c int) int {
				ours, theirs := int(own.value[c]), int(other.value[c])
				return max(0, min(max(ours-int(other.high[c]), int(other.low[c])-ours), max(theirs-int(own.high[c]), int(own.low[c])-theirs)))
			}
			a, b, c := difference(0), difference(1), difference(2)
			if e.DataPower == 2 {
				a, b, c = a*a, b*b, c*c
			}
			if costs[i] = float64(a + b + c); steps != 1 {
				costs[i] /= steps
			}
			costs[i] = min(costs[i], e.DataCap)
		}
		for i := inside; i < len(costs); i++ {
			costs[i] = e.DataCap
		}
	}
}

// Stereo returns the model in which the label d matches (x, y) on the left with (x − d, y) on the
// right. A match outside the image costs the cap. If either image is all grey, both count as one channel.
func Stereo(left, right image.Image, labels int, e Energy) (*mrf.Model, error) {
	if err := cmp.Or(e.Check(), checkSizes("the left image", left, "the right", right)); err != nil {
		return nil, err
	}
	channels := 3
	if !HasColour(left) || !HasColour(right) {
		channels = 1
	}
	pair := rastersOf(channels, left, right)
	l, r := pair[0], pair[1]
	f := e.field(l, labels)
	if l.steps == 1 {
		f.Unary = matchCosts[uint8](l, r, e)
	} else {
		f.Unary = matchCosts[uint16](l, r, e)
	}
	return f.Model()
}

// BadPixels returns a function that gives the part of the known pixels whose label is more than 1
// from the truth. That image has the disparities times a scale, in its own 8 or 16 bits, and 0
// where they are unknown. It has the size of the pair.
func BadPixels(truth image.Image, scale float64) func(labels []int) float64 {
	samples := rasterOf(truth, 1).samples
	if !IsDeep(truth) {
		scale *= 257
	}
	return func(labels []int) float64 {
		known, bad := 0, 0
		for pixel, sample := range samples {
			if sample > 0 {
				if known++; math.Abs(float64(labels[pixel])-float64(sample)/scale) > 1 {
					bad++
				}
			}
		}
		return float64(bad) / float64(max(1, known))
	}
}
