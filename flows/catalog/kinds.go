package catalog

// recipes is the catalogue, in the order in which it is listed.
var recipes = []recipe{
	nice,
	realNVP,
	glow,
	flowPlusPlus,

	maf,
	iaf,
	sumOfSquares,

	planar,
	radial,
	sylvesterOrthogonal,
	sylvesterHouseholder,
	sylvesterTriangular,
	sylvesterCayley,
	sylvesterExponential,
	sylvesterGeneral,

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
