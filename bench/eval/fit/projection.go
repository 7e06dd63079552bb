package fit

import (
	"math"

	"earshot/internal/dedupe/match"
)

const (
	styles     = 32
	powerSteps = 20
)

// projection finds the directions in which reports of one fault differ most, and shrinks each until they differ no
// more there than in the rest. This is within-class covariance normalisation, kept to the strongest directions.
func projection(products []Product) (p match.Projection) {
	var all []*match.Vector
	var covariance [match.Dimensions]match.Vector
	for _, product := range products {
		for _, vectors := range product.byFault() {
			all = append(all, vectors...)
			centre := mean(vectors)
			for _, v := range vectors {
				deviation := *v
				deviation.Add(&centre, -1)
				for i := range covariance {
					covariance[i].Add(&deviation, deviation[i])
				}
			}
		}
	}
	p.Mean = mean(all)

	// The mean variance is added to each, so that chance differences between them count for little.
	var floor float64
	for i := range covariance {
		floor += float64(covariance[i][i]) / match.Dimensions
	}
	directions, variances := principal(&covariance, styles+1)
	for i, direction := range directions[:styles] {
		kept := math.Sqrt((variances[styles] + floor) / (variances[i] + floor))
		var style match.Vector
		style.Add(&direction, float32(math.Sqrt(max(0, 1-kept))))
		p.Styles = append(p.Styles, style)
	}
	return p
}

// byFault groups the embeddings, in the order in which the faults first appear.
func (p Product) byFault() (groups [][]*match.Vector) {
	places := map[string]int{}
	for _, r := range p {
		if _, seen := places[r.Fault]; !seen {
			places[r.Fault], groups = len(groups), append(groups, nil)
		}
		groups[places[r.Fault]] = append(groups[places[r.Fault]], match.VectorOf(r.Doc.Embedding))
	}
	return groups
}

func mean(vectors []*match.Vector) (sum match.Vector) {
	for _, v := range vectors {
		sum.Add(v, 1/float32(len(vectors)))
	}
	return sum
}

// principal finds a symmetric matrix's greatest eigenvalues and their vectors, by power iteration.
func principal(matrix *[match.Dimensions]match.Vector, count int) (vectors []match.Vector, values []float64) {
	for n := range count {
		v, value := matrix[n], 0.0
		for range powerSteps {
			var next match.Vector
			for i := range next {
				next[i] = matrix[i].Dot(&v)
			}
			for i := range vectors {
				next.Add(&vectors[i], -next.Dot(&vectors[i]))
			}
			value = float64(next.Dot(&v))
			next.Normalize()
			v = next
		}
		vectors, values = append(vectors, v), append(values, value)
	}
	return vectors, values
}
