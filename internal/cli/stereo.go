package cli

import (
	"fmt"
	"image"
	"math"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/vision"
)

func stereoCommand() *cobra.Command {
	var (
		f     imageFlags
		truth string
		scale float64
	)
	command := &cobra.Command{
		Use:   "stereo LEFT RIGHT -o OUT --labels K",
		Short: "Find the disparities between two rectified images",
		Long: `Find the disparities between two rectified images. The label d matches (x, y) on
the left with (x - d, y) on the right. In the picture nearer is brighter: the grey
level is d times 255/(K - 1), or times --truth-scale if that is given. For grey
images, --data-cap defaults to 10 and --lambda to 2.

` + imageHelp,
		Example: "  taut stereo left.png right.png --labels 64 -o depth.png\n" +
			"  taut stereo left.png right.png --labels 16 -o depth.npy --truth true.png --truth-scale 16",
		Args: arguments(2, "a left and a right image"),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the disparities to `OUT`, .png or .npy")
	flags.IntVar(&f.labels, "labels", 0, "try the disparities from 0 to `K` - 1")
	flags.StringVar(&truth, "truth", "", "count the pixels that are off by more than 1 from the image `T`, in which 0 is unknown")
	flags.Float64Var(&scale, "truth-scale", 1, "the truth holds the disparities times `S`")
	f.register(command, vision.StereoEnergy(true))
	f.build = func(images []image.Image) (*input, error) {
		suited := vision.StereoEnergy(vision.HasColour(images[0]) && vision.HasColour(images[1]))
		if !flags.Changed("data-cap") {
			f.energy.DataCap = suited.DataCap
		}
		if !flags.Changed("lambda") {
			f.energy.Lambda = suited.Lambda
		}
		if f.white = scale * float64(f.labels-1); !flags.Changed("truth-scale") || scale < 1 || f.white > math.MaxUint8 {
			f.white = math.MaxUint8
		}
		model, err := vision.Stereo(images[0], images[1], f.labels, f.energy)
		in := &input{File: &format.File{Model: model, Format: "stereo"}}
		if truth != "" {
			if in.errors = vision.BadPixels(images[2], scale); !flags.Changed("truth-scale") {
				in.Warnings = []string{"without --truth-scale, the grey levels of " + truth + " count as disparities"}
			}
		}
		return in, err
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if !(scale > 0) || math.IsInf(scale, 1) {
			return fmt.Errorf("--truth-scale is %v, but must be a number above 0", scale)
		}
		f.paths = []string{args[0], args[1], truth}
		return f.run(command)
	}
	return command
}
