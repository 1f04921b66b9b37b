package nn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Architecture is an encoder of Hugging Face's transformers that [BERT] can compute.
// It translates that model's config.json and the names of its weights.
type Architecture struct {
	// class begins the names of its classes in transformers, and prefix those of its encoder's weights.
	class, prefix string
	renames       []rename
	parse         func(config []byte) (BERTConfig, error)
	classifier    classifierLayout
	// afterImport and beforeExport, if set, change weights that have BERT's names without a prefix.
	afterImport, beforeExport func(Arrays, BERTConfig)
}

// architectures has each by its model_type.
var architectures = map[string]Architecture{
	"bert":        plainBERT,
	"roberta":     roberta("Roberta"),
	"xlm-roberta": roberta("XLMRoberta"),
	"distilbert":  distilBERT,
	"deberta-v2":  deBERTa,
}

var plainBERT = Architecture{
	class:      "Bert",
	prefix:     "bert.",
	parse:      parseBERTConfig,
	classifier: classifierLayout{pooler: "bert.pooler.dense.", output: "classifier.", activation: Tanh},
}

// ModelTypes lists the architectures.
func ModelTypes() []string { return slices.Sorted(maps.Keys(architectures)) }

// ParseConfig reads a config.json. One without a model_type is a BERT's, since the oldest have none.
func ParseConfig(config []byte) (Architecture, BERTConfig, error) {
	var file struct {
		ModelType string `json:"model_type"`
	}
	if err := json.Unmarshal(config, &file); err != nil {
		return Architecture{}, BERTConfig{}, err
	}
	a, ok := architectures[cmp.Or(file.ModelType, "bert")]
	if !ok {
		supported := strings.Join(ModelTypes(), ", ")
		return a, BERTConfig{}, fmt.Errorf("its model_type is %q, and only %s are supported", file.ModelType, supported)
	}
	c, err := a.parse(config)
	if err != nil {
		return a, c, err
	}
	return a, c, c.Check()
}

// Class names the class of transformers that loads some exported weights.
func (a Architecture) Class(w BERTWeights) string {
	switch {
	case w.Head != nil:
		return a.class + "ForMaskedLM"
	case w.Classifier != nil:
		return a.class + "ForSequenceClassification"
	}
	return a.class + "Model"
}

// rename pairs a part of a weight's name in an architecture with the same part in BERT.
type rename struct{ own, bert string }

// renamers returns what turns the architecture's names into BERT's, and what turns them back.
func (a Architecture) renamers() (toBERT, fromBERT *strings.Replacer) {
	var forward, backward []string
	for _, r := range a.renames {
		forward = append(forward, r.own, r.bert)
		backward = append(backward, r.bert, r.own)
	}
	return strings.NewReplacer(forward...), strings.NewReplacer(backward...)
}

// Import sorts the weights of a checkpoint, and names every one that is missing, misshapen or extra.
func (a Architecture) Import(file Arrays, c BERTConfig) (BERTWeights, error) {
	named := Arrays{}
	toBERT, _ := a.renamers()
	for name, array := range file {
		named[toBERT.Replace(strings.TrimPrefix(name, a.prefix))] = array
	}
	if a.afterImport != nil {
		a.afterImport(named, c)
	}
	w, err := importBERT(named, c)
	if err != nil {
		return w, err
	}
	w.Classifier = a.classifier.find(file, c)
	return w, w.Check(c)
}

// Export returns the weights under the names that transformers gives them.
func (a Architecture) Export(w BERTWeights, c BERTConfig) Arrays {
	named := w.export()
	if a.beforeExport != nil {
		a.beforeExport(named, c)
	}
	file := Arrays{}
	_, fromBERT := a.renamers()
	for name, array := range named {
		prefix := a.prefix
		if strings.HasPrefix(name, headPrefix) {
			prefix = ""
		}
		file[prefix+fromBERT.Replace(name)] = array
	}
	if w.Classifier != nil {
		Put(file, a.classifier.pooler, w.Classifier.Pooler)
		Put(file, a.classifier.output, w.Classifier.Output)
	}
	return file
}
