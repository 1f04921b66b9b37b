package nn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Architecture is an encoder of transformers that [BERT] can compute. It translates that model's config.json and weights.
type Architecture struct {
	// class begins the names of its classes in transformers, and prefix those of its encoder's weights.
	class, prefix string
	// renames pairs parts of its weights' names with BERT's.
	renames    [][2]string
	parse      func(config []byte) (BERTConfig, error)
	classifier classifierLayout
	// afterImport and beforeExport, if set, change weights that have BERT's names without a prefix.
	afterImport, beforeExport func(Arrays, BERTConfig)
}

// architectures has each by its model_type.
var architectures = map[string]Architecture{
	"bert":        {class: "Bert", prefix: "bert.", parse: parseBERTConfig, classifier: classifierLayout{"bert.pooler.dense.", "classifier.", Tanh}},
	"roberta":     roberta("Roberta"),
	"xlm-roberta": roberta("XLMRoberta"),
	"distilbert":  distilBERT,
	"deberta-v2":  deBERTa,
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
		return a, BERTConfig{}, fmt.Errorf("its model_type is %q, and only %s are supported", file.ModelType, strings.Join(ModelTypes(), ", "))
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

// replacer renames weights from one side of the pairs to the other.
func (a Architecture) replacer(from, to int) *strings.Replacer {
	var pairs []string
	for _, names := range a.renames {
		pairs = append(pairs, names[from], names[to])
	}
	return strings.NewReplacer(pairs...)
}

// Import sorts the weights of a checkpoint, and names every one that is missing, misshapen or extra.
func (a Architecture) Import(file Arrays, c BERTConfig) (BERTWeights, error) {
	named, rename := Arrays{}, a.replacer(0, 1)
	for name, array := range file {
		named[rename.Replace(strings.TrimPrefix(name, a.prefix))] = array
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
	file, rename := Arrays{}, a.replacer(1, 0)
	for name, array := range named {
		prefix := a.prefix
		if strings.HasPrefix(name, headPrefix) {
			prefix = ""
		}
		file[prefix+rename.Replace(name)] = array
	}
	if w.Classifier != nil {
		Put(file, a.classifier.pooler, w.Classifier.Pooler)
		Put(file, a.classifier.output, w.Classifier.Output)
	}
	return file
}
