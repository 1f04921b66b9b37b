package answers

import (
	"fmt"
	"io/fs"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// OpenTokenizer reads the tokenizer of a checkpoint or a model, and refuses one that has more ids than the network.
func OpenTokenizer(files fs.FS, lowercase *bool, c nn.BERTConfig) (*tokenizer.Tokenizer, error) {
	t, err := tokenizer.Open(files, lowercase)
	if err == nil && t.Size() > c.Vocabulary {
		return nil, fmt.Errorf("the tokenizer has %d entries, more than the model's vocab_size of %d",
			t.Size(), c.Vocabulary)
	}
	return t, err
}

// TokenizerFiles returns the files that [OpenTokenizer] reads.
func TokenizerFiles(t *tokenizer.Tokenizer) map[string]folder.Content {
	files := map[string]folder.Content{}
	for name, data := range t.Files() {
		files[name] = folder.Bytes(data)
	}
	return files
}
