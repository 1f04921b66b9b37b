package logs

import (
	"fmt"
	"io/fs"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

const (
	modelKind   = serving.KindLogs
	encoderKind = serving.KindLogEncoder
	weightsFile = "weights.safetensors"
	// FrozenName is where an outcome's weights hold the pre-trained encoder that the linear probes read.
	FrozenName = "frozen"
	// NextName is where the weights hold the network that predicts the next answer.
	NextName = "next"
	// NextEncoderPrefix is where they hold that network's encoder.
	NextEncoderPrefix = NextName + ".encoder."
)

// OutcomePrefix is where the weights hold outcome i's networks.
func OutcomePrefix(i int) string {
	if i == 0 {
		return ""
	}
	return fmt.Sprint("outcome.", i, ".")
}

// MemberPrefix is where an outcome's weights hold its network k.
func MemberPrefix(k int) string { return fmt.Sprint("member.", k, ".") }

// Save writes the model with its weights.
func (m *Model) Save(dir string, arrays nn.Arrays) error { return m.write(dir, modelKind, arrays) }

// SaveEncoder writes a pre-trained encoder, which has no members and can't predict.
func (m *Model) SaveEncoder(dir string, arrays nn.Arrays) error {
	return m.write(dir, encoderKind, arrays)
}

func (m *Model) write(dir, kind string, arrays nn.Arrays) error {
	saved := *m
	saved.Codebook = m.Codebook.withRareHashed()
	files := map[string]folder.Content{weightsFile: folder.Weights(arrays)}
	if w := m.wording(); w != nil {
		for name, data := range w.Tokenizer.Files() {
			files[name] = folder.Bytes(data)
		}
	}
	return folder.WriteModel(dir, kind, saved, files)
}

// ReadModel returns a saved model with its weights, for training to go on from.
func ReadModel(fsys fs.FS) (*Model, nn.Arrays, error) { return read(fsys, modelKind, (*Model).check) }

// ReadEncoder is [ReadModel] for what [Model.SaveEncoder] wrote.
func ReadEncoder(fsys fs.FS) (*Model, nn.Arrays, error) {
	return read(fsys, encoderKind, (*Model).checkAsEncoder)
}

func read(fsys fs.FS, kind string, check func(*Model) error) (m *Model, arrays nn.Arrays, err error) {
	err = folder.ReadModel(fsys, kind, func(c folder.Contents) error {
		if m, err = decode(c, check); err != nil {
			return err
		}
		arrays, _, err = weights.Read(c.Files, weightsFile)
		return err
	})
	return m, arrays, err
}

// decode returns the manifest, in today's format.
func decode(c folder.Contents, check func(*Model) error) (*Model, error) {
	m := &Model{Stored: c.Stored}
	if err := upgrade(c, m); err != nil {
		return nil, err
	}
	err := folder.Damaged(check(m))
	if w := m.wording(); w != nil && err == nil {
		w.Tokenizer, err = tokenizer.Open(c.Files, nil)
	}
	return m, err
}
