// Package chart draws line charts and pictures, side by side, as SVG or PNG.
package chart

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Panel is one chart, or one picture.
type Panel struct {
	Title, X, Y string
	Series      []Series
	// Low and High limit the vertical axis, if Low < High.
	Low, High float64
	From      float64 // the horizontal axis starts here, or at the first point
	Picture   image.Image
}

// Series is a line that keeps each value until the next point.
type Series struct {
	Name   string
	Points plotter.XYs // finite
	Colour int
	Dashed bool
}

// The colours of Okabe and Ito, which colour-blind readers can tell apart.
func colour(i int) color.Color {
	rgb := []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000}[i%7]
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

// Check returns an error unless the path's suffix names a format.
func Check(path string) error {
	if suffix := strings.ToLower(filepath.Ext(path)); suffix != ".svg" && suffix != ".png" {
		return fmt.Errorf("%s: a plot needs the suffix .svg or .png", path)
	}
	return nil
}

const (
	panelWidth, panelHeight = 17 * vg.Centimeter, 10 * vg.Centimeter
	margin                  = 3 * vg.Millimeter
)

// Write draws the panels in rows of the given length, in the format of the path's suffix.
func Write(w io.Writer, path string, panels []Panel, columns int) error {
	tiles := draw.Tiles{
		Cols: columns, Rows: (len(panels) + columns - 1) / columns,
		PadX: margin, PadY: margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin,
	}
	width, height := vg.Length(tiles.Cols)*panelWidth, vg.Length(tiles.Rows)*panelHeight
	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if strings.EqualFold(filepath.Ext(path), ".png") {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for i, panel := range panels {
		panel.draw(tiles.At(page, i%columns, i/columns))
	}
	_, err := canvas.WriteTo(w)
	return err
}

func (panel Panel) draw(area draw.Canvas) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = Printable(panel.Title), panel.X, panel.Y
	for _, style := range []*text.Style{
		&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	if panel.Picture != nil {
		size := panel.Picture.Bounds().Size()
		p.Add(plotter.NewImage(panel.Picture, 0, 0, float64(size.X), float64(size.Y)))
		p.HideAxes()
		spare := max(0, area.Size().Y-2*margin-area.Size().X*vg.Length(size.Y)/vg.Length(size.X)) / 2
		p.Draw(draw.Crop(area, 0, 0, spare, -spare))
		return
	}

	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{0xe8}, color.Gray{0xe8}
	p.Add(grid)
	for _, series := range panel.Series {
		line := &plotter.Line{XYs: series.Points, StepStyle: plotter.PostStep, LineStyle: draw.LineStyle{Color: colour(series.Colour), Width: 1.3}}
		if series.Dashed {
			line.Dashes = []vg.Length{4, 2}
		}
		if legend.Add(series.Name, line); len(series.Points) > 0 {
			// A dot at the end shows even a run that was over at once.
			end := &plotter.Scatter{XYs: series.Points[len(series.Points)-1:]}
			end.GlyphStyle = draw.GlyphStyle{Color: line.Color, Radius: 2, Shape: draw.CircleGlyph{}}
			p.Add(line, end)
		}
	}
	if panel.Low < panel.High {
		p.Y.Min, p.Y.Max = panel.Low, panel.High
	}
	// Ticks cannot be placed on a range that is lost in the rounding of its ends.
	if p.Y.Min <= p.Y.Max {
		pad := max(0.03*(p.Y.Max-p.Y.Min), 1e-9*math.Abs(p.Y.Max))
		p.Y.Min, p.Y.Max = p.Y.Min-pad, p.Y.Max+pad
	}
	p.X.Min = min(p.X.Min, panel.From)
	legend.Top, legend.Left, legend.Padding = true, true, 3
	legendWidth := legend.Rectangle(area).Size().X + margin
	p.Draw(draw.Crop(area, 0, -legendWidth-margin, 0, 0))
	legend.Draw(draw.Crop(area, area.Size().X-legendWidth, 0, 0, -2*margin))
}

// Printable replaces the characters that would break a line, a terminal or an XML file.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, name)
}
