package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/poll"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
)

// A fault is one way for a request to go wrong.
type fault struct {
	name    string
	timeout string // the option that ends it. Only its own tests have one, so a slow machine fails no other
	message string // in the test's error; "" if the request is sent again
	serve   func(w http.ResponseWriter, r *http.Request, answer string)
}

func sendText(w http.ResponseWriter, text, finish string) {
	_, _ = fmt.Fprintf(w, `data: {"model":"m","choices":[{"index":0,"delta":{"content":%q},"finish_reason":%s}]}`+"\n\n", text, finish)
	w.(http.Flusher).Flush()
}

func refuse(status int, body string) func(http.ResponseWriter, *http.Request, string) {
	return func(w http.ResponseWriter, _ *http.Request, _ string) {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// faults send the whole right answer where they can, so that taking one for a reply would pass its test.
func faults(elsewhere string) []*fault {
	return []*fault{
		{"429", "", "", refuse(429, `{"error":{"message":"slow down"}}`)},
		{"529", "", "", refuse(529, `{"error":{"message":"overloaded"}}`)},
		{"500", "", "HTTP 500 Internal Server Error: it broke", refuse(500, `{"error":{"message":"it broke"}}`)},
		{"HTML", "", "<h1>Sign in</h1>", refuse(200, "<html><h1>Sign in</h1></html>")},
		{"hang", "request_timeout_ms", "timed out after 20ms", func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() }},
		{"stall", "idle_timeout_ms", "HTTP 200, but timed out after 20ms waiting for the next token", func(w http.ResponseWriter, r *http.Request, answer string) {
			sendText(w, answer, "null")
			<-r.Context().Done()
		}},
		{"endless", "request_timeout_ms", "timed out after 20ms", func(w http.ResponseWriter, r *http.Request, answer string) {
			for sendText(w, answer, "null"); r.Context().Err() == nil; time.Sleep(time.Millisecond) {
				sendText(w, "", "null")
			}
		}},
		{"reset", "", "calling 127.0.0.1", func(w http.ResponseWriter, _ *http.Request, _ string) {
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = conn.(*net.TCPConn).SetLinger(0), conn.Close()
		}},
		{"cut", "", "the stream ended before", func(w http.ResponseWriter, _ *http.Request, answer string) { sendText(w, answer, "null") }},
		{"dropped", "", "unexpected EOF", func(w http.ResponseWriter, _ *http.Request, answer string) {
			sendText(w, answer, "null")
			panic(http.ErrAbortHandler)
		}},
		{"redirect", "", "credentials never follow", func(w http.ResponseWriter, r *http.Request, _ string) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		}},
	}
}

// A fate is what each request of one test meets.
type fate struct {
	faults   []*fault // the last is nil if it is answered
	requests atomic.Int64
	results  atomic.Int64
	result   atomic.Pointer[result.Test]
}

func (f *fate) last() *fault { return f.faults[len(f.faults)-1] }

// A gauntlet is the provider of a run, and the listener to its events.
type gauntlet struct {
	fates            []fate
	started, waiting atomic.Int64
}

