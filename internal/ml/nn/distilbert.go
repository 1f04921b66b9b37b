package nn

import (
	"encoding/json"
	"slices"
)

// distilBERT is BERT under other names, and without segments. It is given one segment, whose embedding starts at zero.
// An export adds what that has learned to every position's embedding, which computes the same.
var distilBERT = Architecture{
	class:  "DistilBert",
	prefix: "distilbert.",
	renames: []rename{
		{"transformer.layer.", "encoder.layer."},
		{"attention.q_lin.", "attention.self.query."},
		{"attention.k_lin.", "attention.self.key."},
		{"attention.v_lin.", "attention.self.value."},
		{"attention.out_lin.", "attention.output.dense."},
		{"sa_layer_norm.", "attention.output.LayerNorm."},
		{"ffn.lin1.", "intermediate.dense."},
		{"ffn.lin2.", "output.dense."},
		{"output_layer_norm.", "output.LayerNorm."},
		{"vocab_transform.", headPrefix + "transform.dense."},
		{"vocab_layer_norm.", headPrefix + "transform.LayerNorm."},
		{"vocab_projector.weight", headPrefix + "decoder.weight"},
		{"vocab_projector.bias", headPrefix + "bias"},
	},
	parse:      parseDistilBERTConfig,
	classifier: classifierLayout{"pre_classifier.", "classifier.", ReLU},
	afterImport: func(named Arrays, c BERTConfig) {
		if len(named[positionsName].Data) >= c.Hidden { // so that the file backs the size
			named[segmentsName] = matrix(make([]float32, c.Hidden), c.Hidden)
		}
	},
	beforeExport: func(named Arrays, c BERTConfig) {
		positions := slices.Clone(named[positionsName].Data)
		segment := named[segmentsName].Data
		for i := range positions {
			positions[i] += segment[i%c.Hidden]
		}
		named[positionsName] = matrix(positions, c.Hidden)
		delete(named, segmentsName)
	},
}

func parseDistilBERTConfig(config []byte) (BERTConfig, error) {
	file := struct {
		Vocabulary       int       `json:"vocab_size"`
		Hidden           int       `json:"dim"`
		Layers           int       `json:"n_layers"`
		Heads            int       `json:"n_heads"`
		FeedForward      int       `json:"hidden_dim"`
		Positions        int       `json:"max_position_embeddings"`
		Segments         int       `json:"-"`
		Activation       string    `json:"activation"`
		Dropout          float64   `json:"dropout"`
		AttentionDropout float64   `json:"attention_dropout"`
		Epsilon          float64   `json:"-"`
		Relative         *Relative `json:"-"`
	}(bertBase)
	file.Layers = 6
	file.Segments = 1
	err := json.Unmarshal(config, &file)
	return BERTConfig(file), err
}
