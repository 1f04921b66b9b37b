package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/bench"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bench", Short: "Time training and scoring, as one line of JSON", Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(benchDPACommand(), benchBERTCommand())
	return cmd
}

// benchResult is what both benchmarks print, besides their rate and settings.
type benchResult struct {
	bench.Timing
	// PeakGPU is null on a CPU.
	PeakGPU *int64 `json:"peak_gpu_mib"`
	Torch   string `json:"torch"`
}

func runBench(cmd *cobra.Command, deviceName string, run func(context.Context) (bench.Timing, error)) (benchResult, error) {
	result := benchResult{Torch: torch.Version()}
	device, err := torch.ParseDevice(deviceName)
	if err != nil {
		return result, err
	}
	device.WarnOfFailures(newConsole(cmd.ErrOrStderr()).logger())
	if result.Timing, err = run(cmd.Context()); err != nil || device == torch.CPU {
		return result, err
	}
	peak, err := device.PeakMemory()
	result.PeakGPU = new(peak >> 20)
	return result, err
}

// benchFlags adds the flags of the peers, with one whose value is among the choices.
func benchFlags(cmd *cobra.Command, s *bench.Settings, batch int, choice *string, name string, choices ...string) {
	cmd.Flags().StringVar(&s.Device, "device", "cpu", "auto, cpu, cuda or cuda:N")
	cmd.Flags().StringVar(&s.Precision, "precision", "fp32", "fp32, bf16, or for scoring int8")
	cmd.Flags().IntVar(&s.Batch, "batch", batch, "sequences in a step")
	cmd.Flags().IntVar(&s.Steps, "steps", 16, "steps in a pass")
	cmd.Flags().IntVar(&s.Passes, "passes", 3, "timed passes, after one to warm up")
	cmd.Flags().BoolVar(&s.Count, "count", false, "count a step's operators, uploads and waits on a GPU's code path, which a CPU can take too")
	cmd.Flags().StringVar(choice, name, choices[0], fmt.Sprint("one of ", choices))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(choices, *choice) {
			return fmt.Errorf("--%s must be one of %v", name, choices)
		}
		if min(s.Batch, s.Steps, s.Passes) < 1 {
			return errors.New("--batch, --steps and --passes must be positive")
		}
		return nil
	}
}

func benchDPACommand() *cobra.Command {
	cmd := &cobra.Command{Use: "dpa", Short: "DPA pre-training at the paper's sizes", Args: cobra.NoArgs}
	var b bench.DPA
	benchFlags(cmd, &b.Settings, 64, &b.Lengths, "lengths", "full", "santa")
	cmd.Flags().IntVar(&b.Window, "window", 1024, "positions in a window")
	cmd.Flags().IntVar(&b.Layers, "layers", 4, "the discriminator's layers")
	cmd.Flags().BoolVar(&b.Recompute, "recompute", false, "recompute activations instead of storing them")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		result, err := runBench(cmd, b.Device, b.Run)
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			Rate float64 `json:"interactions_per_s"`
			benchResult
			bench.DPA
		}{result.PerSecond, result, b})
	})
	return cmd
}

func benchBERTCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bert", Short: "BERT-base with random weights", Args: cobra.NoArgs}
	b := bench.BERT{Base: "{}"}
	benchFlags(cmd, &b.Settings, 32, &b.Job, "job", "mlm", "finetune", "score")
	cmd.Flags().IntVar(&b.Callers, "callers", 0, "score from so many goroutines, one answer at a time")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		result, err := runBench(cmd, b.Device, b.Run)
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			Rate float64 `json:"tokens_per_s"`
			benchResult
			bench.BERT
		}{result.PerSecond, result, b})
	})
	return cmd
}
