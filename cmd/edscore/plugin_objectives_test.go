package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/mltest/ownloss"
	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
)

// servePlugin makes the test binary a plugin. It offers each built-in as remote-NAME, and a few objectives more.
// With arguments it offers one faulty objective instead.
func servePlugin() {
	var factories []pretrain.Factory
	if len(os.Args) > 1 {
		factories = append(factories, factoryOf("faulty", faulty{fault: os.Args[1], mark: os.Args[2]}))
	} else {
		for _, builtin := range pretrain.Builtins() {
			builtin.Name = "remote-" + builtin.Name
			factories = append(factories, builtin)
		}
		factories = append(factories, factoryOf("graded", graded{}), factoryOf("causal", causal{}),
			factoryOf("own-am", ownloss.Classifying(pretrain.AM{})))
	}
	if err := plugins.Serve(factories...); err != nil {
		log.Fatal(err)
	}
}

func factoryOf(name string, objective pretrain.Objective) pretrain.Factory {
	return pretrain.Factory{
		Name: name,
		New:  func(pretrain.Options) (pretrain.Objective, error) { return objective, nil },
	}
}

// causal is assessment modelling with causal attention.
type causal struct{ pretrain.AM }

func (c causal) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := c.AM.Plan(ctx, s)
	plan.Causal = true
	return plan, err
}

// graded is assessment modelling with soft targets. It also ranks each sequence above a copy with the first feature
// masked throughout.
type graded struct{ pretrain.AM }

func (g graded) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := g.AM.Plan(ctx, s)
	if err != nil {
		return plan, err
	}
	plan.Heads[0].Name = "soft"
	plan.Heads[0].Kind = pretrain.SoftClassify
	rank := pretrain.Head{Name: "rank", Kind: pretrain.Rank, Level: pretrain.PerSequence, Weight: 1}
	plan.Heads = append(plan.Heads, rank)
	return plan, nil
}

func (g graded) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	task, err := g.AM.Prepare(ctx, s, b)
	if err != nil {
		return task, err
	}
	soft := pretrain.Targets{At: task.Targets[0].At, Count: task.Targets[0].Count}
	for _, id := range task.Targets[0].IDs {
		soft.IDs = append(soft.IDs, id, 0)
		soft.Values = append(soft.Values, 0.9, 0.1)
	}
	spoiled := task.Clone()
	for at := range spoiled.Positions() {
		spoiled.Columns[0].Mask(at)
	}
	rank := pretrain.Targets{Count: float64(b.Len())}
	for i := range b.Len() {
		rank.At = append(rank.At, int32(i))
		rank.IDs = append(rank.IDs, int32(task.Len()))
		start, end := spoiled.Span(i)
		task.Append(spoiled, start, end)
	}
	task.Targets = []pretrain.Targets{soft, rank}
	return task, nil
}

// faulty is assessment modelling with a fault. A crash or a NaN comes at step 7, the first time only.
type faulty struct {
	pretrain.AM
	fault string
	// mark is a folder that is made when the fault has come.
	mark string
}

func (f faulty) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	if f.fault == "random" {
		b.Seeds = slices.Repeat([]uint64{rand.Uint64()}, b.Len())
	}
	task, err := f.AM.Prepare(ctx, s, b)
	if err != nil {
		return task, err
	}
	if f.fault == "leaky" {
		task.Sequences = b.Sequences
	}
	if b.Step != 7 || (f.fault != "crash" && f.fault != "nan") {
		return task, nil
	}
	if err := os.Mkdir(f.mark, 0o700); err != nil {
		return task, nil
	}
	fmt.Fprintln(os.Stderr, "its last words")
	if f.fault == "crash" {
		os.Exit(3)
	}
	task.Targets[0].Count = math.NaN()
	return task, nil
}

// writeLauncher writes a script that runs a program with some arguments, followed by the script's own.
func writeLauncher(t *testing.T, path string, command ...string) string {
	t.Helper()
	script := "#!/bin/sh\nexec"
	for _, word := range command {
		script += fmt.Sprintf(" %q", word)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(script+` "$@"`+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func faultyPlugin(t *testing.T, fault string) string {
	t.Helper()
	dir := t.TempDir()
	return writeLauncher(t, filepath.Join(dir, fault), os.Args[0], fault, filepath.Join(dir, "struck"))
}
