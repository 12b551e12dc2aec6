package vision_test

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/mrf"
	"github.com/taut-mrf/taut/vision"
)

func solve(t *testing.T, model *mrf.Model, err error, gap float64) taut.Result {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	result, err := taut.Solve(t.Context(), model, taut.Options{Gap: gap, StopAtStall: true})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestStereoFindsAShiftAtAnyDepth(t *testing.T) {
	const width, height, shift = 40, 12, 3
	random, box := rand.New(rand.NewPCG(1, 0)), image.Rect(5, 7, 5+width, 7+height)
	scene := image.NewRGBA(image.Rect(0, 0, width+shift, height))
	for i := range scene.Pix {
		scene.Pix[i] = uint8(max(random.IntN(256), 255*(i%4/3)))
	}
	energies := map[bool]float64{}
	for _, pair := range [][2]draw.Image{
		{image.NewRGBA(box), image.NewNRGBA(box)}, {image.NewRGBA64(box), image.NewNRGBA64(box)}, {image.NewGray(box), image.NewGray16(box)},
	} {
		draw.Draw(pair[0], box, scene, image.Pt(0, 0), draw.Src)
		draw.Draw(pair[1], box, scene, image.Pt(shift, 0), draw.Src)
		colour := vision.HasColour(pair[0])
		model, err := vision.Stereo(pair[0], pair[1], 6, vision.StereoEnergy(colour))
		result := solve(t, model, err, 0)
		for pixel, label := range result.Labels {
			if pixel%width >= shift && label != shift {
				t.Fatalf("%T: pixel %d has the disparity %d", pair[0], pixel, label)
			}
		}
		if known, is := energies[colour]; is && known != result.Energy {
			t.Errorf("%T: the energy is %v, but %v with 8 bits", pair[0], result.Energy, known)
		}
		energies[colour] = result.Energy
	}
}

func TestDenoisingRemovesMostNoiseAndFillsHoles(t *testing.T) {
	const size = 48
	random, box := rand.New(rand.NewPCG(2, 0)), image.Rect(0, 0, size, size)
	clean := func(pixel int) float64 { return 70 + 100*float64(pixel%size/24) }
	for _, noise := range []float64{4, 20} {
		noisy, mask := image.NewGray16(box), image.NewGray(box)
		for pixel := range size * size {
			if pixel/size != 9 {
				mask.Pix[pixel] = 1
				noisy.SetGray16(pixel%size, pixel/size, color.Gray16{Y: uint16(257 * (clean(pixel) + noise*max(-3, random.NormFloat64())))})
			}
		}
		model, err := vision.Denoise(noisy, mask, 256, vision.DenoiseEnergy(vision.Noise(noisy, mask), 256))
		squares := 0.0
		for pixel, label := range solve(t, model, err, 0.001).Labels {
			squares += math.Pow(float64(label)-clean(pixel), 2)
		}
		if left := math.Sqrt(squares) / size; left > noise/3 {
			t.Errorf("of the noise %v, %v is left", noise, left)
		}
	}
}

func TestMiddleburyEnergies(t *testing.T) {
	dir := os.Getenv(corpus.Variable)
	if dir == "" {
		t.Skip("needs " + corpus.Variable)
	}
	for _, m := range corpus.Middlebury(dir) {
		var images [2]image.Image
		for i, path := range m.Images {
			file, err := os.Open(filepath.Clean(path))
			if err == nil {
				images[i], err = png.Decode(file)
			}
			if err != nil || file.Close() != nil {
				t.Fatal(err)
			}
		}
		model, err := m.Build(images[0], images[1])
		gap := map[string]float64{"tsukuba": 0, "venus": 0.001, "teddy": 0.005, "penguin": 0.001, "house": 0.001}[m.Name]
		result, labels, width := solve(t, model, err, gap), make([]int, model.Variables()), images[0].Bounds().Dx()
		if result.Gap() > gap*result.Energy || result.Bound > m.Best || result.Energy < m.Bound {
			t.Errorf("%s: the energy is %v and the bound %v", m.Name, result.Energy, result.Bound)
		}
		zero := model.Energy(labels)
		for pixel := range labels {
			labels[pixel] = (pixel%width + pixel/width*2) / 4 % m.Labels
		}
		if ramp := model.Energy(labels); zero != m.Zero || ramp != m.Ramp {
			t.Errorf("%s: the energies are %v and %v, want %v and %v", m.Name, zero, ramp, m.Zero, m.Ramp)
		}
	}
}

func TestMasksAsPeopleDrawThem(t *testing.T) {
	black, white, none := color.NRGBA{A: 255}, color.NRGBA{255, 255, 255, 255}, color.NRGBA{}
	for _, c := range []struct {
		known, hole color.NRGBA
		lossy       bool
	}{{white, black, false}, {color.NRGBA{0, 0, 1, 255}, black, false}, {none, black, false}, {white, none, false}, {white, color.NRGBA{9, 9, 9, 255}, true}} {
		drawn := image.NewNRGBA(image.Rect(3, 3, 5, 4))
		drawn.Set(3, 3, c.known)
		drawn.Set(4, 3, c.hole)
		if mask, err := vision.Known(drawn, c.lossy); err != nil || mask.Pix[0] == 0 || mask.Pix[1] != 0 {
			t.Errorf("%v gives %v, %v", c, mask, err)
		}
	}
	if _, err := vision.Known(image.NewGray(image.Rect(0, 0, 2, 2)), false); err == nil {
		t.Error("a black mask is accepted")
	}
}

func TestWhiteFollowsTheCamerasDepth(t *testing.T) {
	for brightest, want := range map[uint16]float64{200: 255, 1000: 1023, 2000: 4095, 4095: 4095, 9000: 16383, 20000: 65535, 3 * 257: 65535} {
		img := image.NewGray16(image.Rect(0, 0, 2, 1))
		if img.SetGray16(0, 0, color.Gray16{Y: brightest}); vision.White(img) != want {
			t.Errorf("with %d, white is %v, want %v", brightest, vision.White(img), want)
		}
	}
}
