package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// progressDelay keeps quick work from flashing a bar.
const progressDelay = 300 * time.Millisecond

// A progressBar is the one bar that may be on the screen.
type progressBar struct {
	sync.Mutex
	label  string
	screen *mpb.Progress
	bar    *mpb.Bar
}

// progress returns a callback, safe for concurrent use, that draws a bar if
// standard error is a terminal. A total of 0 means unknown. The bar goes when
// another starts or the command answers.
func (a *app) progress(label string) func(done, total int) {
	if !isTerminal(a.stderr) || a.outputIsStdout() && isTerminal(a.stdout) {
		return func(int, int) {}
	}
	start := time.Now()
	return func(done, total int) {
		if time.Since(start) > progressDelay {
			a.bar.show(a.stderr, label, done, total)
		}
	}
}

func (a *app) clearProgress() {
	a.bar.Lock()
	defer a.bar.Unlock()
	a.bar.remove()
}

func (p *progressBar) show(out io.Writer, label string, done, total int) {
	p.Lock()
	defer p.Unlock()
	if p.bar == nil || p.label != label {
		p.remove()
		var style mpb.BarFillerBuilder = mpb.BarStyle()
		amount := decor.Percentage()
		if total == 0 {
			style, amount = mpb.NopStyle(), decor.CurrentNoUnit("%d")
		}
		p.label, p.screen = label, mpb.New(mpb.WithOutput(out), mpb.WithWidth(40))
		p.bar = p.screen.New(0, style, mpb.PrependDecorators(decor.Name(label)), mpb.AppendDecorators(amount))
	}
	p.bar.SetTotal(int64(max(done, total)), false)
	p.bar.SetCurrent(int64(done))
}

func (p *progressBar) remove() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.screen.Wait()
		p.bar = nil
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
