package main

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/mrf"
)

const (
	rows, columns, levels = 24, 62, 16
	ink, paper, noise     = 3, 12, 3.0 // grey levels, and the standard deviation

	// The energy of an image x, given the noisy y, is
	//
	//	Σ over pixels of min((x−y)², dataCap) + smoothness·Σ over neighbours of min((x−x′)², smoothCap).
	dataCap, smoothness, smoothCap = 49, 4.5, 3

	denoiseStep = 0.25
)

// noisyText returns grey levels, row by row.
func noisyText() []int {
	const zoom = 2
	text := image.NewAlpha(image.Rect(0, 0, columns/zoom, rows/zoom))
	(&font.Drawer{Dst: text, Src: image.Opaque, Face: basicfont.Face7x13, Dot: fixed.P(2, 11)}).DrawString("TAUT")
	random, pixels := rand.New(rand.NewPCG(1, 0)), make([]int, rows*columns)
	for i := range pixels {
		level := float64(paper)
		if text.AlphaAt(i%columns/zoom, i/columns/zoom).A > 0 {
			level = ink
		}
		pixels[i] = max(0, min(levels-1, int(math.Round(level+noise*random.NormFloat64()))))
	}
	return pixels
}

func denoising(pixels []int) (*mrf.Model, error) {
	b, costs := mrf.NewBuilder(), make([]float64, levels*levels)
	for _, seen := range pixels {
		for x := range levels {
			costs[x] = float64(min((x-seen)*(x-seen), dataCap))
		}
		b.Add(costs[:levels], b.AddVariable(levels))
	}
	for i := range costs {
		difference := i/levels - i%levels
		costs[i] = smoothness * float64(min(difference*difference, smoothCap))
	}
	smooth := b.AddTable(costs, levels, levels)
	edges, _ := mrf.Grid([]int{rows, columns}, false)
	for _, ends := range edges {
		b.AddFactor(smooth, int(ends[0]), int(ends[1]))
	}
	return b.Build()
}

func picture(title string, pixels []int) chart.Panel {
	return chart.Picture(title, rows, columns, func(i int) float64 { return float64(pixels[i]) / (levels - 1) })
}

func (e experiment) figure7() error {
	pixels := noisyText()
	model, err := denoising(pixels)
	if err != nil {
		return err
	}
	methods := []string{"bpsp-sep", "bpsp-map", "trws", "auto"}
	var options []taut.Options
	for _, method := range methods {
		options = append(options, asInPaper(method, denoiseStep))
	}
	batches, err := study.SolveAll([]*mrf.Model{model}, options...)
	if err != nil {
		return err
	}
	study.Header("Denoising", "Bound", "Energy")
	for _, b := range batches {
		study.Row(b[0].Method, fmt.Sprintf("%.1f", b[0].Result.Bound), fmt.Sprintf("%.1f", b[0].Result.Energy))
	}
	return e.save("figure7.png", 2, picture("input", pixels), picture(methods[0], batches[0][0].Result.Labels),
		picture(methods[1], batches[1][0].Result.Labels), meanPanel("denoising", study.Iterations, 350, iterations, methods, batches[:2]))
}
