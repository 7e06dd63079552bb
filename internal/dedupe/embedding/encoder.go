package embedding

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/go-huggingface/hub"
	"github.com/gomlx/go-huggingface/models/transformer"
	"github.com/gomlx/go-huggingface/tokenizers/api"
	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
)

const (
	// maxTokens is how much of a text is read. Time grows in step with it.
	maxTokens = 128
	// padTo keeps the lengths few, since each is compiled.
	padTo = 8
	// backendOptions gives each text one core, and skips a probe of memory's speed that takes 256 MB.
	backendOptions = "ops_sequential,intra_call_parallelism=1,no_probe"
)

// encoder runs the model.
type encoder struct {
	tokenizer *hftokenizer.Tokenizer
	exec      *model.Exec
}

func newEncoder(dir string) (*encoder, error) {
	// The library finds no files in a folder that is a link.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	tokenizer, err := hftokenizer.NewFromFile(&api.Config{}, filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, fmt.Errorf("read the tokenizer: %w", err)
	}
	backend, err := gobackend.New(backendOptions)
	if err != nil {
		return nil, err
	}
	network, err := transformer.LoadModel(hub.NewLocal(dir))
	if err != nil {
		return nil, fmt.Errorf("read the model: %w", err)
	}
	weights := model.NewStore()
	if err := network.WithMMap(false).LoadStore(backend, weights); err != nil {
		return nil, fmt.Errorf("read the weights: %w", err)
	}
	exec, err := model.NewExec(backend, weights, network.SentenceEmbeddingGraph)
	if err != nil {
		return nil, err
	}
	// Donated weights are constants, so they are laid out for multiplication once, and not for every text.
	return &encoder{tokenizer, exec.DonateStore()}, nil
}

// encode returns a signed byte for each dimension. Only the direction means anything.
func (e *encoder) encode(text string) ([]byte, error) {
	ids := e.tokenizer.Encode(text)
	if len(ids) > maxTokens {
		// The last token marks the end.
		ids = append(ids[:maxTokens-1], ids[len(ids)-1])
	}
	tokens := make([]int32, (len(ids)+padTo-1)/padTo*padTo)
	for i, id := range ids {
		tokens[i] = int32(id)
	}
	output, err := e.exec.Call1([][]int32{tokens}, []int32{int32(len(ids))})
	if err != nil {
		return nil, err
	}
	defer output.MustFinalizeAll()
	values, err := tensors.CopyFlatData[float32](output)
	if err != nil {
		return nil, err
	}
	scale := math.MaxInt8 / float64(max(slices.Max(values), -slices.Min(values)))
	embedding := make([]byte, len(values))
	for i, value := range values {
		embedding[i] = byte(int8(math.Round(float64(value) * scale)))
	}
	return embedding, nil
}
