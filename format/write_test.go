package format

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// drawFile returns any model, or one of the narrower kinds that lists of terms and
// WCSP can hold.
func drawFile(t *testing.T, seed uint64) *File {
	random := rand.New(rand.NewPCG(seed, 7))
	n := 2 + random.IntN(5)
	var terms []string
	for i := 1; i <= n; i++ {
		for j := i + int(seed/4%2); j <= n; j++ {
			if random.IntN(3) > 0 {
				terms = append(terms, fmt.Sprintf("%d %d %.*f", i, j, seed%3, 20*random.Float64()-10))
			}
		}
	}
	sign := func() int { return 1 - 2*random.IntN(2) }
	switch {
	case seed%4 == 0:
		return read(t, "m.qpbo", fmt.Sprintf("%d %d\n%s", sign()*n, sign()*len(terms), strings.Join(terms, "\n")))
	case seed%8 == 5:
		return read(t, "m.mc", fmt.Sprintf("%d %d\n%s", n, len(terms), strings.Join(terms, "\n")))
	case seed%8 == 1:
		text := fmt.Sprintf("w 4 3 4 %d 2 3 2 2", 10+random.IntN(30))
		for arity := range 4 {
			text += fmt.Sprintf(" %d %s %d 1 %s %d", arity+1, "3 1 0 2"[:2*arity+1], random.IntN(9), "1 0 1 1"[:2*arity+1], random.IntN(20))
		}
		return read(t, "m.wcsp", text)
	}
	return &File{Model: testmodel.Draw(seed).Model, Maximise: sign() < 0}
}

func size(model *mrf.Model, labels []int) (sum float64) {
	for f := range model.Factors() {
		sum += math.Abs(model.TableOf(f).Cost(model.Entry(f, labels)))
	}
	return sum
}

func TestRoundTripsKeepEveryEnergy(t *testing.T) {
	written := map[Format]int{}
	for seed := range uint64(500) {
		file := drawFile(t, seed)
		for format := range samples {
			var text strings.Builder
			notes, err := Write(&text, file, format)
			if err != nil {
				if text.Len() > 0 || !strings.Contains(err.Error(), "cannot hold") {
					t.Fatalf("seed %d, %s: %v, after %d bytes", seed, format, err, text.Len())
				}
				continue
			}
			written[format]++
			again, err := readAs(format, text.String())
			if err != nil || again.Warnings != nil {
				t.Fatalf("seed %d, %s: %v, %v\n%s", seed, format, again, err, &text)
			}
			noted := strings.Join(notes, "\n")
			if (again.Maximise != file.Maximise) != strings.Contains(noted, "other direction") {
				t.Fatalf("seed %d, %s: the direction is not as the notes %q say", seed, format, noted)
			}
			rounding := 0.0
			if _, amount, found := strings.Cut(noted, "by at most "); found {
				rounding, _ = strconv.ParseFloat(strings.Fields(amount)[0], 64)
			}
			if format == UAI {
				rounding = 1e-14
			}
			for labels := range testmodel.Labellings(testmodel.Counts(file.Model)) {
				want, got := file.Model.Energy(labels), again.Model.Energy(labels)
				if got != want && !(math.Abs(got-want) <= 1.1*rounding+1e-15*size(file.Model, labels)) || math.IsInf(got, 1) != math.IsInf(want, 1) {
					t.Fatalf("seed %d, %s: %v had the energy %v, and now %v", seed, format, labels, want, got)
				}
			}
		}
	}
	for format := range samples {
		if written[format] < 40 {
			t.Errorf("only %d models could be written as %s", written[format], format)
		}
	}
}

func TestWritersSayWhatTheyCannotHold(t *testing.T) {
	for _, c := range []struct {
		from   Format
		text   string
		to     Format
		reason string
	}{
		{CFN, samples[CFN], WCSP, "not whole numbers"},
		{MaxCut, "2 1 1 2 1", WCSP, "negative costs"},
		{WCSP, "w 2 2 2 3 2 2 1 0 2 1 0 0 1 1 2 1 0 0", LG, "a limit on the total"},
		{LG, "MARKOV 1 1 1 1 0 1 -800", UAI, "out of range as a probability"},
		{LG, "MARKOV 1 2 1 1 0 2 -1e30 0.5", CFN, "do not fit in 64 bits"},
		{UAI, small, QUBO, "variable 2, which has 3 labels"},
		{LG, "MARKOV 1 2 1 1 0 2 0 -inf", COO, "forbidden entries of factor 0"},
		{LG, "MARKOV 3 2 2 2 1 3 0 1 2 8 0 0 0 0 0 0 0 1", QPBO, "joins 3 variables"},
		{LG, "MARKOV 1 2 1 1 0 2 1 2", BiqMac, "a constant"},
		{BiqMac, samples[BiqMac], MaxCut, "changes when all labels flip"},
	} {
		file, err := readAs(c.from, c.text)
		if err == nil {
			_, err = Write(new(strings.Builder), file, c.to)
		}
		requireError(t, err, c.reason)
	}
}

