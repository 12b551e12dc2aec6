// Command bench runs taut and the peers on PATH side by side, and prints the
// tables of docs/benchmarks.md. It rescores every labelling and checks every
// bound, and exits 1 if one of taut's is wrong.
//
//	go run ./bench [flags] proofs|frustrated|subproblems|ascent|dong|read|matching|planar|bpsp|lpqp|labellings|vision|pixels|corners|commands ...
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/taut-mrf/taut/internal/corpus"
)

// bench holds the settings, and what the tables share.
type bench struct {
	limit   time.Duration
	repeats int
	seeds   int
	corpus  string
	entries []corpus.Entry
	dir     string // scratch space, where solvers run
	taut    string
	faults  int
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() (err error) {
	b := &bench{}
	dir := flag.String("corpus", os.Getenv(corpus.Variable), "the corpus `folder`")
	match := flag.String("match", "", "use only the models whose names match this `regexp`")
	flag.DurationVar(&b.limit, "limit", 10*time.Second, "time limit of each run")
	flag.IntVar(&b.repeats, "repeats", 5, "short runs are done this often, and the median counts")
	flag.IntVar(&b.seeds, "seeds", 100, "fresh Dong grids per setting")
	flag.Parse()
	tables := map[string]func() error{
		"proofs": b.proofs, "frustrated": b.frustrated, "subproblems": b.subproblems, "ascent": b.ascent, "dong": b.dong, "read": b.read,
		"matching": b.matching, "planar": b.planar, "bpsp": b.bpsp, "lpqp": b.lpqp, "labellings": b.labellings,
		"vision": b.vision, "pixels": b.pixels, "corners": b.corners, "commands": b.commands,
	}
	if flag.NArg() == 0 || *dir == "" || slices.ContainsFunc(flag.Args(), func(name string) bool { return tables[name] == nil }) {
		return fmt.Errorf("set %s, and name tables among %v", corpus.Variable, slices.Sorted(maps.Keys(tables)))
	}
	pattern, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	if b.corpus, err = filepath.Abs(*dir); err != nil {
		return err
	}
	if b.entries, err = corpus.Benchmarks(b.corpus); err != nil {
		return err
	}
	b.entries = slices.DeleteFunc(b.entries, func(e corpus.Entry) bool { return !pattern.MatchString(e.Name) })

	if b.dir, err = os.MkdirTemp("", "taut-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // only scratch files
	b.taut = filepath.Join(b.dir, "taut")
	build := exec.Command("go", "build", "-o", b.taut, "github.com/taut-mrf/taut/cmd/taut")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	for _, name := range flag.Args() {
		if err := tables[name](); err != nil {
			return err
		}
		fmt.Println()
	}
	if b.faults > 0 {
		return fmt.Errorf("%d of taut's results are wrong", b.faults)
	}
	return nil
}

func seconds(s float64) string {
	if math.IsInf(s, 1) {
		return "never"
	}
	return fmt.Sprintf("%.3f", s)
}

// ratios collects how many times faster taut was.
type ratios []float64

func (r *ratios) add(peer, taut float64) string {
	if math.IsInf(peer, 1) || math.IsInf(taut, 1) {
		return ""
	}
	*r = append(*r, peer/taut)
	return ratio(peer / taut)
}

func ratio(x float64) string {
	if x < 0.05 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.1f", x)
}

func (r ratios) String() string {
	if len(r) == 0 {
		return "none"
	}
	return fmt.Sprintf("%.1fx over %d (least %sx)", geometricMean(r), len(r), ratio(slices.Min(r)))
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, x := range values {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(values)))
}
