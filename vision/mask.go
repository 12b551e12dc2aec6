package vision

import (
	"errors"
	"image"
	"slices"
)

// Known returns a mask for [Denoise] from one as people draw it. Black is unknown. A transparent
// pixel is the opposite of the others if those are all alike, and otherwise counts by its colour.
// In a lossy image, anything darker than half of the brightest is black.
func Known(drawn image.Image, lossy bool) (*image.Gray, error) {
	const isKnown, isClear = 1, 2
	box, black := drawn.Bounds(), uint16(0)
	if lossy {
		black = slices.Max(append(rasterOf(drawn, 1).samples, 0)) / 2
	}
	mask, opaque := image.NewGray(image.Rectangle{Max: box.Size()}), [2]bool{}
	for pixel := range mask.Pix {
		x, y := box.Min.X+pixel%box.Dx(), box.Min.Y+pixel/box.Dx()
		if c := colourAt(drawn, x, y); max(c[0], c[1], c[2]) > black {
			mask.Pix[pixel] = isKnown
		}
		if _, _, _, alpha := drawn.At(x, y).RGBA(); alpha == 0 {
			mask.Pix[pixel] |= isClear
		} else {
			opaque[mask.Pix[pixel]] = true
		}
	}
	for pixel, kind := range mask.Pix {
		if mask.Pix[pixel] = kind & isKnown; kind&isClear != 0 && opaque[0] != opaque[1] {
			if mask.Pix[pixel] = 0; opaque[0] {
				mask.Pix[pixel] = isKnown
			}
		}
	}
	if !slices.Contains(mask.Pix, isKnown) {
		return nil, errors.New("the mask is all black, so no pixel is known")
	}
	return mask, nil
}
