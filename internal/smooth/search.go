package smooth

import (
	"context"
	"math"
	"slices"
)

// A long table's form is chosen on one sample of its rows, and its terms on a larger one.
const raceRows, revisalRows = 6000, 50_000

// A form is a way to build a model, which no coming or going of terms can change.
type form struct {
	link          Link
	warped, index bool
	// early makes the index of the linear terms, without waiting for curves.
	early bool
}

func formsOf(opts Options, inputs int) []form {
	links := opts.Links
	if len(links) == 0 {
		links = []Link{{}}
	}
	var forms []form
	for _, link := range links {
		forms = append(forms, form{link: link})
		if opts.Index && inputs > 1 {
			forms = append(forms, form{link: link, index: true, early: true})
			if opts.Curves {
				forms = append(forms, form{link: link, index: true})
			}
		}
	}
	if opts.Warp && inputs > 0 {
		forms = append(forms, form{link: links[len(links)-1], warped: true})
	}
	return forms
}

// A runner is one form in the race for the highest evidence.
type runner struct {
	*fitter
	form
	opts    Options
	round   int
	opening bool
	// standing is the evidence so far, and hope about the most that it may yet become.
	standing, hope float64
	finished       bool
}

// race fits all forms a round at a time, and gives up on each as soon as it has
// no hope: a wrong form is the costliest, as it grows term after term. It
// returns the winner, and the best of the others, which may be nil.
func race(ctx context.Context, s sample, opts Options) (winner, second *runner, err error) {
	var field []*runner
	for _, shape := range formsOf(opts, len(s.inputs)) {
		f, err := newFitter(s, shape, opts)
		if err != nil {
			return nil, nil, err
		}
		field = append(field, &runner{fitter: f, form: shape, opts: opts, opening: true, standing: math.Inf(-1)})
	}
	entrants := slices.Clone(field)
	for {
		leader := field[0]
		for _, r := range field {
			if err := r.advance(ctx, len(field) > 1); err != nil {
				return nil, nil, err
			}
			if r.standing > leader.standing {
				leader = r
			}
		}
		field = slices.DeleteFunc(field, func(r *runner) bool { return r != leader && !(r.hope > leader.standing) })
		if len(field) == 1 && leader.finished {
			return leader, bestBut(leader, entrants), nil
		}
	}
}

func bestBut(winner *runner, entrants []*runner) (best *runner) {
	for _, r := range entrants {
		if r != winner && (best == nil || r.standing > best.standing) {
			best = r
		}
	}
	return best
}

// extend takes a fit from the rows of the race to all rows, by way of a larger
// sample that can reveal finer terms.
func (r *runner) extend(ctx context.Context, all sample) error {
	r.move(all.thinned(revisalRows))
	for r.finished, r.round = false, mostRevisals-3; !r.finished; {
		if err := r.advance(ctx, false); err != nil {
			return err
		}
	}
	if len(r.y) < len(all.y) {
		r.move(all)
	}
	return nil
}

// advance fits the terms that the runner has, and then revises them.
func (r *runner) advance(ctx context.Context, rivals bool) error {
	if r.finished {
		return nil
	}
	sweeps := 4
	if r.index {
		sweeps = 8
	}
	if err := r.settle(ctx, 1, sweeps); err != nil {
		return err
	}
	r.round++
	if math.IsNaN(r.evidence) {
		r.retire()
		return nil
	}
	if r.opening {
		r.open()
		return nil
	}
	before := r.standing
	if rivals {
		r.standing = r.estimateEvidence(r.opts.Noise)
	}
	changed := r.round < mostRevisals && r.revise()
	const slack = 5
	gained := min(max(r.standing-before, 0), 0.1*r.total)
	r.hope = r.standing + gained + 2*(r.location.promise+r.scale.promise) + slack
	if !changed && (r.converged || r.round >= mostRevisals) {
		r.finished, r.hope = true, r.standing
	}
	return nil
}

// open revises the location once under Gaussian noise, since a flexible noise
// or scale would take a missing curve for outliers, and then ends the opening.
func (r *runner) open() {
	r.hope = math.Inf(1)
	if r.round == 1 && !r.early && r.location.Revise(r.ofLocation) {
		return
	}
	r.opening, r.noise = false, r.opts.Noise
	if !r.differs() {
		r.retire()
	}
}

// differs reports whether the form adds anything to the simpler ones in the race.
func (r *runner) differs() bool {
	location := r.location
	switch {
	case r.warped:
		return location.warp != nil && location.system.worth(location.warp.shape) > 0
	case r.index:
		location.terms.Interactions, location.pure = r.opts.Interactions, true
		return (r.early || r.round > 1) && location.nest() && location.Revise(r.ofLocation) && location.bendsIndex()
	}
	return true
}

func (r *runner) retire() { r.finished, r.hope, r.standing = true, math.Inf(-1), math.Inf(-1) }

func (r *runner) revise() (changed bool) {
	if r.opts.Scale {
		r.measureLeverage()
		changed = r.scale.Revise(r.ofScale)
		r.joinScale()
		if changed {
			r.sweep()
		}
	}
	changed = r.location.Revise(r.ofLocation) || changed
	if !changed && r.converged && r.location.pure {
		r.location.pure = false
		return r.location.Revise(r.ofLocation)
	}
	return changed
}
