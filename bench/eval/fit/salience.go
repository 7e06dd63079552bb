package fit

import "math"

const (
	// priorRate is about how often a word of one report is in another report of the same fault.
	priorRate = 0.3
	// priorWeight is how many sightings it takes to move a word halfway from the usual to its own rate.
	priorWeight = 8
	// salienceExponent tempers the rates.
	salienceExponent = 0.75
	// leastProducts keeps out the words of one product's trade.
	leastProducts = 2
)

// salience weighs each word by how often the other reports of its fault use it too. "Twice" and "timezone" tell of the
// fault, and "yesterday" and "nightly" only of the reporter, though all four may be equally rare.
func salience(products []Product) map[uint32]float64 {
	shared, sightings, spread := map[uint32]float64{}, map[uint32]float64{}, map[uint32]int{}
	for _, product := range products {
		seen := map[uint32]bool{}
		for _, reports := range product.byFault() {
			if len(reports) == 1 {
				continue
			}
			users := map[uint32]float64{}
			for _, r := range reports {
				for _, word := range r.Doc.Profile.Words() {
					users[word]++
				}
			}
			for word, count := range users {
				shared[word] += count * (count - 1) / float64(len(reports)-1)
				sightings[word] += count
				seen[word] = true
			}
		}
		for word := range seen {
			spread[word]++
		}
	}
	weights := map[uint32]float64{}
	for word, count := range sightings {
		if spread[word] >= leastProducts {
			rate := (shared[word] + priorRate*priorWeight) / (count + priorWeight)
			weights[word] = round(math.Pow(rate/priorRate, salienceExponent))
		}
	}
	return weights
}
