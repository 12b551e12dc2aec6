// Package vision makes models for stereo and denoising from images, and images from labellings.
//
// A model has a variable for each pixel, row by row, and an edge between each pair of neighbours
// in a row or column (Szeliski et al. 2008). Costs are in grey levels from 0 to 255, whatever the
// depth of the image. They are whole numbers for 8-bit images.
package vision

import (
	"image"
	"image/color"
	"math"
	"math/bits"
)

// raster holds 16-bit samples, or whole grey levels if all are.
type raster struct {
	width, height, channels int
	samples                 []uint16 // by pixel, then channel
	steps                   float64  // in a grey level
}

// White returns the sample that stands for white in some images' own units. Cameras store 10, 12 or
// 14 bits in a 16-bit file, so for those it is the least such range that holds them.
func White(images ...image.Image) float64 {
	white, _ := whiteOf(images)
	return white
}

// whiteOf also reports whether all the images have 16 bits.
func whiteOf(images []image.Image) (white float64, deep bool) {
	largest, isWidened := uint16(0), true
	for _, img := range images {
		if !IsDeep(img) {
			return math.MaxUint8, false
		}
		for _, sample := range rasterOf(img, 3).samples {
			largest, isWidened = max(largest, sample), isWidened && sample%257 == 0
		}
	}
	if isWidened {
		return math.MaxUint16, true
	}
	return float64(int(1)<<(max(8, bits.Len16(largest)+1)&^1) - 1), true
}

// HasColour reports whether any pixel is not grey.
func HasColour(img image.Image) bool {
	box := img.Bounds()
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if c := colourAt(img, x, y); c[0] != c[1] || c[1] != c[2] {
				return true
			}
		}
	}
	return false
}

// IsDeep reports whether the image has 16 bits a channel.
func IsDeep(img image.Image) bool {
	model := img.ColorModel()
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// rasterOf ignores alpha. With one channel it takes the luma.
func rasterOf(img image.Image, channels int) *raster {
	box := img.Bounds()
	r := &raster{width: box.Dx(), height: box.Dy(), channels: channels, steps: 257, samples: make([]uint16, 0, channels*box.Dx()*box.Dy())}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if c := colourAt(img, x, y); channels == 1 {
				r.samples = append(r.samples, uint16((19595*uint32(c[0])+38470*uint32(c[1])+7471*uint32(c[2])+1<<15)>>16))
			} else {
				r.samples = append(r.samples, c[:]...)
			}
		}
	}
	return r
}

func colourAt(img image.Image, x, y int) [3]uint16 {
	widen := func(r, g, b uint8) [3]uint16 { return [3]uint16{257 * uint16(r), 257 * uint16(g), 257 * uint16(b)} }
	switch img := img.(type) {
	case *image.RGBA:
		c := img.RGBAAt(x, y)
		return widen(c.R, c.G, c.B)
	case *image.Gray:
		grey := img.GrayAt(x, y).Y
		return widen(grey, grey, grey)
	case *image.NRGBA:
		c := img.NRGBAAt(x, y)
		return widen(c.R, c.G, c.B)
	case *image.YCbCr:
		c := img.YCbCrAt(x, y)
		return widen(color.YCbCrToRGB(c.Y, c.Cb, c.Cr))
	}
	switch c := img.At(x, y).(type) {
	case color.NRGBA:
		return widen(c.R, c.G, c.B)
	case color.NRGBA64:
		return [3]uint16{c.R, c.G, c.B}
	default:
		r, g, b, _ := c.RGBA()
		return [3]uint16{uint16(r), uint16(g), uint16(b)}
	}
}

// rastersOf returns those of some images in one unit.
func rastersOf(channels int, images ...image.Image) (rasters []*raster) {
	white, deep := whiteOf(images)
	for _, img := range images {
		r := rasterOf(img, channels)
		if rasters = append(rasters, r); deep {
			r.steps = white / math.MaxUint8
		}
	}
	for _, r := range rasters {
		for _, sample := range r.samples {
			if sample%257 != 0 || r.steps != 257 {
				return rasters
			}
		}
	}
	for _, r := range rasters {
		for i := range r.samples {
			r.samples[i] /= 257
		}
		r.steps = 1
	}
	return rasters
}

// Picture returns the image of 8 or 16 bits whose samples are the labels times a scale.
func Picture(labels []int, size image.Point, scale float64, deep bool) image.Image {
	box := image.Rectangle{Max: size}
	if deep {
		img := image.NewGray16(box)
		for i, label := range labels {
			img.SetGray16(i%size.X, i/size.X, color.Gray16{Y: uint16(min(math.MaxUint16, math.Round(scale*float64(label))))})
		}
		return img
	}
	img := image.NewGray(box)
	for i, label := range labels {
		img.Pix[i] = uint8(min(math.MaxUint8, math.Round(scale*float64(label))))
	}
	return img
}
