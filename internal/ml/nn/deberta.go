package nn

import (
	"encoding/json"
	"fmt"
	"strings"
)

// deBERTa is DeBERTa-v3, which transformers calls deberta-v2.
// It is BERT with [Relative] attention in place of positions and segments.
var deBERTa = Architecture{
	class:  "DebertaV2",
	prefix: "deberta.",
	renames: []rename{
		{"self.query_proj.", "self.query."},
		{"self.key_proj.", "self.key."},
		{"self.value_proj.", "self.value."},
	},
	parse:      parseDeBERTaConfig,
	classifier: classifierLayout{"pooler.dense.", "classifier.", GELU},
	// Some checkpoints have positions that nothing reads. A classifier's pooler has another activation than BERT's.
	afterImport: func(named Arrays, _ BERTConfig) {
		for name := range named {
			if name == positionsName || strings.HasPrefix(name, poolerPrefix) {
				delete(named, name)
			}
		}
	},
}

func parseDeBERTaConfig(config []byte) (BERTConfig, error) {
	c, err := parseBERTConfig(config)
	if err != nil {
		return c, err
	}
	file := struct {
		Relative      bool    `json:"relative_attention"`
		Terms         any     `json:"pos_att_type"`
		SharesKeys    bool    `json:"share_att_key"`
		Norm          string  `json:"norm_rel_ebd"`
		HasPositions  bool    `json:"position_biased_input"`
		Segments      int     `json:"type_vocab_size"`
		Buckets       int     `json:"position_buckets"`
		Reach         int     `json:"max_relative_positions"`
		Convolution   int     `json:"conv_kernel_size"`
		EmbeddingSize int     `json:"embedding_size"`
		Epsilon       float64 `json:"layer_norm_eps"`
	}{HasPositions: true, EmbeddingSize: c.Hidden, Epsilon: 1e-7}
	if err := json.Unmarshal(config, &file); err != nil {
		return c, err
	}
	terms := fmt.Sprint(file.Terms) // a list, or names joined by "|"
	for _, setting := range []struct {
		key  string
		isV3 bool
	}{
		{"relative_attention", file.Relative},
		{"pos_att_type", strings.Contains(terms, "c2p") && strings.Contains(terms, "p2c")},
		{"share_att_key", file.SharesKeys},
		{"norm_rel_ebd", file.Norm == "layer_norm"},
		{"position_biased_input", !file.HasPositions},
		{"type_vocab_size", file.Segments == 0},
		{"conv_kernel_size", file.Convolution == 0},
		{"embedding_size", file.EmbeddingSize == c.Hidden},
	} {
		if !setting.isV3 {
			return c, fmt.Errorf("its %s is not DeBERTa-v3's, and no other DeBERTa is supported", setting.key)
		}
	}
	if file.Reach < 1 {
		file.Reach = c.Positions
	}
	c.Segments = 1
	c.Epsilon = file.Epsilon
	c.Relative = &Relative{Buckets: file.Buckets, Reach: file.Reach}
	return c, nil
}
