package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/mrf"
)

// read compares the time from starting the process to having read a model: the
// corpus's largest, and a random one in each format, then one ten times its size.
func (b *bench) read() error {
	const large = 10e6
	study.Header("File", "MB", "toulbar2", "taut", "Speed-up", "MB", "taut")
	for _, entry := range b.entries {
		if megabytes(entry.Path) >= large/1e6 {
			cells, err := b.compareReading(entry.Path)
			if err != nil {
				return err
			}
			study.Row(slices.Concat([]string{entry.Name}, cells, []string{"", ""})...)
		}
	}
	for _, c := range []struct {
		suffix    string
		labels    int
		variables int
	}{
		{".uai", 12, 1000}, {".LG", 12, 4200}, {".wcsp", 12, 2200}, {".cfn", 12, 3800},
		{".qpbo", 2, 130_000}, {".mc", 2, 160_000}, {".sparse", 2, 130_000}, {".qubo", 2, 130_000}, {".coo", 2, 130_000},
	} {
		path := filepath.Join(b.dir, "random"+c.suffix)
		if err := writeRandom(path, c.variables, c.labels); err != nil {
			return err
		}
		cells, err := b.compareReading(path)
		if err = errors.Join(err, writeRandom(path, 10*c.variables, c.labels)); err != nil {
			return err
		}
		larger, err := b.readingTime(nil, b.taut, "info", path)
		if err != nil {
			return err
		}
		study.Row(slices.Concat([]string{"random" + c.suffix}, cells, []string{fmt.Sprintf("%.0f", megabytes(path)), seconds(larger)})...)
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func megabytes(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6
}

// compareReading times taut info, and toulbar2 until it says what it has read.
func (b *bench) compareReading(path string) (cells []string, err error) {
	ours, err := b.readingTime(nil, b.taut, "info", path)
	cells = []string{fmt.Sprintf("%.0f", megabytes(path)), "", seconds(ours), ""}
	kind, _ := format.Of(path)
	if err != nil || b.peer("toulbar2") == nil || slices.Contains([]format.Format{format.MaxCut, format.BiqMac, format.QUBO, format.COO}, kind) {
		return cells, err
	}
	theirs, err := b.readingTime(func(line string) bool { return strings.HasPrefix(line, "Read ") }, "toulbar2", path)
	cells[1], cells[3] = seconds(theirs), new(ratios).add(theirs, ours)
	return cells, err
}

func (b *bench) readingTime(stopAt func(string) bool, program string, args ...string) (float64, error) {
	o, err := typical(b.repeats, b.limit, func() (outcome, error) {
		lines, o, err := b.execute(10*b.limit, stopAt, program, args...)
		if err != nil || len(lines) == 0 || stopAt != nil && !stopAt(lines[len(lines)-1]) {
			return o, errors.Join(fmt.Errorf("%s did not read %s", program, args[len(args)-1]), err)
		}
		return o, nil
	})
	return o.seconds, err
}

// writeRandom writes a model with whole costs, in which each variable is joined to
// five later ones. With two labels it is a max-cut problem, which all formats hold.
func writeRandom(path string, variables, labels int) error {
	random, builder := rand.New(rand.NewPCG(1, 1)), mrf.NewExactBuilder(0)
	for range variables {
		builder.AddVariable(labels)
	}
	costs := make([]int64, labels*labels)
	for v := range variables {
		for u, joined := v+1+random.IntN(20), 0; u < variables && joined < 5; u, joined = u+1+random.IntN(20), joined+1 {
			for i := range costs {
				costs[i] = random.Int64N(700)
			}
			if labels == 2 {
				weight := 2 * (random.Int64N(20_000) - 10_000)
				copy(costs, []int64{0, weight, weight, 0})
			}
			builder.AddExact(costs, v, u)
		}
	}
	model, err := builder.Build()
	if err != nil {
		return err
	}
	kind, _ := format.Of(path)
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = format.Write(file, &format.File{Model: model}, kind)
	return errors.Join(err, file.Close())
}
