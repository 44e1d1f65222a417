package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
)

// identification adds the routes, each with the variables that it leads to, and what they assume.
func (p *page) identification(id scm.Identification) {
	if len(id.Routes) == 0 {
		return
	}
	var routes []string
	outcomes := map[string][]string{}
	for _, r := range id.Routes {
		route := r.String()
		if !slices.Contains(routes, route) {
			routes = append(routes, route)
		}
		outcomes[route] = append(outcomes[route], r.Outcome)
	}
	p.gap()
	for _, route := range routes {
		p.linef("Route to %s: %s.", strings.Join(outcomes[route], ", "), route)
	}
	p.linef("This assumes:")
	for _, sentence := range id.Assumptions {
		p.linef("  - %s", sentence)
	}
}

type fitBlock struct {
	Members     []string  `json:"members"`
	Vector      string    `json:"vector,omitempty"`
	Flow        string    `json:"flow"`
	Correlation []float64 `json:"correlation"`
}

func describeBlocks(model *scm.Model) (blocks []fitBlock) {
	for _, b := range model.Blocks() {
		described := fitBlock{b.Members, b.Vector, scm.NoBlockFlow, b.Correlation}
		if b.Flow != nil {
			described.Flow = b.Flow.Spec.Kind
		}
		blocks = append(blocks, described)
	}
	return blocks
}

// printConfounding adds the blocks, and how each effect that a hidden cause blurs was found.
func (r fitResult) printConfounding(p *page) {
	p.gap()
	for _, b := range r.Blocks {
		if members := strings.Join(b.Members, ", "); b.Vector != "" {
			p.linef("The columns of %s (%s) share one flow, given its causes: %s.", b.Vector, members, b.Flow)
		} else {
			p.linef("The noises of %s share one flow: %s.", members, b.Flow)
		}
	}
	for _, v := range r.Variables {
		if v.Confounding == nil {
			continue
		}
		for _, c := range v.Confounding.Causes {
			p.linef("The effect of %s on %s is %s.", c.Parent, v.Name, describeCause(c))
		}
	}
}

func describeCause(c scm.Cause) string {
	text := fmt.Sprintf("found from an experiment of %s, together with the rest", count(c.Experiment.Rows, "row"))
	switch c.Route {
	case scm.Unidentified:
		return "not identified"
	case dag.Instrumental:
		text = fmt.Sprintf("found through the instrument %s (first-stage F = %s)", strings.Join(c.Instruments, ", "), number(c.Strength))
	default:
	}
	if c.Limit != "" {
		text += ", as a linear effect only: " + c.Limit
	}
	return text
}
