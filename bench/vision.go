package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/disintegration/imaging"

	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/internal/study"
)

// pictureRun is a run on images, with its peak memory.
type pictureRun struct{ Energy, Bound, seconds, megabytes float64 }

func (r pictureRun) took() float64 { return r.seconds }

func (r pictureRun) gap() string { return fmt.Sprintf("%.2f%%", 100*(r.Energy-r.Bound)/r.Energy) }

// timed returns the median of some runs under GNU time. They print JSON last.
func (b *bench) timed(program string, args ...string) (pictureRun, error) {
	return typical(b.repeats, 3*time.Second, func() (pictureRun, error) {
		peak := filepath.Join(b.dir, "peak")
		lines, o, err := b.execute(b.patience(), nil, "time", append([]string{"-q", "-f", "%M", "-o", peak, program}, args...)...)
		if err != nil || len(lines) == 0 {
			return pictureRun{}, errors.Join(fmt.Errorf("%s gave no answer", program), err)
		}
		run := pictureRun{seconds: o.seconds}
		kilobytes, err := os.ReadFile(peak)
		if err = errors.Join(err, json.Unmarshal(kilobytes, &run.megabytes), json.Unmarshal([]byte(lines[len(lines)-1]), &run)); err != nil {
			return run, err
		}
		run.megabytes /= 1024
		return run, nil
	})
}

func (b *bench) onImages(p corpus.Picture, more ...string) (pictureRun, error) {
	args := []string{"denoise", p.Images[0], "--mask", p.Images[1]}
	if p.Stereo {
		args = []string{"stereo", p.Images[0], p.Images[1]}
	}
	flags := fmt.Sprintf("-o out.png --json --labels %d --data %s --data-cap %v --smooth %s --smooth-cap %v --lambda %v --edge-threshold %v --edge-factor %v",
		p.Labels, []string{"abs", "square"}[p.DataPower-1], p.DataCap, []string{"linear", "quadratic"}[p.Smooth.Power-1], p.Smooth.Cap, p.Lambda, p.EdgeThreshold, p.EdgeFactor)
	run, err := b.timed(b.taut, slices.Concat(args, strings.Fields(flags), more)...)
	if run.Bound > p.Best {
		b.faults++
	}
	return run, err
}

// writeVolume writes the model for mrf-grid, as docs/benchmarks.md describes.
func (b *bench) writeVolume(p corpus.Picture) error {
	first, err := imaging.Open(p.Images[0])
	second, otherErr := imaging.Open(p.Images[1])
	if err = errors.Join(err, otherErr); err != nil {
		return err
	}
	model, err := p.Build(first, second)
	if err != nil {
		return err
	}
	field, _ := model.Field()
	n, size := field.Variables, first.Bounds().Size()
	volume := []int32{int32(size.X), int32(size.Y), int32(p.Labels), int32(p.Smooth.Power), int32(min(p.Smooth.Cap, 255*255))}
	rest := make([]int32, 3*n)
	for v := range n {
		for _, cost := range model.TableOf(v).Costs() {
			volume = append(volume, int32(cost))
		}
		if !p.Stereo {
			rest[2*n+v] = int32(model.TableOf(v).Lowest())
		}
	}
	for e, ends := range field.Edges {
		rest[int(ends[0])+n*int(min(1, ends[1]-ends[0]-1))] = int32(field.Weight(e))
	}
	data, err := binary.Append(nil, binary.LittleEndian, append(volume, rest...))
	return errors.Join(err, os.WriteFile(filepath.Join(b.dir, "volume"), data, 0o600))
}

// vision runs the Middlebury models against that benchmark's TRW-S and expansion.
func (b *bench) vision() error {
	var moves [][]string
	study.Header("Model", "TRW-S", "Its gap", "taut", "Its gap", "Speed-up", "One thread", "TRW-S, MiB", "taut, MiB")
	for _, p := range corpus.Middlebury(b.corpus) {
		gap := "--gap=0.001"
		if p.Best > 1.002*p.Bound { // TRW-S does not get there
			gap = "--gap=0.005"
		}
		failures := []error{b.writeVolume(p)}
		keep := func(run pictureRun, err error) pictureRun {
			failures = append(failures, err)
			return run
		}
		limit := fmt.Sprint(b.limit.Seconds())
		peer, ours, alone := keep(b.timed("mrf-grid", "volume", "trws", limit)), keep(b.onImages(p, gap)), keep(b.onImages(p, gap, "--threads=1"))
		study.Row(p.Name, seconds(peer.seconds), peer.gap(), seconds(ours.seconds), ours.gap(), ratio(peer.seconds/ours.seconds), seconds(alone.seconds),
			fmt.Sprintf("%.0f", peer.megabytes), fmt.Sprintf("%.0f", ours.megabytes))
		peer, ours = keep(b.timed("mrf-grid", "volume", "expansion", limit)), keep(b.onImages(p, "--method=expansion"))
		alone = keep(b.onImages(p, "--method=expansion", "--threads=1"))
		moves = append(moves, []string{
			p.Name, seconds(peer.seconds), seconds(ours.seconds), ratio(peer.seconds / ours.seconds), seconds(alone.seconds),
			fmt.Sprintf("%.0f", peer.Energy), fmt.Sprintf("%+.2f%%", 100*(ours.Energy/peer.Energy-1)),
		})
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
	fmt.Println()
	study.Header("Model", "Expansion", "taut", "Speed-up", "One thread", "Its energy", "taut's")
	for _, row := range moves {
		study.Row(row...)
	}
	return nil
}

// pixels times sweeps, with their rounding, and then auto on Teddy, enlarged, with 64 labels.
func (b *bench) pixels() error {
	const few, many = 20, 60
	study.Header("Pixels", "Seconds a sweep", "Nanoseconds a pixel", "auto", "Its gap", "MiB")
	for _, size := range []image.Point{{480, 270}, {960, 540}, {1920, 1080}} {
		p := corpus.Middlebury(b.corpus)[2]
		p.Labels, p.Best = 64, math.Inf(1)
		for i, path := range p.Images {
			img, err := imaging.Open(path)
			if p.Images[i] = filepath.Join(b.dir, filepath.Base(path)); err == nil {
				err = imaging.Save(imaging.Resize(img, size.X, size.Y, imaging.Lanczos), p.Images[i])
			}
			if err != nil {
				return err
			}
		}
		short, err := b.onImages(p, "--method=trws", fmt.Sprint("--iterations=", few))
		long, otherErr := b.onImages(p, "--method=trws", fmt.Sprint("--iterations=", many))
		whole, lastErr := b.onImages(p, "--time-limit", b.limit.String())
		if err = errors.Join(err, otherErr, lastErr); err != nil {
			return err
		}
		sweep := (long.seconds - short.seconds) / (many - few)
		study.Row(fmt.Sprintf("%d×%d", size.X, size.Y), seconds(sweep), fmt.Sprintf("%.0f", 1e9*sweep/float64(size.X*size.Y)),
			seconds(whole.seconds), whole.gap(), fmt.Sprintf("%.0f", whole.megabytes))
	}
	return nil
}
