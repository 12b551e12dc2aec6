// Package chart draws line charts and pictures, side by side, as SVG or PNG.
package chart

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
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

	picture image.Image
}

// Picture returns a panel of grey pixels, given row by row from 0 for black to 1.
func Picture(title string, rows, columns int, shade func(pixel int) float64) Panel {
	const zoom = 16 // keeps their edges sharp
	grey := image.NewGray(image.Rect(0, 0, zoom*columns, zoom*rows))
	for i := range grey.Pix {
		grey.Pix[i] = uint8(math.Round(255 * shade(i/grey.Stride/zoom*columns+i%grey.Stride/zoom)))
	}
	return Panel{Title: title, picture: grey}
}

// Series is a line that keeps each value until the next point.
type Series struct {
	Name   string
	Points plotter.XYs // finite
	Colour int
	Dashed bool
}

// The colours of Okabe and Ito, which colour-blind readers can tell apart, and three more: one for each method.
func colour(i int) color.Color {
	rgb := []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x999999, 0x882255, 0x999933}[i%10]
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

// Save is [Write] to a new file, in a folder that it makes if need be.
func Save(path string, panels []Panel, columns int) error {
	var drawn bytes.Buffer
	return errors.Join(Write(&drawn, path, panels, columns), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, drawn.Bytes(), 0o666))
}

func (panel Panel) draw(area draw.Canvas) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = Printable(panel.Title), panel.X, panel.Y
	for _, style := range []*text.Style{
		&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	if panel.picture != nil {
		size := panel.picture.Bounds().Size()
		p.Add(plotter.NewImage(panel.picture, 0, 0, float64(size.X), float64(size.Y)))
		p.HideAxes()
		room, aspect := area.Size(), vg.Length(size.X)/vg.Length(size.Y)
		room.Y -= 2 * margin // for the title
		sides, ends := max(0, room.X-room.Y*aspect)/2, max(0, room.Y-room.X/aspect)/2
		p.Draw(draw.Crop(area, sides, -sides, ends, -ends))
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
	// Ticks cannot tell apart the ends of a range that is too narrow.
	if p.Y.Min <= p.Y.Max {
		pad := max(0.03*(p.Y.Max-p.Y.Min), 1e-5*math.Abs(p.Y.Max))
		p.Y.Min, p.Y.Max = p.Y.Min-pad, p.Y.Max+pad
	}
	if p.X.Min = min(p.X.Min, panel.From); p.X.Max <= p.X.Min {
		p.X.Max = p.X.Min + 1
	}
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
