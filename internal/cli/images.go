package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/disintegration/imaging"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/internal/field"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/mrf"
	"github.com/taut-mrf/taut/vision"
)

const imageHelp = `It reads PNG and JPEG, of 8 or 16 bits. Costs are in grey levels from 0 to 255
at either depth. OUT is a .png, or a .npy of the labels. It stops at a certified
gap of 0.1%, or when progress has stalled; on Ctrl-C it keeps the best so far.`

// imageFlags are those that stereo and denoise share.
type imageFlags struct {
	solveFlags
	labels       int
	energy       vision.Energy
	data, smooth string
	paths        []string // of the images; "" for one that is not given
	kinds        []string // png or jpeg, once they are read
	build        func(images []image.Image) (*input, error)
	// build sets these: the sample of the last label in the picture, and whether that has 16 bits.
	white float64
	deep  bool
}

func (f *imageFlags) register(command *cobra.Command, defaults vision.Energy) {
	flags := command.Flags()
	f.solver.Gap, f.noLabels, f.energy = 0.001, true, defaults
	flags.StringVar(&f.data, "data", []string{"abs", "square"}[defaults.DataPower-1], "the data term is the `abs|square` difference")
	flags.Float64Var(&f.energy.DataCap, "data-cap", defaults.DataCap, "cap the data term at `C`, or inf")
	flags.StringVar(&f.smooth, "smooth", "linear", "the smoothness term is `potts|linear|quadratic`")
	flags.Float64Var(&f.energy.Smooth.Cap, "smooth-cap", defaults.Smooth.Cap, "cap the smoothness term at `M`, or inf")
	flags.Float64Var(&f.energy.Lambda, "lambda", defaults.Lambda, "weigh the smoothness term by `L`")
	flags.Float64Var(&f.energy.EdgeThreshold, "edge-threshold", defaults.EdgeThreshold, "neighbours are alike if they differ by less than `G`")
	flags.Float64Var(&f.energy.EdgeFactor, "edge-factor", defaults.EdgeFactor, "weigh those `P` times as much; 1 turns that off")
	f.registerRun(flags)
	flags.BoolVar(&f.solver.StopAtStall, "stop-at-stall", false, "stop once doubling the work gains little (default true, but for --gap 0)")
	f.registerMemory(flags)
	flags.IntVar(&f.solver.Schedule.Iterations, "iterations", 0, "stop after `N` sweeps")
}

func (f *imageFlags) check(command *cobra.Command) error {
	switch f.energy.DataPower = map[string]int{"abs": 1, "square": 2}[strings.ToLower(f.data)]; strings.ToLower(f.smooth) {
	case "potts":
		f.energy.Smooth.Cap = min(1, f.energy.Smooth.Cap)
	case "linear":
	case "quadratic":
		f.energy.Smooth.Power = 2
	default:
		return fmt.Errorf("--smooth is %q: choose potts, linear or quadratic", f.smooth)
	}
	switch {
	case f.energy.DataPower == 0:
		return fmt.Errorf("--data is %q: choose abs or square", f.data)
	case f.labels < 2 || f.labels > mrf.MaxFieldLabels:
		return fmt.Errorf("--labels must be given as 2 to %d", mrf.MaxFieldLabels)
	case !isNumPy(f.output) && !strings.EqualFold(filepath.Ext(f.output), ".png") && !isStream(f.output):
		return errors.New("-o must name a .png or .npy file")
	}
	if f.limitMemory(); !command.Flags().Changed("stop-at-stall") {
		f.solver.StopAtStall = f.solver.Gap > 0
	}
	return errors.Join(f.energy.Check(), f.solver.Check(), f.checkOutputs(command, f.paths...))
}

func (f *imageFlags) run(command *cobra.Command) error {
	if err := f.check(command); err != nil {
		return err
	}
	f.model, f.load, f.encode = f.paths[0], f.loadImages, f.writePicture
	if isNumPy(f.output) {
		f.encode = f.writeLabels
	}
	return f.solveFlags.run(command)
}

func (f *imageFlags) writePicture(w io.Writer, in *input, labels []int) error {
	white, deep := f.white, f.deep
	if !deep && f.labels > 1+math.MaxUint8 { // or labels would merge
		white, deep = math.MaxUint16, true
	}
	picture := vision.Picture(labels, image.Pt(in.Shape[1], in.Shape[0]), white/float64(f.labels-1), deep)
	buffer, encoder := bufio.NewWriter(w), png.Encoder{CompressionLevel: png.BestSpeed}
	return errors.Join(encoder.Encode(buffer, picture), buffer.Flush())
}

func (f *imageFlags) loadImages() (*input, error) {
	images, failures := make([]image.Image, len(f.paths)), make([]error, len(f.paths))
	f.kinds = make([]string, len(f.paths))
	parallel.For(cmp.Or(f.solver.Threads, len(images)), len(images), func(_, i int) {
		if f.paths[i] != "" {
			images[i], f.kinds[i], failures[i] = f.readImage(f.paths[i])
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	size := images[0].Bounds().Size()
	for i, img := range images {
		if img != nil && img.Bounds().Size() != size {
			return nil, fmt.Errorf("%s is %d×%d, but %s is %d×%d", f.paths[0], size.X, size.Y, f.paths[i], img.Bounds().Dx(), img.Bounds().Dy())
		}
	}
	in, err := f.build(images)
	if err == nil {
		in.Shape, in.factors = []int{size.Y, size.X}, in.Model.Factors()
	}
	return in, err
}

// readImage checks the size before it decodes. A photograph is turned upright, as viewers show it.
func (f *imageFlags) readImage(path string) (image.Image, string, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	config, kind, err := image.DecodeConfig(bytes.NewReader(file))
	if kind != "png" && kind != "jpeg" {
		return nil, "", fmt.Errorf("%s is not a PNG or JPEG image", path)
	}
	if needed := field.LeastBytes(int64(config.Width)*int64(config.Height), f.labels); needed > float64(f.options.MemoryLimit) {
		return nil, "", fmt.Errorf("%s: %d×%d pixels with %d labels need at least %s, but the memory limit is %s",
			path, config.Width, config.Height, f.labels, humanize.IBytes(uint64(min(needed, 1<<63))), humanize.IBytes(uint64(f.options.MemoryLimit)))
	}
	var img image.Image
	if err == nil {
		img, err = imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(kind == "jpeg"))
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return img, kind, nil
}
