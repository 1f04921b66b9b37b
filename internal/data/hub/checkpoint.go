package hub

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const configFile = "config.json"

// shardIndex lists the files of weights that are saved in several.
const shardIndex = "model.safetensors.index.json"

// ModelTypes lists the architectures that are accepted.
var ModelTypes = []string{"bert", "roberta", "xlm-roberta", "distilbert", "deberta-v2"}

// A part of a checkpoint is the first of its named files that exists.
type part struct {
	names    []string
	optional bool
}

// A fileSet is the parts that a caller wants besides config.json, smallest first.
type fileSet struct {
	parts      []part
	hasWeights bool
}

var (
	tokenizerOnly = fileSet{parts: []part{
		{names: []string{"vocab.txt", "tokenizer.json"}},
		{names: []string{"tokenizer_config.json"}, optional: true},
		{names: []string{"added_tokens.json"}, optional: true},
		{names: []string{"tokenizer.json"}, optional: true},
	}}
	weightsPart     = part{names: []string{"model.safetensors", shardIndex, "pytorch_model.bin"}}
	wholeCheckpoint = fileSet{
		parts:      append(slices.Clone(tokenizerOnly.parts), weightsPart),
		hasWeights: true,
	}
)

// check fails unless a folder has the part whole, or may do without it.
func (p part) check(dir string) error {
	for _, name := range p.names {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			continue
		}
		if name == shardIndex {
			return checkShards(dir)
		}
		return checkContent(dir, name)
	}
	if p.optional {
		return nil
	}
	usual := slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return name == shardIndex })
	return fmt.Errorf("the model has no %s", strings.Join(usual, " or "))
}

func checkShards(dir string) error {
	shards, err := Shards(dir)
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if err := checkContent(dir, shard); err != nil {
			return err
		}
	}
	return nil
}

// checkContent refuses the stub that a clone without Git LFS has in a large file's place.
func checkContent(dir, name string) error {
	const pointer = "version https://git-lfs.github.com/spec/"
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	start := make([]byte, len(pointer))
	n, _ := io.ReadFull(file, start) // a shorter file is no pointer
	if string(start[:n]) == pointer {
		return fmt.Errorf("%s is a Git LFS pointer, and not the file itself; "+
			"run git lfs pull in that folder, or give the model's name on the hub", name)
	}
	return nil
}

// Shards lists the files of a checkpoint whose weights are saved in several.
// The error wraps [fs.ErrNotExist] if they aren't.
func Shards(dir string) ([]string, error) {
	encoded, err := os.ReadFile(filepath.Join(dir, shardIndex))
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(encoded, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", shardIndex, err)
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	for _, name := range shards {
		if !validShard.MatchString(name) {
			return nil, fmt.Errorf("%s names %q, which is not a file of weights beside it", shardIndex, name)
		}
	}
	return shards, nil
}

var validShard = regexp.MustCompile(`^\w[\w.-]*\.safetensors$`)

func (n fileSet) check(dir string) error {
	if err := n.checkArchitecture(dir); err != nil {
		return err
	}
	for _, p := range n.parts {
		if err := p.check(dir); err != nil {
			return err
		}
	}
	return nil
}

type architectureError string

func (e architectureError) Error() string {
	return fmt.Sprintf("its model_type is %q, and only %s are supported; try google-bert/bert-base-uncased",
		string(e), strings.Join(ModelTypes, ", "))
}

// checkArchitecture accepts a config without a model_type, since the oldest BERTs have none.
func (n fileSet) checkArchitecture(dir string) error {
	if !n.hasWeights {
		return nil
	}
	encoded, err := os.ReadFile(filepath.Join(dir, configFile))
	if err != nil {
		return fmt.Errorf("not a checkpoint: %w", err)
	}
	var config struct {
		ModelType string `json:"model_type"`
	}
	if err := json.Unmarshal(encoded, &config); err != nil {
		return fmt.Errorf("%s: %w", configFile, err)
	}
	if config.ModelType != "" && !slices.Contains(ModelTypes, config.ModelType) {
		return architectureError(config.ModelType)
	}
	return nil
}
