package plugins

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/edscore-go/edscore/internal/installed"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

// Options holds a host's limits. The zero value gives the defaults.
type Options struct {
	// StartTimeout is how long a plugin has to complete its handshake. Zero means a minute.
	StartTimeout time.Duration
	// CallTimeout is how long it has to answer one call. Zero means a minute.
	CallTimeout time.Duration
	// Restarts is how many times a call that meets a crash is tried again in a new
	// process. Zero means 3, and a negative number none.
	Restarts int
	// MaxReplyBytes is the size of the largest reply. Zero means 256 MiB.
	MaxReplyBytes int
	// Env holds KEY=value entries for the plugins' environment. Of the host's own, they
	// get only PATH, HOME, TMPDIR, LANG and LC_ALL, or on Windows PATH, USERPROFILE, TMP,
	// TEMP and SYSTEMROOT.
	Env []string
	// Logger gets a warning for each restart, and for a damaged installation. Nil means no logging.
	Logger *slog.Logger
}

func (o Options) withDefaults() Options {
	o.StartTimeout = cmp.Or(o.StartTimeout, time.Minute) // importing PyTorch from a cold disk is slow
	o.CallTimeout = cmp.Or(o.CallTimeout, time.Minute)
	o.Restarts = max(0, cmp.Or(o.Restarts, 3))
	o.MaxReplyBytes = cmp.Or(o.MaxReplyBytes, maxMessage)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	var env []string
	for _, key := range inherited() {
		if value, ok := os.LookupEnv(key); ok {
			env = append(env, key+"="+value)
		}
	}
	o.Env = slices.Concat(env, o.Env)
	return o
}

// Host owns the processes of the plugins that Load added to a registry.
type Host struct {
	plugins []*plugin
	opts    Options
}

// Load adds the objectives of each plugin to reg. A spec is a program's path, or
// PATH@sha256:HEX to refuse any other file. A file that is named twice is loaded once.
//
// Each plugin runs briefly, to say what it offers. It is started again when one of
// its objectives is built, and then runs until Close. The context bounds only Load.
//
// A plugin's objectives check every plan and task that they return. Their errors
// name the plugin, and those that are its fault match pretrain.ErrFault. After an
// error from Load, no process is left, and what it had added to reg can't be built.
func Load(ctx context.Context, reg *registry.Registry, specs []string, opts Options) (*Host, error) {
	if reg == nil {
		return nil, errors.New("plugins need a registry to be loaded into")
	}
	opts = opts.withDefaults()
	host := &Host{opts: opts}
	// Every pin is checked before anything runs.
	for _, spec := range specs {
		file, err := findProgram(spec)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(host.plugins, func(p *plugin) bool { return os.SameFile(p.info, file.info) }) {
			host.plugins = append(host.plugins, newPlugin(file, opts))
		}
	}
	for _, p := range host.plugins {
		factories, err := p.describe(ctx)
		p.stop()
		if err == nil {
			err = reg.AddPlugin(p.path, p.sha256, factories...)
		}
		if err != nil {
			host.Close()
			return nil, err
		}
	}
	return host, nil
}

// Close ends the plugins and any processes that they started. Their objectives fail
// from then on. It may be called more than once, and on a nil Host.
func (h *Host) Close() {
	if h == nil {
		return
	}
	var closing sync.WaitGroup
	for _, p := range h.plugins {
		closing.Go(p.close)
	}
	closing.Wait()
}

// AddInstalled adds the objectives of the plugins that "edscore plugin install" has put in the user's folder, except
// any whose name reg has already. None of them runs until one of its objectives is built, and then only if its file is
// the one that was installed. One whose record can't be read is left out, with a warning to the logger.
func (h *Host) AddInstalled(reg *registry.Registry) error {
	records, err := installed.List()
	if err != nil {
		h.opts.Logger.Warn(err.Error())
	}
	for _, record := range records {
		p := newPlugin(program{path: record.Path, sha256: record.SHA256}, h.opts)
		h.plugins = append(h.plugins, p)
		for _, o := range record.Objectives {
			if _, taken := reg.Lookup(o.Name); taken {
				continue
			}
			build := func(options pretrain.Options) (pretrain.Objective, error) { return p.build(o.Name, options) }
			factory := pretrain.Factory{Name: o.Name, Doc: o.Doc, Options: o.Options, New: build}
			if err := reg.AddPlugin(p.path, p.sha256, factory); err != nil {
				return err
			}
		}
	}
	return nil
}
