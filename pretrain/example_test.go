package pretrain_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

var quiz = pretrain.Schema{MaxLength: 100, Features: []pretrain.Feature{
	{Name: pretrain.Exercise, Size: 50},
	{Name: pretrain.Response, Size: 4, Reveals: []string{pretrain.Correctness}},
	{Name: pretrain.Correctness, Size: 2, Reveals: []string{pretrain.Response}},
}}

func ExampleRTD() {
	ctx := context.Background()
	known := make([]pretrain.State, 5)
	batch := pretrain.Batch{Seeds: []uint64{7}, Steps: 1, Sequences: pretrain.Sequences{
		Offsets: []int32{0, 5},
		Columns: []pretrain.Column{
			{IDs: []int32{41, 23, 8, 15, 16}, States: known},
			{IDs: []int32{1, 2, 3, 1, 2}, States: known},
			{IDs: []int32{1, 1, 0, 1, 0}, States: known},
		},
	}}

	plan, err := pretrain.RTD{}.Plan(ctx, quiz)
	if err != nil {
		log.Fatal(err)
	}
	task, err := pretrain.RTD{}.Prepare(ctx, quiz, batch)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("inputs:", plan.Inputs)
	fmt.Println("the generator fills", len(task.Fill.At), "of", task.Positions())
	fmt.Println("the model judges", len(task.Targets[0].At))
	fmt.Println("faults:", task.Check(quiz, plan))
	// Output:
	// inputs: [exercise response]
	// the generator fills 3 of 5
	// the model judges 5
	// faults: <nil>
}

func ExampleMix() {
	mix := pretrain.Mix{
		{Name: "dpa", Objective: pretrain.DPA{}, Weight: 1},
		{Name: "exercise", Objective: pretrain.AM{Mask: []string{pretrain.Exercise}}, Weight: 0.3},
	}
	plan, err := mix.Plan(context.Background(), quiz)
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range plan.Terms() {
		fmt.Println(term.Name, "has the weight", term.Weight, "and sees", term.Plan.Inputs)
	}
	// Output:
	// dpa has the weight 1 and sees [exercise response]
	// exercise has the weight 0.3 and sees [exercise response correctness]
}

func ExampleFactory_Build() {
	builtins := pretrain.Builtins()
	am := builtins[slices.IndexFunc(builtins, func(f pretrain.Factory) bool { return f.Name == "am" })]

	objective, err := am.Build(map[string]any{"mask": []any{"correct"}, "tower": "small"})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := objective.Plan(context.Background(), quiz)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Inputs, plan.Tower)

	_, err = am.Build(map[string]any{"tower": "huge"})
	fmt.Println(err)
	// Output:
	// [exercise correctness] small
	// objective am: option tower: "huge" is not one of large, small
}