func TestCFNKeepsNames(t *testing.T) {
	var text strings.Builder
	if notes, err := Write(&text, read(t, "m.cfn", samples[CFN]), CFN); err != nil || notes != nil {
		t.Fatal(notes, err)
	}
	if model := read(t, "m.cfn", text.String()).Model; model.Name(1) != "n" || !slices.Equal(model.LabelNames(2), []string{"off", "on"}) {
		t.Errorf("wrote %s", &text)
	}
}

// TestPeersSolveWhatWeWrite needs toulbar2 and highs on PATH.
func TestPeersSolveWhatWeWrite(t *testing.T) {
	for _, c := range []struct {
		program string
		format  Format
		optimum string
	}{
		{"toulbar2", WCSP, `Optimum: (\S+)`}, {"toulbar2", CFN, `Optimum: (\S+)`}, {"toulbar2", QPBO, ""},
		{"toulbar2", UAI, ""}, {"toulbar2", LG, ""}, {"highs", LP, `(?:Primal bound|Objective value) +:? *(-?\d\S*)`},
	} {
		t.Run(c.program+" "+string(c.format), func(t *testing.T) {
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			solved := 0
			for seed := range uint64(400) {
				if solveWithPeer(t, drawFile(t, seed), c.program, c.format, c.optimum) {
					solved++
				}
			}
			if solved < 20 {
				t.Errorf("only %d models were tried", solved)
			}
		})
	}
}

// solveWithPeer compares the optimum that the peer prints or, with no pattern for
// that, its labelling. It passes over models whose scale the peers cannot resolve.
func solveWithPeer(t *testing.T, file *File, program string, format Format, pattern string) (tried bool) {
	t.Helper()
	best := testmodel.Optimum(file.Model)
	if len(best) == 0 || !moderate(file.Model) {
		return false
	}
	var text strings.Builder
	if _, err := Write(&text, file, format); err != nil {
		return false
	}
	// toulbar2 misreads -inf, finds no solution to some QUBOs with fractions, and
	// in version 1.1 gets some UAI models with repeated scopes wrong.
	if strings.Contains(text.String(), "-inf") || format == QPBO && strings.Contains(text.String(), ".") ||
		(format == UAI || format == LG) && file.Format == "" {
		return false
	}
	c, _ := format.codec()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "m"+c.suffix), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	peer := exec.CommandContext(t.Context(), program, "m"+c.suffix)
	if peer.Dir = dir; pattern == "" {
		peer.Args = append(peer.Args, "-w=solution")
	}
	output, _ := peer.CombinedOutput()
	want, got := file.Model.Energy(best), math.NaN()
	if pattern == "" {
		if labels, err := ReadLabelsFile(filepath.Join(dir, "solution"), file); err == nil {
			got = file.Model.Energy(labels)
		}
	} else if match := regexp.MustCompile(pattern).FindSubmatch(output); match != nil {
		if got, _ = strconv.ParseFloat(string(match[1]), 64); format != WCSP {
			got = file.Objective(got)
		}
	}
	if !(math.Abs(got-want) <= 1e-5+1e-4*math.Abs(want)) {
		t.Errorf("got %v, want %v, for\n%.600s\n%.900s", got, want, &text, output)
	}
	return true
}

func moderate(model *mrf.Model) bool {
	largest := 0.0
	for f := range model.Factors() {
		for i := range model.TableOf(f).Size() {
			if cost := math.Abs(model.TableOf(f).Cost(i)); !math.IsInf(cost, 1) {
				largest = max(largest, cost)
			}
		}
	}
	return largest > 1e-2 && largest < 100
}

func TestFloatsWrittenOutInFullConvert(t *testing.T) {
	file := read(t, "m.coo", "# vartype=BINARY\n0 0 0.30000000000000004\n0 1 -2\n")
	for _, format := range []Format{UAI, LG, CFN, QPBO, BiqMac, QUBO, COO} {
		var text strings.Builder
		if _, err := Write(&text, file, format); err != nil {
			t.Fatal(err)
		}
		if again, err := readAs(format, text.String()); err != nil || math.Abs(again.Model.Energy([]int{1, 1})+1.7) > 1e-12 {
			t.Errorf("%s: %v, for\n%s", format, err, &text)
		}
	}
}

func TestDroppingTheLimitKeepsOnlyCostsThatReachIt(t *testing.T) {
	model, err := read(t, "m.cfn", "{{a <10} [3] {{[] [8]} {[0] [0 5 10]}}}").Model.WithoutLimit()
	if err != nil || model.Energy([]int{1}) != 13 || !math.IsInf(model.Energy([]int{2}), 1) {
		t.Errorf("got %v, %v, %v", model.Energy([]int{1}), model.Energy([]int{2}), err)
	}
}
