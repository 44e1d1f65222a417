package catalog

// recipes is the catalogue, in the order in which it is listed.
var recipes = []recipe{
	nice,
	realNVP,
	flowPlusPlus,

	maf,
	iaf,
	sumOfSquares,

	linearSpline,
	quadraticSpline,
	cubicSpline,
	linearRationalSpline,
	nsf,
	nsfCoupling,

	iResNet,
	residualFlow,
	iDenseNet,
	implicit,
	monotone,

	cnf,
	ffjord,
	rnode,
	anode,
}
