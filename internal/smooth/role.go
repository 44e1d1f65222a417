package smooth

// A Role departs from the usual treatment of an input. Roles combine with |.
type Role uint8

const (
	// Unshrunk gives the linear term a vague prior. Shrinking one of two nearly
	// collinear inputs would hand its effect to the other.
	Unshrunk Role = 1 << iota
	// Optional makes the linear term earn its place.
	Optional
	// Straight allows no curve.
	Straight
	// Alone allows no interaction.
	Alone
	// OfScale keeps the input out of every regression but a sparse one.
	OfScale
)

// As returns the input in a role.
func (in *Input) As(role Role) *Input {
	cast := *in
	cast.role = role
	if cast.is(Straight) && cast.Levels == 0 {
		cast.distinct = min(cast.distinct, 2)
	}
	return &cast
}

// is reports whether the input has any of the roles.
func (in *Input) is(roles Role) bool { return in.role&roles != 0 }
