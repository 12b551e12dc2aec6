package cli

import (
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/vision"
)

func denoiseCommand() *cobra.Command {
	var (
		f    imageFlags
		mask string
	)
	command := &cobra.Command{
		Use:     "denoise IN -o OUT",
		Short:   "Remove the noise from a grey image, and fill its holes",
		Long:    "Remove the noise from a grey image, and fill its holes. The labels are evenly\nspaced grey levels. A colour image is turned to grey.\n\n" + imageHelp,
		Example: "  taut denoise noisy.png -o clean.png\n  taut denoise scan.png --mask known.png --smooth quadratic --smooth-cap 200 --lambda 25 -o clean.png",
		Args:    arguments(1, "one image"),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the result to `OUT`, .png or .npy")
	flags.StringVar(&mask, "mask", "", "pixels are unknown where the image `M` is black")
	flags.IntVar(&f.labels, "labels", 256, "use `K` grey levels")
	f.register(command, vision.DenoiseEnergy(0, 256))
	flags.Lookup("smooth-cap").DefValue = "K/4 if it is linear, else inf"
	flags.Lookup("lambda").Usage += " (default 1.5 times the noise that is measured)"
	f.build = func(images []image.Image) (*input, error) {
		if mask != "" {
			var err error
			if images[1], err = vision.Known(images[1], f.kinds[1] == "jpeg"); err != nil {
				return nil, fmt.Errorf("%s: %w", mask, err)
			}
		}
		if !flags.Changed("lambda") {
			f.energy.Lambda = vision.DenoiseEnergy(vision.Noise(images[0], images[1]), f.labels).Lambda
		}
		model, err := vision.Denoise(images[0], images[1], f.labels, f.energy)
		in := &input{File: &format.File{Model: model, Format: "denoise"}}
		if f.deep, f.white = vision.IsDeep(images[0]), vision.White(images[0]); vision.HasColour(images[0]) {
			in.Warnings = []string{f.paths[0] + " has colour, but the result is grey"}
		}
		return in, err
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if f.paths = []string{args[0], mask}; !flags.Changed("smooth-cap") {
			if f.energy.Smooth.Cap = math.Inf(1); strings.EqualFold(f.smooth, "linear") {
				f.energy.Smooth.Cap = vision.DenoiseEnergy(0, f.labels).Smooth.Cap
			}
		}
		return f.run(command)
	}
	return command
}
