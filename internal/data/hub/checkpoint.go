package hub

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const configFile = "config.json"

// A part of a checkpoint is the first of its named files that exists.
type part struct {
	names    []string
	optional bool
}

// parts follow config.json, smallest first.
var parts = []part{
	{names: []string{"vocab.txt"}},
	{names: []string{"tokenizer_config.json"}, optional: true},
	{names: []string{"model.safetensors", "pytorch_model.bin"}},
}

func (p part) check(dir string) error {
	if p.optional {
		return nil
	}
	for _, name := range p.names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("the model has no %s", strings.Join(p.names, " or "))
}

func checkFolder(dir string) error {
	if err := checkArchitecture(dir); err != nil {
		return err
	}
	for _, p := range parts {
		if err := p.check(dir); err != nil {
			return err
		}
	}
	return nil
}

type architectureError string

func (e architectureError) Error() string {
	return fmt.Sprintf("its model_type is %q, and only \"bert\" is supported; try google-bert/bert-base-uncased", string(e))
}

// checkArchitecture accepts a config without a model_type, since the oldest BERTs have none.
func checkArchitecture(dir string) error {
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
	if config.ModelType != "" && config.ModelType != "bert" {
		return architectureError(config.ModelType)
	}
	return nil
}
