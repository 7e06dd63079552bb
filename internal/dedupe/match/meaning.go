package match

import (
	"math"
	"math/bits"
)

// Dimensions is the length of an embedding.
const Dimensions = 384

// Vector has a number for each dimension of an embedding.
type Vector [Dimensions]float32

// VectorOf reads an embedding, which has a signed byte for each dimension, and scales it to length 1.
func VectorOf(embedding []byte) *Vector {
	v := new(Vector)
	for i, b := range embedding {
		v[i] = float32(int8(b))
	}
	v.Normalize()
	return v
}

// Dot is the dot product.
func (v *Vector) Dot(other *Vector) float32 {
	var a, b, c, d float32
	for i := 0; i < Dimensions; i += 4 {
		a += v[i] * other[i]
		b += v[i+1] * other[i+1]
		c += v[i+2] * other[i+2]
		d += v[i+3] * other[i+3]
	}
	return a + b + c + d
}

// Add adds a multiple of another vector.
func (v *Vector) Add(other *Vector, times float32) {
	for i := range v {
		v[i] += other[i] * times
	}
}

// Normalize scales a vector to length 1.
func (v *Vector) Normalize() {
	if length := math.Sqrt(float64(v.Dot(v))); length > 0 {
		scale := float32(1 / length)
		for i := range v {
			v[i] *= scale
		}
	}
}

// Projection takes out of an embedding what does not tell faults apart.
type Projection struct {
	// Mean is what all reports about APIs have in common.
	Mean Vector
	// Styles are the directions in which reports of one fault differ most, such as length and manner.
	// They are at right angles, and the square of each one's length is the share that is taken out.
	Styles []Vector
}

// meaningScale turns a projected embedding into bytes.
const meaningScale = 512

// meaning is a projected embedding. It holds whole numbers, so a sum of many is the same in any order.
type meaning struct {
	signs  signs
	values [Dimensions]int8
}

// signs has a bit for each dimension, for a quick first comparison.
type signs [Dimensions / 64]uint64

// apply returns nil if there is no embedding.
func (p *Projection) apply(embedding []byte) *meaning {
	if len(embedding) != Dimensions {
		return nil
	}
	v := VectorOf(embedding)
	v.Add(&p.Mean, -1)
	for i := range p.Styles {
		v.Add(&p.Styles[i], -v.Dot(&p.Styles[i]))
	}
	v.Normalize()
	m := new(meaning)
	for i, value := range v {
		m.values[i] = int8(max(math.MinInt8, min(math.MaxInt8, math.Round(float64(value*meaningScale)))))
		if value > 0 {
			m.signs[i/64] |= 1 << (i % 64)
		}
	}
	return m
}

// agreement counts the dimensions in which two meanings have the same sign.
func (s *signs) agreement(other *signs) int {
	count := Dimensions
	for i, word := range s {
		count -= bits.OnesCount64(word ^ other[i])
	}
	return count
}

// from returns the direction in which a meaning lies, seen from a centre.
func (m *meaning) from(centre *Vector) *Vector {
	v := new(Vector)
	for i, value := range m.values {
		v[i] = float32(value) - centre[i]
	}
	v.Normalize()
	return v
}
