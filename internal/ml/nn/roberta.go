package nn

import (
	"encoding/json"
	"fmt"
	"slices"
)

// skippedPositions are the first rows of RoBERTa's position embeddings.
// It counts positions from after its padding token's id, which is 1.
const skippedPositions = 2

// roberta is RoBERTa or XLM-R: BERT with another tokenizer, and positions that start later.
func roberta(class string) Architecture {
	return Architecture{
		class:  class,
		prefix: "roberta.",
		renames: []rename{
			{"lm_head.dense.", headPrefix + "transform.dense."},
			{"lm_head.layer_norm.", headPrefix + "transform.LayerNorm."},
			{"lm_head.", headPrefix},
		},
		parse:      parseRoBERTaConfig,
		classifier: classifierLayout{"classifier.dense.", "classifier.out_proj.", Tanh},
		afterImport: func(named Arrays, c BERTConfig) {
			if all := named[positionsName]; len(all.Data) == (c.Positions+skippedPositions)*c.Hidden {
				named[positionsName] = matrix(all.Data[skippedPositions*c.Hidden:], c.Hidden)
			}
		},
		beforeExport: func(named Arrays, c BERTConfig) {
			skipped := make([]float32, skippedPositions*c.Hidden)
			named[positionsName] = matrix(slices.Concat(skipped, named[positionsName].Data), c.Hidden)
		},
	}
}

func parseRoBERTaConfig(config []byte) (BERTConfig, error) {
	file := struct {
		Pad int `json:"pad_token_id"`
	}{Pad: 1}
	if err := json.Unmarshal(config, &file); err != nil {
		return BERTConfig{}, err
	}
	if file.Pad != skippedPositions-1 {
		return BERTConfig{}, fmt.Errorf("pad_token_id is %d, and only RoBERTa's own 1 is supported", file.Pad)
	}
	c, err := parseBERTConfig(config)
	c.Positions -= skippedPositions
	return c, err
}
