package pretrained

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/serving"
)

// OpenEmbedder loads a model of answers, a base, or the last encoder in a run's pretrained folder.
func OpenEmbedder(ctx context.Context, source string, settings serving.Settings) (*answers.Embedder, error) {
	if serving.KindOf(source) != "" {
		e, err := answers.OpenEmbedder(os.DirFS(source), settings)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		return e, nil
	}
	dir, err := Fetch(ctx, folder.LastStage(source), settings.Logger)
	if err != nil {
		return nil, err
	}
	encoder, err := Read(dir, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	var reader answers.Reader
	device, err := settings.Load(func(device ml.Device) (err error) {
		reader, err = encoder.Reader(device)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	// A run leaves the settings by which it read its files beside its encoders. Any other base has none.
	reader.Model.Stored.Input, _ = os.ReadFile(filepath.Join(dir, folder.InputFile))
	return &answers.Embedder{Model: reader.Model, Networks: []answers.Network{reader.Network}, Device: device}, nil
}
