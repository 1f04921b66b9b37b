package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/bench"
	"github.com/edscore-go/edscore/internal/ml/devices"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time training and scoring, as one line of JSON",
		Args:  cobra.NoArgs,
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(benchDPACommand(), benchBERTCommand())
	return cmd
}

// benchResult is what both benchmarks print, besides their rate and settings.
type benchResult struct {
	bench.Timing
	Torch string `json:"torch"`
}

// benchFlags adds the flags of the peers, with one whose value is among the choices.
func benchFlags(cmd *cobra.Command, s *bench.Settings, batch int, choice *string, name string, choices ...string) {
	cmd.Flags().StringVar(&s.Device, "device", "cpu", "auto, cpu, cuda or cuda:N")
	cmd.Flags().StringVar(&s.Precision, "precision", "fp32", "fp32, bf16, or for scoring int8")
	cmd.Flags().IntVar(&s.Batch, "batch", batch, "sequences in a step")
	cmd.Flags().IntVar(&s.Steps, "steps", 16, "steps in a pass")
	cmd.Flags().IntVar(&s.Passes, "passes", 3, "timed passes, after one to warm up")
	cmd.Flags().BoolVar(&s.Count, "count", false,
		"count a step's operators, uploads and waits on a GPU's code path, which a CPU can take too")
	cmd.Flags().StringVar(choice, name, choices[0], fmt.Sprint("one of ", choices))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		s.Logger = newConsole(cmd.ErrOrStderr()).logger()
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
		timing, err := b.Run(cmd.Context())
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			Rate float64 `json:"interactions_per_s"`
			benchResult
			bench.DPA
		}{timing.PerSecond, benchResult{Timing: timing, Torch: devices.Libtorch()}, b})
	})
	return cmd
}

func benchBERTCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bert", Short: "BERT-base or MiniLM, with random weights", Args: cobra.NoArgs}
	var b bench.BERT
	benchFlags(cmd, &b.Settings, 32, &b.Job, "job", "mlm", "finetune", "score")
	cmd.Flags().IntVar(&b.Callers, "callers", 0, "score from so many goroutines, one answer at a time")
	cmd.Flags().IntVar(&b.Threads, "threads", 0, "score on at most so many threads (default GOMAXPROCS)")
	cmd.Flags().StringVar(&b.Size, "size", "base", "base or minilm")
	checkShared := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		b.Base = bench.Sizes[b.Size]
		if b.Base == "" {
			return errors.New("--size must be base or minilm")
		}
		if cmd.Flags().Changed("threads") && !cmd.Flags().Changed("job") {
			b.Job = "score"
		}
		if b.Threads != 0 && b.Job != "score" {
			return errors.New("--threads is for --job score; OMP_NUM_THREADS sets the threads of training")
		}
		return checkShared(cmd, args)
	}
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		timing, err := b.Run(cmd.Context())
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			Rate float64 `json:"tokens_per_s"`
			benchResult
			bench.BERT
		}{timing.PerSecond, benchResult{Timing: timing, Torch: devices.Libtorch()}, b})
	})
	return cmd
}
