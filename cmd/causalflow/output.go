package main

import (
	"fmt"
	"os"
)

// refuseToReplace keeps -o from destroying an input whose content the output does not carry.
func (a *app) refuseToReplace(inputs ...string) error {
	output, _ := os.Stat(a.output)
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.Mode().IsRegular() && os.SameFile(info, output) {
			return fmt.Errorf("-o %s would replace the input %s; name another file", a.output, input)
		}
	}
	return nil
}

// saved ends an answer by saying where the full result went, or how to get it.
func (p *page) saved(a *app, what string) {
	p.gap()
	switch {
	case a.output == "":
		p.linef("Add -o FILE to save %s.", what)
	case !a.outputIsStdout():
		p.linef("Saved %s as %s.", what, a.output)
	}
}
