// Package engine takes a test through the stages: arguments, prompt, call or replay, parse, assertions, verdict.
// The command, go test and the Go API all run tests through a [Session], so they cannot disagree.
package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/dataset"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/parallel"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/secret"
)

// A Session is one run over one project. Its methods may be called at once.
type Session struct {
	Project *project.Project
	Config  *config.Config

	options     Options
	root        string
	clients     []*project.Client // those chosen in place of the functions' own
	datasets    map[*project.Test]string
	slots       chan struct{} // one for each sample in flight
	credentials secret.Set    // of the clients
	prompts     prompt.Cache
	media       *media.Store
	caller      *llm.Caller
	recordings  *recording.Store
	approvals   *approval.Store
}

// Options are what a session takes from whoever runs it. The zero value is ready to use.
type Options struct {
	Control *Control // shared by the sessions of a workspace
	Events  Events
	Short   bool // skip what would call a model
}

// Events follows a run. Its methods are called from many goroutines.
type Events interface {
	Started()
	Waiting(delta int) // calls began or ceased to wait on a rate limit
	Finished(*result.Test)
}

type noEvents struct{}

func (noEvents) Started()              {}
func (noEvents) Waiting(int)           {}
func (noEvents) Finished(*result.Test) {}

// A Control decides whether more tests may start.
type Control struct {
	Spent   atomic.Int64 // tokens, in live calls
	stopped atomic.Pointer[string]
}

// Stop lets the running tests finish, and skips the others. The first reason stands.
func (c *Control) Stop(reason string) { c.stopped.CompareAndSwap(nil, &reason) }

// Stopped returns why the run was stopped, or "".
func (c *Control) Stopped() string {
	if reason := c.stopped.Load(); reason != nil {
		return *reason
	}
	return ""
}

// Open starts a session. It fails on an unknown client or a data file that belongs to no test.
func Open(p *project.Project, c *config.Config, options Options) (*Session, error) {
	if options.Control == nil {
		options.Control = &Control{}
	}
	if options.Events == nil {
		options.Events = noEvents{}
	}
	s := &Session{Project: p, Config: c, options: options, root: filepath.Dir(p.Dir), slots: make(chan struct{}, c.Parallel)}
	for i, name := range c.Client {
		client, err := p.Client(name)
		if err != nil {
			return nil, fmt.Errorf("--client: %w", err)
		}
		if !slices.Contains(c.Client[:i], name) {
			s.clients = append(s.clients, client)
		}
	}
	var err error
	if s.datasets, err = dataset.Find(p); err != nil {
		return nil, err
	}
	llm.CollectSecrets(p, c.Env, &s.credentials)
	s.media = media.NewStore(p.Dir)
	s.caller = llm.NewCaller(llm.Options{Media: s.media, Secrets: &s.credentials, Parallel: c.Parallel, OnWait: options.Events.Waiting})
	s.recordings, s.approvals = recording.NewStore(s.root), approval.NewStore(s.root)
	return s, nil
}

// Close ends the session's idle connections.
func (s *Session) Close() { s.caller.Close() }

// RunAll runs the cases in order, as many at once as the settings allow. The results go to the session's Events.
func (s *Session) RunAll(ctx context.Context, cases []*Case) {
	s.Each(len(cases), func(i int) { s.Run(ctx, cases[i]) })
}

// Each calls do for 0 to n-1, in order, on as many goroutines as there may be tests at once.
func (s *Session) Each(n int, do func(i int)) { parallel.Limited(n, s.Config.Parallel, do) }
