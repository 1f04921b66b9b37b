package nn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/weights"
)

// BERTWeights holds a checkpoint's parts, under the names that this package gives them.
type BERTWeights struct {
	// Encoder is for [NewBERT].
	Encoder Arrays
	// Pooler has a linear layer's weight and bias, and Head is for [NewMLMHead]. Either may be nil.
	Pooler, Head Arrays
	// Classifier is nil unless the checkpoint classifies sequences.
	Classifier *Classifier
}

// WordEmbeddings names the largest weight of an encoder.
const WordEmbeddings = "embeddings.word_embeddings.weight"

const (
	poolerPrefix  = "pooler.dense."
	headPrefix    = "cls.predictions."
	positionsName = "embeddings.position_embeddings.weight"
	segmentsName  = "embeddings.token_type_embeddings.weight"
)

var projections = [3]string{"query", "key", "value"}

// importBERT sorts weights that have BERT's names, without a prefix.
// They may end in gamma and beta. Heads for other tasks are left out, and so is an
// MLM head whose decoder is not the word embeddings.
func importBERT(file Arrays, c BERTConfig) (BERTWeights, error) {
	named := Arrays{}
	modern := strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")
	for name, array := range file {
		named[modern.Replace(name)] = array
	}
	delete(named, "embeddings.position_ids")
	delete(named, "embeddings.token_type_ids")
	w := BERTWeights{Encoder: Arrays{}, Pooler: Below(named, poolerPrefix), Head: Below(named, headPrefix)}
	for _, prefix := range []string{"embeddings.", "encoder."} {
		Put(w.Encoder, prefix, Below(named, prefix))
	}
	if len(w.Encoder) == 0 {
		return w, errors.New("it has none of its model_type's weights, such as " + WordEmbeddings)
	}
	w.tieDecoder()

	var problems []error
	hidden := int64(c.Hidden)
	for layer := range c.Layers {
		problems = append(problems, joinProjections(w.Encoder, layer, "weight", []int64{hidden, hidden}))
		problems = append(problems, joinProjections(w.Encoder, layer, "bias", []int64{hidden}))
	}
	return w, errors.Join(problems...)
}

// tieDecoder drops the copies that a file may hold of the word embeddings and the head's bias.
// A file may also hold only the copy.
func (w *BERTWeights) tieDecoder() {
	if bias, ok := w.Head["decoder.bias"]; ok {
		w.Head["bias"] = bias
	}
	decoder, stored := w.Head["decoder.weight"]
	delete(w.Head, "decoder.bias")
	delete(w.Head, "decoder.weight")
	if !stored {
		return
	}
	words, ok := w.Encoder[WordEmbeddings]
	if !ok {
		w.Encoder[WordEmbeddings] = decoder
	} else if !slices.Equal(words.Data, decoder.Data) {
		w.Head = nil
	}
}

// joinProjections replaces a layer's query, key and value with qkv. The kind is "weight" or "bias".
func joinProjections(encoder Arrays, layer int, kind string, shape []int64) error {
	name := func(part string) string {
		return fmt.Sprintf("encoder.layer.%d.attention.self.%s.%s", layer, part, kind)
	}
	var parts [][]float32
	var problems []error
	for _, part := range projections {
		array, ok := encoder[name(part)]
		if !ok {
			problems = append(problems, fmt.Errorf("weight %s is missing", name(part)))
		} else if !slices.Equal(array.Shape, shape) {
			problems = append(problems, fmt.Errorf("weight %s has shape %v, not %v", name(part), array.Shape, shape))
		}
		parts = append(parts, array.Data)
		delete(encoder, name(part))
	}
	joinedShape := slices.Clone(shape)
	joinedShape[0] *= 3
	encoder[name("qkv")] = weights.Array{Shape: joinedShape, Data: slices.Concat(parts...)}
	return errors.Join(problems...)
}

// export returns the weights under the names of transformers' BertForMaskedLM, without a prefix.
// They include the pooler if there is one.
func (w BERTWeights) export() Arrays {
	file := Arrays{}
	for name, array := range w.Encoder {
		if !strings.Contains(name, ".qkv.") {
			file[name] = array
			continue
		}
		shape := slices.Clone(array.Shape)
		shape[0] /= 3
		n := len(array.Data) / 3
		for i, part := range projections {
			file[strings.Replace(name, "qkv", part, 1)] = weights.Array{Shape: shape, Data: array.Data[i*n : (i+1)*n]}
		}
	}
	Put(file, poolerPrefix, w.Pooler)
	Put(file, headPrefix, w.Head)
	return file
}

// Check names every weight that is missing, misshapen or extra.
func (w BERTWeights) Check(c BERTConfig) error {
	if _, err := Outline(0, func(root Path) { NewBERT(root.From(w.Encoder), c, 0) }); err != nil {
		return err
	}
	// Whole names, so that an error gives the name that the file has.
	rest := Arrays{}
	Put(rest, poolerPrefix, w.Pooler)
	Put(rest, headPrefix, w.Head)
	_, err := Outline(0, func(root Path) {
		root = root.From(rest)
		if w.Pooler != nil {
			NewLinear(root.Sub("pooler.dense"), c.Hidden, c.Hidden)
		}
		if w.Head != nil {
			NewMLMHead(root.Sub("cls.predictions"), BERTEmbedding{}, c, c.Hidden, nil)
		}
	})
	return err
}
