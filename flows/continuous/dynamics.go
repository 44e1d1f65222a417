package continuous

import (
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// dynamics are the equations of one solve.
type dynamics struct {
	velocity           *nn.Velocity
	dim                int
	estimate, skip     bool // the trace
	kinetic, frobenius float64
	probe              nn.Probe // held for the whole solve, so that the equations are smooth in time
}

// dynamics leaves out the estimate and the penalties unless the tape is training.
func (l *Layer) dynamics(x *ad.Tensor) dynamics {
	d := dynamics{velocity: l.velocity, dim: x.Rows(), skip: x.Tape().SkipLogDet}
	if x.Tape().Training {
		d.estimate, d.kinetic, d.frobenius = l.options.Estimate, l.options.Kinetic, l.options.Frobenius
	}
	if d.estimate || d.penalised() {
		d.probe = nn.NewProbe(x)
	}
	return d
}

func (d dynamics) penalised() bool { return d.kinetic > 0 || d.frobenius > 0 }

// integrals counts the rows of the state that follow the position.
func (d dynamics) integrals() int {
	if d.penalised() {
		return 2
	}
	return 1
}

// on is the dynamics as a system.
func (d dynamics) on(t *ad.Tape, context *ad.Tensor) derivative {
	field := d.velocity.On(t, context)
	return func(time float64, state *ad.Tensor) *ad.Tensor {
		if d.skip {
			return ad.Concat(field(time).Apply(state.Slice(0, d.dim)), t.Full(d.integrals(), state.Cols(), 0))
		}
		velocity, jacobian := field(time).Linearize(state.Slice(0, d.dim))
		if d.probe.Tensor == nil {
			return ad.Concat(velocity, jacobian.Trace())
		}
		probe := nn.Probe{Tensor: t.Const(d.probe.Tensor)}
		pulled := jacobian.Pull(probe.Tensor)
		var trace, penalty *ad.Tensor
		if d.estimate {
			trace = probe.Trace(pulled)
		} else {
			trace = jacobian.Trace()
		}
		if d.penalised() {
			penalty = velocity.Square().Scale(d.kinetic).Add(pulled.Square().Scale(d.frobenius)).SumRows()
		}
		return ad.Concat(velocity, trace, penalty)
	}
}
