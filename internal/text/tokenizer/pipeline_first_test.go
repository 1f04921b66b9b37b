package tokenizer

import (
	"os"
	"strings"
	"testing"
)

func TestAVocabularyDoesNotHideAPipelineThatIsNotBERTs(t *testing.T) {
	_, err := Open(os.DirFS("testdata/vocab-hides-pipeline"), nil)
	if err == nil || !strings.Contains(err.Error(), "only with BERT's own") {
		t.Errorf("got %v", err)
	}
}
