package vision_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/vision"
)

// The noise goes, and the edge stays.
func ExampleDenoise() {
	noisy := &image.Gray{Pix: []uint8{52, 47, 54, 49, 103, 96, 102, 97}, Stride: 8, Rect: image.Rect(0, 0, 8, 1)}
	model, err := vision.Denoise(noisy, nil, 256, vision.DenoiseEnergy(8, 256))
	if err != nil {
		log.Fatal(err)
	}
	result, err := taut.Solve(context.Background(), model, taut.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Labels)
	// Output: optimal [52 52 52 52 98 98 98 98]
}
