package answers

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// oldModel is the manifest of formats 1 and 2.
type oldModel struct {
	*Model
	Items   []oldItem `json:"items"`
	NewItem *oldItem  `json:"new_item"`
}

type oldItem struct {
	Item
	// Weights has those of the network, of tfidf and of ridge.
	Weights [3]float64 `json:"weights"`
}

// upgrade decodes a manifest of any format into m, and returns the arrays of its methods.
func upgrade(c folder.Contents, m *Model) (nn.Arrays, error) {
	if c.Format == folder.Format {
		arrays, _, err := weights.Read(c.Files, methodsFile)
		return arrays, cmp.Or(c.Decode(m), err)
	}
	old := oldModel{Model: m}
	ngrams, _, err := weights.Read(c.Files, "ngrams.safetensors")
	if err := cmp.Or(c.Decode(&old), err); err != nil {
		return nil, err
	}
	markup, err := oldMarkup(c.Input)
	arrays := nn.Arrays{}
	for i, it := range old.Items {
		// One set of n-grams served both methods, and the names of ridge's own arrays began with its name.
		own := nn.Below(ngrams, fmt.Sprint(i, "."))
		nn.Put(arrays, fmt.Sprint(i, ".tfidf."), own)
		nn.Put(arrays, fmt.Sprint(i, ".ridge."), own)
		nn.Put(arrays, fmt.Sprint(i, "."), own)
		m.Items = append(m.Items, it.upgrade(own, markup))
	}
	if old.NewItem != nil {
		m.NewItem = old.NewItem.upgrade(nil, markup)
	}
	return arrays, err
}

func (old oldItem) upgrade(ngrams nn.Arrays, markup string) *Item {
	hasNetwork := old.Encoder != NoEncoder || len(old.Levels) == 1
	_, hasRidge := ngrams["ridge.line"]
	has := []bool{hasNetwork, len(ngrams) > 0, hasRidge}
	for i, name := range []string{"network", "tfidf", "ridge"} {
		if has[i] {
			member, _ := Methods.Member(name, old.Weights[i]) // Each of these names is in the catalogue.
			old.Blend = append(old.Blend, member)
		}
	}
	old.Markup = markup
	return &old.Item
}

// oldMarkup reads it from the settings for files, since only their reader knew it.
func oldMarkup(input json.RawMessage) (string, error) {
	type settings struct{ Markup string }
	var data struct {
		settings
		Tables struct{ Train settings }
	}
	if err := json.Unmarshal(input, &data); err != nil {
		return "", fmt.Errorf("%s is damaged: %w", folder.InputFile, err)
	}
	return cmp.Or(data.Tables.Train.Markup, data.Markup), nil
}
