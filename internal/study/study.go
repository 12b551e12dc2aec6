// Package study records the course of solves, and scores and plots them side by side.
package study

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/mrf"
)

// Course lists the improvements of a solve, without their labellings.
type Course []taut.Snapshot

// Add appends a moment.
func (c *Course) Add(s taut.Snapshot) {
	s.Labels = nil
	*c = append(*c, s)
}

// Run is one method's solve of one model.
type Run struct {
	Method string
	Result taut.Result
	Course Course // ends with the result
}

// Solve is [taut.Solve], and keeps the course.
func Solve(ctx context.Context, model *mrf.Model, options taut.Options) (run Run, err error) {
	run.Method, options.Progress = options.Method, run.Course.Add
	run.Result, err = taut.Solve(ctx, model, options)
	run.Course.Add(run.Result.Snapshot)
	return run, err
}

// Bound returns the run's bound. A proof counts as the optimum itself.
func (r Run) Bound() float64 {
	if r.Result.Status == taut.Optimal {
		return r.Result.Energy
	}
	return r.Result.Bound
}

// Scores applies equation 10 of Dong et al. (2013): the highest bound scores 1, the
// lowest 0, and the others in proportion. If they differ only by rounding, all score 1.
func Scores(bounds []float64) []float64 {
	scores := slices.Repeat([]float64{1}, len(bounds))
	for i, bound := range bounds {
		switch low, high := slices.Min(bounds), slices.Max(bounds); {
		case bound == high:
		case math.IsInf(high-low, 1):
			scores[i] = 0
		case high-low > 0x1p-44*math.Abs(high):
			scores[i] = (bound - low) / (high - low)
		}
	}
	return scores
}

// Axis is what a course is plotted against.
type Axis string

// The axes.
const (
	Time       Axis = "time"
	Iterations Axis = "iterations"
)

// Of returns where a moment lies on the axis.
func (a Axis) Of(s taut.Snapshot) float64 {
	if a == Iterations {
		return float64(s.Iterations)
	}
	return s.Elapsed.Seconds()
}

// Label returns the axis's caption.
func (a Axis) Label() string {
	if a == Time {
		return "seconds"
	}
	return string(a)
}

// A line has at most about this many points.
const resolution = 2000

// opening is the part of the axis whose values may lie off the chart. They are often
// so far out that the rest would look flat.
const opening = 0.05

// Panel plots each run's bound as a solid line, and its energy as a dashed one.
func Panel(title string, runs []Run, axis Axis) chart.Panel {
	panel := chart.Panel{Title: title, X: axis.Label(), Y: "energy", Low: math.Inf(1), High: math.Inf(-1)}
	end := 0.0
	for _, run := range runs {
		end = max(end, axis.Of(run.Course[len(run.Course)-1]))
	}
	for i, run := range runs {
		if math.IsInf(run.Course[len(run.Course)-1].Bound, 1) {
			panel.Title = title + ": infeasible"
		}
		add := func(name string, dashed bool, value func(taut.Snapshot) float64) {
			var points plotter.XYs
			for _, s := range run.Course {
				point, n := plotter.XY{X: axis.Of(s), Y: value(s)}, len(points)
				if !(math.Abs(point.Y) < math.MaxFloat64/4) {
					continue
				}
				if n > 1 && (point.X-points[n-2].X < end/resolution || points[n-1].Y == points[n-2].Y) {
					points = points[:n-1]
				}
				points = append(points, point)
			}
			for j, point := range points {
				if j == len(points)-1 || points[j+1].X > opening*end {
					panel.Low, panel.High = min(panel.Low, point.Y), max(panel.High, point.Y)
				}
			}
			panel.Series = append(panel.Series, chart.Series{Name: run.Method + " " + name, Points: points, Colour: i, Dashed: dashed})
		}
		add("energy", true, func(s taut.Snapshot) float64 { return s.Energy })
		add("bound", false, func(s taut.Snapshot) float64 { return s.Bound })
	}
	return panel
}
