package study

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
)

func TestScores(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][2][]float64{
		{{-10, -8, -2}, {0, 0.25, 1}}, {{5}, {1}}, {{1, 1 + 1e-15}, {1, 1}}, {{3, inf, 4}, {0, 1, 0}}, {{inf, inf}, {1, 1}},
	} {
		if got := Scores(c[0]); !slices.Equal(got, c[1]) {
			t.Errorf("%v scores %v, want %v", c[0], got, c[1])
		}
	}
}

func TestAnyCourseCanBeDrawn(t *testing.T) {
	inf := math.Inf(1)
	const title = "<a href=\"x\">$x^2$ & \x01\xff"
	for _, values := range [][2]float64{{1, 2}, {7, 7}, {0, 0}, {-inf, inf}, {inf, inf}, {1e15, 1e15 + 1}, {1e-300, 2e-300}, {-1e300, 1e300}, {0, 5e-324}} {
		run := Run{Method: "auto"}
		for i := range 2 {
			run.Course.Add(taut.Snapshot{Bound: values[i], Energy: values[1], Elapsed: time.Duration(i)})
		}
		panels := []chart.Panel{Panel(title, []Run{run}, Time), Panel("", []Run{run}, Iterations)}
		var vector, raster bytes.Buffer
		if chart.Write(&vector, "a.svg", panels, 1) != nil || chart.Write(&raster, "a.PNG", panels, 2) != nil {
			t.Fatalf("%v cannot be drawn", values)
		}
		var parsed struct {
			Texts []string `xml:"g>text"`
		}
		if err := xml.Unmarshal(vector.Bytes(), &parsed); err != nil || !slices.ContainsFunc(parsed.Texts, func(s string) bool { return strings.HasPrefix(s, title[:18]) }) {
			t.Errorf("%v: the SVG has the texts %q: %v", values, parsed.Texts, err)
		}
		if _, err := png.Decode(&raster); err != nil {
			t.Errorf("%v: %v", values, err)
		}
	}
}
