package region

const lloydSteps = 5

// split halves the points by two-means, over and over, into at most the given
// number of clusters, each with enough points to give a covariance.
func split(points [][]float64, scale []float64, clusters int) [][][]float64 {
	enough := max(fewestPoints, 5*len(scale))
	if clusters < 2 || len(points) < 4*enough {
		return [][][]float64{points}
	}
	middle := centre(points)
	a := farthest(points, middle, scale)
	b := make([]float64, len(a))
	for d := range b {
		b[d] = 2*middle[d] - a[d]
	}
	var nearA, nearB [][]float64
	for range lloydSteps {
		nearA, nearB = nearA[:0], nearB[:0]
		for _, point := range points {
			if separation(point, a, scale) < separation(point, b, scale) {
				nearA = append(nearA, point)
			} else {
				nearB = append(nearB, point)
			}
		}
		if min(len(nearA), len(nearB)) < enough {
			return [][][]float64{points}
		}
		a, b = centre(nearA), centre(nearB)
	}
	return append(split(nearA, scale, clusters/2), split(nearB, scale, clusters/2)...)
}

func farthest(points [][]float64, from, scale []float64) []float64 {
	best, most := points[0], 0.0
	for _, point := range points {
		if s := separation(point, from, scale); s > most {
			best, most = point, s
		}
	}
	return best
}

func separation(a, b, scale []float64) float64 {
	total := 0.0
	for d, s := range scale {
		gap := (a[d] - b[d]) / s
		total += gap * gap
	}
	return total
}
