package match

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"sync"
)

// Scorer is a logistic regression: the sum of a comparison's weighted features is the log odds of one fault.
type Scorer struct {
	Weights Features
	// Join is the log odds from which a submission joins, and Sure that from which the match may be acted on.
	Join, Sure float64
}

// Score gives the log odds.
func (s *Scorer) Score(f *Features) float64 {
	sum := 0.0
	for i, weight := range s.Weights {
		sum += weight * f[i]
	}
	return sum
}

// Weights is everything that is fitted to labelled reports.
type Weights struct {
	// WithEmbedding is for comparisons in which the local model has read both sides, and WordsOnly for the others.
	WithEmbedding, WordsOnly Scorer
	Projection               Projection
}

//go:embed weights.json
var weightsFile []byte

// Fitted returns the weights that `make fit` last wrote.
var Fitted = sync.OnceValue(func() *Weights {
	w := new(Weights)
	if err := json.Unmarshal(weightsFile, w); err != nil {
		panic(fmt.Sprint("weights.json is damaged: ", err))
	}
	return w
})

// MarshalJSON writes the features by name.
func (f Features) MarshalJSON() ([]byte, error) {
	named := map[string]float64{}
	for i, name := range FeatureNames {
		named[name] = f[i]
	}
	return json.Marshal(named)
}

// UnmarshalJSON reverses MarshalJSON.
func (f *Features) UnmarshalJSON(data []byte) error {
	var named map[string]float64
	err := json.Unmarshal(data, &named)
	for i, name := range FeatureNames {
		f[i] = named[name]
	}
	return err
}

// MarshalJSON writes four bytes for each dimension, in base 64.
func (v Vector) MarshalJSON() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, v[:])
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON reverses MarshalJSON.
func (v *Vector) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	return binary.Read(bytes.NewReader(data), binary.LittleEndian, v[:])
}
