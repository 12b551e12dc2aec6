package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/mrf"
)

const cornerMemory = 2 << 30

func (b *bench) library(model *mrf.Model, method string, limit time.Duration) (taut.Result, error) {
	debug.FreeOSMemory()
	return taut.Solve(context.Background(), model, taut.Options{Method: method, TimeLimit: limit, MemoryLimit: cornerMemory})
}

func (b *bench) libraryProof(model *mrf.Model) (outcome, error) {
	return typical(b.repeats, b.limit, func() (outcome, error) {
		r, err := b.library(model, "auto", b.limit)
		return outcome{seconds: r.Elapsed.Seconds(), energy: r.Energy, bound: r.Bound, proved: r.StoppedBy == taut.Proof}, err
	})
}

func (b *bench) command(args ...string) (outcome, error) {
	return typical(b.repeats, b.limit, func() (outcome, error) {
		command, started := exec.Command(b.taut, args...), time.Now()
		command.Dir = b.dir
		err := command.Run()
		return outcome{seconds: time.Since(started).Seconds()}, err
	})
}

func (b *bench) writeCorner(c corner, size int) (model *mrf.Model, path string, err error) {
	model, err = c.build(size)
	path = filepath.Join(b.dir, "corner.LG")
	file, createErr := os.Create(path)
	if err = errors.Join(err, createErr); err != nil {
		return nil, "", err
	}
	_, err = format.Write(file, &format.File{Model: model}, format.LG)
	return model, path, errors.Join(err, file.Close())
}

// commands times the other commands on each corner, and on a tenth of it.
func (b *bench) commands() error {
	study.Header("Corner", "`info`", "`verify`", "`convert` to CFN", "`info` on that", "`--solutions 10`")
	for _, c := range corners() {
		var times [5][]any
		for _, size := range []int{10, 1} {
			model, path, err := b.writeCorner(c, size)
			if err == nil {
				err = os.WriteFile(filepath.Join(b.dir, "corner.sol"), bytes.Repeat([]byte("0 "), model.Variables()), 0o600)
			}
			if err != nil {
				return err
			}
			for i, args := range [][]string{
				{"info", path}, {"verify", path, "corner.sol"}, {"convert", path, "corner.cfn"}, {"info", "corner.cfn"},
				{"solve", path, "--solutions=10", "--time-limit", b.limit.String()},
			} {
				o, err := b.command(args...)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", args[0], c.name, err)
				}
				times[i] = append(times[i], o.seconds)
			}
		}
		row := []string{c.name}
		for _, pair := range times {
			row = append(row, fmt.Sprintf("%.2f, %.2f", pair...))
		}
		study.Row(row...)
	}
	return nil
}

// corners times auto on each, and finds the method that most overruns a second, or uses most memory.
func (b *bench) corners() error {
	study.Header("Corner", "Library", "A tenth of it", "Command", "MiB", "Library's worst overrun of 1 s", "Most MiB, of 2,048")
	for _, c := range corners() {
		small, err := c.build(1)
		model, path, otherErr := b.writeCorner(c, 10)
		if err = errors.Join(err, otherErr); err != nil {
			return err
		}
		whole, err := b.libraryProof(model)
		tenth, otherErr := b.libraryProof(small)
		solve := []string{"solve", path, "--json", fmt.Sprint("--memory-limit=", cornerMemory)}
		command, runErr := b.timed(b.taut, append(solve, "--time-limit", b.limit.String())...)
		if err = errors.Join(err, otherErr, runErr); err != nil {
			return err
		}
		var overrun, peak float64
		var slowest, largest string
		for _, method := range taut.Methods() {
			r, err := b.library(model, method, time.Second)
			run, runErr := b.timed(b.taut, append(solve, "--time-limit=3", "--method", method)...)
			if err == nil && runErr != nil { // a refusal may take more than the second
				_, err = b.library(model, method, b.limit)
			}
			if errors.Is(err, taut.ErrUnsuited) {
				continue
			}
			if err = errors.Join(err, runErr); err != nil {
				return err
			}
			if r.Elapsed.Seconds()-1 > overrun {
				overrun, slowest = r.Elapsed.Seconds()-1, method
			}
			if run.megabytes > peak {
				peak, largest = run.megabytes, method
			}
		}
		study.Row(c.name, whole.String(), tenth.String(), seconds(command.seconds), fmt.Sprintf("%.0f", command.megabytes),
			fmt.Sprintf("%.2f %s", overrun, slowest), fmt.Sprintf("%.0f %s", peak, largest))
	}
	return b.tinySolves()
}

func (b *bench) tinySolves() error {
	const count = 10_000
	m, started := &cornerModel{random: rand.New(rand.NewPCG(1000, 0)), levels: 1000}, time.Now()
	for range count {
		m.Builder = mrf.NewBuilder()
		m.cliques(1, 5, 3)
		model, err := m.Build()
		if err == nil {
			_, err = taut.Solve(context.Background(), model, taut.Options{})
		}
		if err != nil {
			return err
		}
	}
	study.Row("10,000 solves of a clique of 5", seconds(time.Since(started).Seconds()), "", "", "", "", "")
	return nil
}
