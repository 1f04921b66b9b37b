package nn

import (
	"encoding/json"
	"errors"
	"fmt"
)

// BERTConfig is the part of Hugging Face's config.json that defines a BERT.
type BERTConfig struct {
	Vocabulary       int     `json:"vocab_size"`
	Hidden           int     `json:"hidden_size"`
	Layers           int     `json:"num_hidden_layers"`
	Heads            int     `json:"num_attention_heads"`
	FeedForward      int     `json:"intermediate_size"`
	Positions        int     `json:"max_position_embeddings"`
	Segments         int     `json:"type_vocab_size"`
	Activation       string  `json:"hidden_act"`
	Dropout          float64 `json:"hidden_dropout_prob"`
	AttentionDropout float64 `json:"attention_probs_dropout_prob"`
	Epsilon          float64 `json:"layer_norm_eps"`
	// Relative is set for DeBERTa, whose own config.json spells it otherwise.
	Relative *Relative `json:"relative,omitempty"`
}

// bertBase has the values that transformers gives to the keys that a config.json leaves out.
var bertBase = BERTConfig{
	Vocabulary:       30522,
	Hidden:           768,
	Layers:           12,
	Heads:            12,
	FeedForward:      3072,
	Positions:        512,
	Segments:         2,
	Activation:       "gelu",
	Dropout:          0.1,
	AttentionDropout: 0.1,
	Epsilon:          1e-12,
}

// parseBERTConfig reads a config.json, and refuses the variants that [BERT] can't compute.
func parseBERTConfig(data []byte) (BERTConfig, error) {
	file := struct {
		BERTConfig
		PositionType string `json:"position_embedding_type"`
		Decoder      bool   `json:"is_decoder"`
	}{BERTConfig: bertBase, PositionType: "absolute"}
	if err := json.Unmarshal(data, &file); err != nil {
		return BERTConfig{}, err
	}
	if file.PositionType != "absolute" {
		err := fmt.Errorf(`position_embedding_type is %q, and only "absolute" is supported`, file.PositionType)
		return BERTConfig{}, err
	}
	if file.Decoder {
		return BERTConfig{}, errors.New("is_decoder is true, and only encoders are supported")
	}
	return file.BERTConfig, nil
}

// Check reports the first setting that no BERT can have.
func (c BERTConfig) Check() error {
	const (
		mostLayers     = 256
		leastPositions = 8
	)
	switch {
	case c.Activation != "gelu":
		return fmt.Errorf("hidden_act is %q, and only \"gelu\" is supported", c.Activation)
	case min(c.Vocabulary, c.Hidden, c.Heads, c.FeedForward, c.Segments) < 1:
		return errors.New(
			"vocab_size, hidden_size, num_attention_heads, intermediate_size and type_vocab_size must be positive")
	case c.Layers < 1 || c.Layers > mostLayers:
		return fmt.Errorf("num_hidden_layers is %d; it must be from 1 to %d", c.Layers, mostLayers)
	case c.Positions < leastPositions:
		return fmt.Errorf("max_position_embeddings is %d; it must be at least %d", c.Positions, leastPositions)
	case c.Relative != nil && (c.Relative.Buckets < 4 || c.Relative.Reach-1 <= c.Relative.Buckets/2):
		return errors.New("position_buckets must be at least 4, and less than twice the longest distance")
	case c.Hidden%c.Heads != 0:
		return fmt.Errorf("hidden_size %d is not a multiple of num_attention_heads %d", c.Hidden, c.Heads)
	case min(c.Dropout, c.AttentionDropout) < 0 || max(c.Dropout, c.AttentionDropout) >= 1 || c.Epsilon <= 0:
		return errors.New("each dropout must be at least 0 and below 1, and layer_norm_eps above 0")
	}
	return nil
}

func (c BERTConfig) transformer() TransformerSpec {
	return TransformerSpec{
		Layers:           c.Layers,
		Hidden:           c.Hidden,
		Heads:            c.Heads,
		HeadWidth:        c.Hidden / c.Heads,
		FeedForward:      c.FeedForward,
		Dropout:          c.Dropout,
		AttentionDropout: c.AttentionDropout,
		Epsilon:          c.Epsilon,
		Relative:         c.Relative,
	}
}
