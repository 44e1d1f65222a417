package chart

import (
	"image/color"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"golang.org/x/text/width"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Font sizes, in points.
const (
	SmallText = 8.5
	BodyText  = 9.5
	titleText = 10.5
)

// Text returns a style that can measure any script.
func Text(size vg.Length, ink color.Color) text.Style {
	return text.Style{
		Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: anyScript{text.Plain{Fonts: font.DefaultCache}},
	}
}

func bold(style text.Style) text.Style {
	style.Font.Weight = xfont.WeightBold
	return style
}

// anyScript allows a full square for a wide character, which the font lacks
// and a browser will take from another.
type anyScript struct{ text.Plain }

func (h anyScript) Box(line string, fnt font.Font) (w, height, depth vg.Length) {
	w, height, depth = h.Plain.Box(line, fnt)
	for _, r := range line {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			missing, _, _ := h.Plain.Box(string(r), fnt)
			w += fnt.Size - missing
		}
	}
	return w, height, depth
}

func (h anyScript) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	if measured, _, _ := h.Plain.Box(line, style.Font); measured > 0 {
		style.XAlign *= text.XAlignment(style.Width(line) / measured)
	}
	h.Plain.Draw(c, line, style, at)
}

// Fit makes a user's text one printable line that is no wider than the room.
func Fit(label string, style text.Style, room vg.Length) string {
	const longest = 200
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, label))
	fitted := string(runes)
	for keep := min(len(runes), longest); keep > 1 && (keep < len(runes) || style.Width(fitted) > room); keep-- {
		// Names tend to differ at their ends, so the middle goes.
		head := (keep + 1) * 2 / 3
		fitted = string(runes[:head-1]) + "…" + string(runes[len(runes)-(keep-head):])
		if style.Width(fitted) <= room {
			break
		}
	}
	return fitted
}
