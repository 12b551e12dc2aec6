package taut_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/corpus"
)

// mustProve lists the parts of the corpus that auto proves.
var mustProve = []string{
	"alignment/", "dbn/DBN", "dong/", "formats/", "grids/", "linkage/", "maxcut/G11", "maxcut/G32", "maxcut/G57", "maxcut/G81",
	"potts/n60-k2", "promedas/", "protein/", "relational/", "segmentation/", "spinglass/", "wcsp/404", "wcsp/CELAR", "wcsp/cap",
}

// The corpus lists toulbar2's figure, which counts the least entry of three tables
// twice. HiGHS, and toulbar2 on the same model as LG, find this one.
var corrected = map[string]float64{"formats/alarm.cfn": 3.086727}

func TestCorpus(t *testing.T) {
	dir := os.Getenv(corpus.Variable)
	if dir == "" {
		t.Skip(corpus.Variable + " is not set")
	}
	for _, list := range []func(string) ([]corpus.Entry, error){corpus.Benchmarks, corpus.FormatSamples} {
		entries, err := list(dir)
		if err != nil || len(entries) == 0 {
			t.Fatalf("%d models: %v", len(entries), err)
		}
		for _, entry := range entries {
			t.Run(entry.Name, func(t *testing.T) {
				t.Parallel()
				checkEntry(t, entry)
			})
		}
	}
}

func checkEntry(t *testing.T, entry corpus.Entry) {
	if best, ok := corrected[filepath.ToSlash(entry.Name)]; ok {
		entry.Best = best
	}
	model, err := entry.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range taut.Methods() {
		if needsPairs(method) && arity(model) > 2 {
			continue
		}
		options, needsProof := taut.Options{Method: method, TimeLimit: time.Second / 4}, false
		for _, prefix := range mustProve {
			if method == "auto" && strings.HasPrefix(filepath.ToSlash(entry.Name), prefix) {
				options.TimeLimit, needsProof = 0, true
			}
		}
		r := solve(t.Context(), t, model, options)
		switch {
		case r.Bound > entry.Best+corpus.Tolerance:
			t.Errorf("%s: bound %v is above the known energy %v", method, r.Bound, entry.Best)
		case entry.Optimal && r.Energy < entry.Best-corpus.Tolerance:
			t.Errorf("%s: energy %v is below the optimum %v", method, r.Energy, entry.Best)
		case r.Status == taut.Optimal && math.Abs(r.Gap()) > corpus.Tolerance, needsProof && r.Status != taut.Optimal:
			t.Errorf("%s: %s with gap %v", method, r.Status, r.Gap())
		}
	}
}
