package fit

import (
	"math"

	"earshot/internal/dedupe/match"
)

const (
	// ridge pulls the weights towards zero, which matters for features that few examples have.
	ridge       = 0.5
	newtonSteps = 12
)

// regress fits a logistic regression by Newton's method.
func regress(examples []example) match.Features {
	var scorer match.Scorer
	for range newtonSteps {
		var gradient match.Features
		var hessian [len(gradient)]match.Features
		for i, weight := range scorer.Weights {
			gradient[i], hessian[i][i] = -ridge*weight, ridge
		}
		for _, e := range examples {
			chance := 1 / (1 + math.Exp(-scorer.Score(&e.Features)))
			miss := -chance
			if e.same {
				miss++
			}
			for i, x := range &e.Features {
				if x == 0 {
					continue
				}
				gradient[i] += miss * x
				slope := chance * (1 - chance) * x
				for j, y := range &e.Features {
					hessian[i][j] += slope * y
				}
			}
		}
		for i, step := range solve(hessian[:], gradient) {
			scorer.Weights[i] += step
		}
	}
	for i, weight := range scorer.Weights {
		scorer.Weights[i] = round(weight)
	}
	return scorer.Weights
}

// solve finds x in ax = b by elimination. The matrix is positive definite, so no rows need be swapped.
func solve(a []match.Features, b match.Features) match.Features {
	for pivot := range a {
		for row := range a {
			if row == pivot {
				continue
			}
			times := a[row][pivot] / a[pivot][pivot]
			for column := range b {
				a[row][column] -= times * a[pivot][column]
			}
			b[row] -= times * b[pivot]
		}
	}
	for i := range b {
		b[i] /= a[i][i]
	}
	return b
}
