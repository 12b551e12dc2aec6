package corpus

import (
	"image"
	"math"
	"path/filepath"

	"github.com/taut-mrf/taut/mrf"
	"github.com/taut-mrf/taut/vision"
)

// Picture is a model of the Middlebury MRF benchmark (Szeliski et al. 2008).
type Picture struct {
	Name   string
	Stereo bool
	Images [2]string // left and right, or the input and its mask
	Labels int
	vision.Energy
	// The energies of all zeros and of the ramp ⌊(x + 2y)/4⌋ mod Labels; and the best energy and
	// bound of the benchmark's own solvers.
	Zero, Ramp, Best, Bound float64
}

// Middlebury returns the five models, with their images in the corpus.
func Middlebury(dir string) []Picture {
	inf := math.Inf(1)
	energy := func(power int, limit float64, smooth mrf.Term, lambda, threshold, factor float64) vision.Energy {
		return vision.Energy{DataPower: power, DataCap: limit, Smooth: smooth, Lambda: lambda, EdgeThreshold: threshold, EdgeFactor: factor}
	}
	pair, masked := [2]string{"imL", "imR"}, [2]string{"input", "mask"}
	pictures := []Picture{
		{"tsukuba", true, pair, 16, energy(1, 765, mrf.Linear(2), 20, 8, 2), 5046306, 7970660, 369252, 369217.6},
		{"venus", true, pair, 20, energy(2, 256, mrf.Quadratic(7), 50, 0, 1), 19156133, 24228027, 3048725, 3047889.8},
		{"teddy", true, pair, 60, energy(1, 48, mrf.Linear(1), 10, 10, 3), 5880164, 8146068, 1344017, 1336859},
		{"penguin", false, masked, 256, energy(2, inf, mrf.Quadratic(200), 25, 0, 1), 247671304, 96200636, 15349379, 15343648.1},
		{"house", false, masked, 256, energy(2, inf, mrf.Quadratic(inf), 5, 0, 1), 1117801928, 453174830, 37581122, 37580084.9},
	}
	for i, p := range pictures {
		for j, role := range p.Images {
			pictures[i].Images[j] = filepath.Join(dir, "images", p.Name+"-"+role+".png")
		}
	}
	return pictures
}

// Build returns the model over its two images.
func (p *Picture) Build(first, second image.Image) (*mrf.Model, error) {
	if p.Stereo {
		return vision.Stereo(first, second, p.Labels, p.Energy)
	}
	return vision.Denoise(first, second, p.Labels, p.Energy)
}
