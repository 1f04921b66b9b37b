package server

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// A model is one version, in memory. It has a scorer or a predictor, as its kind says.
type model struct {
	serving.Identity
	name      string
	scorer    *score.Scorer
	predictor *predict.Predictor

	queue  queue
	loaded time.Time
	// users counts the requests that hold it.
	users sync.WaitGroup
}

func (s *Server) load(source Source) (*model, error) {
	// A link is followed once, so that moving it can't mix two versions' files.
	dir, err := filepath.EvalSymlinks(source.Dir)
	if err != nil {
		return nil, fmt.Errorf("%s: not a model: %w", source.Dir, err)
	}
	m := &model{name: source.Name, loaded: time.Now()}
	m.Identity, err = serving.Identify(dir)
	if err != nil {
		return nil, err
	}
	threads, err := m.open(dir, s.config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	m.queue = newQueue(threads, s.config.Limits.Wait)
	m.Version = m.stored().Version // It is another if the model was replaced just before it was opened.
	if _, err := input.ParseMapping(m.stored().Input, nil); err != nil {
		m.close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return m, nil
}

func (m *model) open(dir string, c Config) (threads int, err error) {
	if m.Kind == serving.KindLogs {
		m.predictor, err = predict.OpenFS(os.DirFS(dir), c.Settings.Replace)
		if err != nil {
			return 0, err
		}
		return m.predictor.Info().Runtime.Threads, nil
	}
	m.scorer, err = score.OpenFS(os.DirFS(dir), c.Settings.Replace)
	if err != nil {
		return 0, err
	}
	return m.scorer.Info().Runtime.Threads, nil
}

// close waits for the requests that hold the model, and frees it.
func (m *model) close() {
	m.users.Wait()
	if m.Kind == serving.KindLogs {
		_ = m.predictor.Close() // which never fails
	} else {
		_ = m.scorer.Close()
	}
}

func (m *model) info() any {
	if m.Kind == serving.KindLogs {
		return m.predictor.Info()
	}
	return m.scorer.Info()
}

func (m *model) stored() folder.Stored {
	if m.Kind == serving.KindLogs {
		return logs.ServiceOf(m.predictor).Model().Stored
	}
	return answers.ServiceOf(m.scorer).Model().Stored
}
