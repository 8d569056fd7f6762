package bamltest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// Options adjust a [Call]. The zero value calls as a generated test would.
type Options struct {
	// From is baml_src or its parent. By default it is the generated package's project,
	// or else the nearest baml_src in or above the current folder.
	From string
	// Args are the arguments by parameter name, in place of the test's. Each is taken in its JSON form.
	Args map[string]any
	// Env holds variables that win over the environment and the .env file.
	Env map[string]string
	// Client is a declared client, or "provider/model", to use in place of the function's.
	Client string
	// Context ends the call early. By default it is the test's.
	Context context.Context
	// Replies, unless nil, answer each request in order, so that no network, key or recording is used.
	// The test fails if one is left unused, or a request comes when none is left.
	Replies []Reply
}

// A Reply is a scripted answer to one request.
type Reply struct {
	Text         string        // what the model wrote; with Status, the provider's error message
	FinishReason string        // such as "length"; by default the model stopped by itself
	Status       int           // an HTTP status, such as 429 or 500, makes the request fail
	Delay        time.Duration // before the answer
}

// Media is an image, audio, PDF or video argument. Set one of File, URL and Base64.
type Media struct {
	File      string `json:"file,omitempty"` // from baml_src; a [Route] gets an absolute path
	URL       string `json:"url,omitempty"`
	Base64    string `json:"base64,omitempty"`
	MediaType string `json:"media_type,omitempty"`
}

// Call runs a function, named "Function", or a test block, named "Function::Test", once. The mode setting applies,
// so the call can be recorded and replayed. Under -short, a call that would reach a model skips the test.
//
// What the call gave, an error too, is for the caller to assert on. Call itself fails the test only when the project,
// the name or the client is wrong, or when scripted replies are too many or too few.
func Call(t testing.TB, name string, options Options) *Result {
	t.Helper()
	keepOutOfCache()
	function, test, _ := strings.Cut(name, "::")
	session, c, err := options.prepare(function, test)
	if err != nil {
		t.Fatal(text.Block("", err.Error()))
	}
	replies := script{left: options.Replies}
	if options.Replies != nil {
		c.Script = replies.next
	}
	var r *Result
	c.Hooks.After = func(_ context.Context, args json.RawMessage, sample result.Sample) ([]string, error) {
		r = newResult(session, result.ID{Function: function, Test: test, Client: c.ID.Client}, args, sample)
		return nil, nil
	}
	ctx, abort := context.WithCancelCause(cmp.Or(options.Context, t.Context()))
	defer abort(nil)
	defer abortBeforeDeadline(t, abort)()

	switch outcome := session.Run(ctx, c); {
	case outcome.Status == result.Skipped:
		t.Skip(outcome.Message)
	case replies.exhausted:
		t.Error(r.Explain(fmt.Sprintf("%s made a request after all %d scripted replies were used", name, len(options.Replies))))
	case len(replies.left) > 0:
		t.Error(r.Explain(fmt.Sprintf("%s left %d of %d scripted replies unused", name, len(replies.left), len(options.Replies))))
	}
	return r
}

func (o Options) prepare(function, test string) (*engine.Session, *engine.Case, error) {
	session, err := sessionFor(o.From)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := json.Marshal(o.Args)
	if err != nil {
		return nil, nil, fmt.Errorf("the arguments of %s: %w", function, err)
	}
	parsed, err := value.ParseJSON(string(encoded))
	if err != nil {
		return nil, nil, err
	}
	args, _ := parsed.(*value.Map)
	c, err := session.CaseFromGo(function, test, o.Client, args)
	if err != nil {
		return nil, nil, err
	}
	c.Env = func(name string) (string, bool) {
		if v, ok := o.Env[name]; ok {
			return v, true
		}
		return session.Config.Env(name)
	}
	return session, c, nil
}

// A script hands out the replies of one call, whose requests never overlap.
type script struct {
	left      []Reply
	exhausted bool
}

func (s *script) next(context.Context) (llm.Scripted, error) {
	if len(s.left) == 0 {
		s.exhausted = true
		return llm.Scripted{}, errors.New("no scripted reply is left")
	}
	reply := s.left[0]
	s.left = s.left[1:]
	return llm.Scripted{Text: reply.Text, FinishReason: reply.FinishReason, Status: reply.Status, Delay: reply.Delay}, nil
}

// sessions are kept, so that calls share connections and rate limits.
var sessions struct {
	sync.Mutex
	byDir map[string]*engine.Session
}

// sessionFor returns a session with the settings as they are now, since a test may have changed a variable.
func sessionFor(from string) (*engine.Session, error) {
	dir, err := project.Locate(cmp.Or(from, defaultSource()))
	if err != nil {
		return nil, err
	}
	sessions.Lock()
	defer sessions.Unlock()
	session, p := sessions.byDir[dir], generated.project
	if session != nil {
		p = session.Project
	} else if p == nil || p.Dir != dir {
		if p, err = project.Load(dir); err != nil {
			return nil, err
		}
	}
	c, err := loadConfig(p)
	if err != nil {
		return nil, err
	}
	c.Repeat, c.Client, c.Bail, c.Verbose = 1, nil, false, true
	if session == nil || !session.Config.Equal(c) {
		if session, err = engine.Open(p, c, engine.Options{Short: testFlag("short") == "true"}); err != nil {
			return nil, err
		}
		if sessions.byDir == nil {
			sessions.byDir = map[string]*engine.Session{}
		}
		sessions.byDir[dir] = session
	}
	return session, nil
}

func defaultSource() string {
	if generated.project != nil {
		return generated.project.Dir
	}
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, project.SourceFolder)); err == nil {
			return dir
		}
	}
	return "."
}