func (g *gauntlet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := gjson.GetBytes(body, "messages.0.content.0.text").Str
	n, _ := strconv.Atoi(answer)
	f := &g.fates[n]
	if turn := int(f.requests.Add(1)) - 1; turn < len(f.faults) && f.faults[turn] != nil {
		f.faults[turn].serve(w, r, answer)
		return
	}
	sendText(w, answer, `"stop"`)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func (g *gauntlet) Started()          { g.started.Add(1) }
func (g *gauntlet) Waiting(delta int) { g.waiting.Add(int64(delta)) }

func (g *gauntlet) Finished(t *result.Test) {
	n, _ := strconv.Atoi(t.Test[1:])
	g.fates[n].results.Add(1)
	g.fates[n].result.Store(t)
}

// draw gives a fault to a fifth of all requests, and returns the project's source.
func (g *gauntlet) draw(kinds []*fault, url string) string {
	var source strings.Builder
	for _, timeout := range []string{"", "request_timeout_ms", "idle_timeout_ms"} {
		option := ""
		if timeout != "" {
			option = "http {\n" + timeout + " 20\n}"
		}
		fmt.Fprintf(&source, "client<llm> C%[1]s {\nprovider openai\noptions {\nmodel \"m\"\napi_key \"unchecked\"\nbase_url %[2]q\n%[3]s\n}\n}\n"+
			"function F%[1]s(n: int) -> int {\nclient C%[1]s\nprompt #\"{{ n }}\"#\n}\n", timeout, url, option)
	}
	random := rand.New(rand.NewPCG(7, 7))
	for n := range g.fates {
		f, timeout := &g.fates[n], ""
		for again := true; again; {
			var next *fault
			if random.IntN(5) == 0 {
				next = kinds[random.IntN(len(kinds))]
				timeout = next.timeout
			}
			f.faults, again = append(f.faults, next), next != nil && next.message == ""
		}
		fmt.Fprintf(&source, "test T%[1]d {\nfunctions [F%[2]s]\nargs { n %[1]d }\n@@assert({{ this == %[1]d }})\n}\n", n, timeout)
	}
	return source.String()
}

func TestEachTestGetsOneRightResultAmongFaults(t *testing.T) {
	g := &gauntlet{fates: make([]fate, 5000)}
	var redirected atomic.Int64
	server, elsewhere := httptest.NewServer(g), httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { redirected.Add(1) }))
	defer server.Close()
	defer elsewhere.Close()
	kinds, dir := faults(elsewhere.URL), t.TempDir()
	p, err := project.LoadFiles(dir+"/baml_src", []*diag.File{{Path: "baml_src/main.baml", Text: g.draw(kinds, server.URL)}})
	assert.NilError(t, err)
	settings := config.Settings{Mode: config.Live, Parallel: 50, Repeat: 1, MinPassRate: 1}

	goroutines := runtime.NumGoroutine()
	session, err := engine.Open(p, &config.Config{Settings: settings}, engine.Options{Events: g})
	assert.NilError(t, err)
	session.RunAll(t.Context(), session.Cases(p.Tests...))
	session.Close()

	met := map[*fault]int{}
	for n := range g.fates {
		f := &g.fates[n]
		assert.Equal(t, f.results.Load(), int64(1), "results of T%d", n)
		got, last := f.result.Load(), f.last()
		for _, kind := range f.faults {
			met[kind]++
		}
		if last == nil {
			assert.Equal(t, got.Status, result.Passed, "T%d: %s", n, got.Message)
			assert.Equal(t, string(got.Value), strconv.Itoa(n))
		} else {
			assert.Equal(t, got.Status, result.Error, "T%d met %s", n, last.name)
			assert.Assert(t, cmp.Contains(got.Message, last.message), "T%d met %s", n, last.name)
		}
		// A short timeout may end a request before the server has seen it.
		if last == nil || last.timeout == "" {
			assert.Equal(t, int(f.requests.Load()), len(f.faults), "requests of T%d", n)
			assert.Assert(t, cmp.Len(got.Call.Attempts, len(f.faults)))
		}
	}
	for _, kind := range kinds {
		assert.Assert(t, met[kind] > 50, "%s was drawn %d times", kind.name, met[kind])
	}
	assert.Equal(t, g.started.Load(), int64(len(g.fates)))
	assert.Equal(t, g.waiting.Load(), int64(0))
	assert.Equal(t, redirected.Load(), int64(0))
	// The server is still up, so a connection left open counts too.
	poll.WaitOn(t, func(poll.LogT) poll.Result {
		if runtime.NumGoroutine() <= goroutines+1 { // this function runs on one of its own
			return poll.Success()
		}
		stacks := make([]byte, 64<<10)
		return poll.Continue("goroutines are left:\n%s", stacks[:runtime.Stack(stacks, true)])
	}, poll.WithTimeout(30*time.Second), poll.WithDelay(10*time.Millisecond))
}
