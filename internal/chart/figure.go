// Package chart draws small, plain charts with gonum/plot, as SVG or PNG.
package chart

import (
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/causalflow/causalflow/internal/atomicfile"
)

const (
	dotsPerInch = 144
	maxPixels   = 40e6
)

// A Panel is one picture.
type Panel struct {
	// Title also serves a reader who cannot see it.
	Title         string
	Width, Height vg.Length
	Draw          func(c draw.Canvas)
}

// Grid joins panels into one, in rows of the given length.
func Grid(columns int, panels ...Panel) Panel {
	var cell vg.Point
	var titles []string
	for _, p := range panels {
		cell.X, cell.Y, titles = max(cell.X, p.Width), max(cell.Y, p.Height), append(titles, p.Title)
	}
	columns = max(1, min(columns, len(panels)))
	rows := (len(panels) + columns - 1) / columns
	return Panel{strings.Join(titles, "; "), cell.X * vg.Length(columns), cell.Y * vg.Length(rows), func(c draw.Canvas) {
		for k, p := range panels {
			left, top := c.Min.X+cell.X*vg.Length(k%columns), c.Max.Y-cell.Y*vg.Length(k/columns)
			p.Draw(draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: vg.Point{X: left, Y: top - p.Height}, Max: vg.Point{X: left + p.Width, Y: top}}})
		}
	}}
}

// CheckPath refuses a file name that names no picture format.
func CheckPath(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".svg" && extension != ".png" {
		return fmt.Errorf("cannot draw into %s; end its name in .svg or .png", path)
	}
	return nil
}

// WriteFile saves the panel, whole or not at all, in the format of the file's extension.
func (p Panel) WriteFile(path string) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".png") {
			return p.writePNG(w)
		}
		_, err := io.WriteString(w, p.SVG())
		return err
	})
}

// svgFont matches the font that vgsvg names, and cannot match users' text, whose quotes are escaped.
var svgFont = regexp.MustCompile(`\s+style="font-family:[^;]*;font-variant:[^;]*;(?:font-weight:normal;|(font-weight:[^;]*;))font-style:[^;]*;`)

// SVG returns an svg element in which text stays text.
func (p Panel) SVG() string {
	canvas := vgsvg.New(p.Width, p.Height)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	p.Draw(c)
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // A Builder cannot fail.
	_, element, _ := strings.Cut(out.String(), "<svg ")
	// The three fonts have the same widths, and every system has one of them.
	return `<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" ` + svgFont.ReplaceAllString(element, ` style="$1`)
}

func (p Panel) writePNG(w io.Writer) error {
	if p.Width.Dots(dotsPerInch)*p.Height.Dots(dotsPerInch) > maxPixels {
		return fmt.Errorf("the picture would have over %.0f million pixels; save it as .svg", maxPixels/1e6)
	}
	canvas := &glyphWatcher{Canvas: vgimg.NewWith(vgimg.UseWH(p.Width, p.Height), vgimg.UseDPI(dotsPerInch))}
	p.Draw(draw.New(canvas))
	if canvas.unprintable != "" {
		return fmt.Errorf("the font for PNG lacks the letters of %q; save the picture as .svg, which takes any script", canvas.unprintable)
	}
	_, err := vgimg.PngCanvas{Canvas: canvas.Canvas}.WriteTo(w)
	return err
}

// A glyphWatcher notes text that would come out as empty boxes.
type glyphWatcher struct {
	*vgimg.Canvas
	unprintable string
}

func (c *glyphWatcher) FillString(face font.Face, at vg.Point, line string) {
	for _, r := range line {
		if index, err := face.Face.GlyphIndex(nil, r); (err != nil || index == 0) && !unicode.IsSpace(r) {
			c.unprintable = line
		}
	}
	c.Canvas.FillString(face, at, line)
}
