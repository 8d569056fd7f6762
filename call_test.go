package bamltest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest"
)

const source = `
retry_policy Twice {
  max_retries 1
  strategy { type constant_delay }
}
client<llm> Main {
  provider openai
  retry_policy Twice
  options {
    model "main"
    base_url env.MODEL_URL
    api_key env.MODEL_KEY
    supports_streaming false
  }
}
client<llm> Spare {
  provider anthropic
  options {
    model "spare"
    base_url env.MODEL_URL
  }
}
client<llm> Either {
  provider fallback
  options { strategy [Main, Spare] }
}
class Order {
  id int
  items string[]
}
function Total(order: Order, photo: image?) -> float {
  client Main
  prompt #"{{ _.role("user") }} Add up {{ order.items|join(", ") }}. {{ photo }}"#
}
test Basket {
  functions [Total]
  args { order { id 1, items ["tea"] } }
  @@check(round, {{ this == 3 }})
  @@assert({{ this < 10 }})
}
`

func newProject(t testing.TB) string {
	dir := t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(dir, "baml_src"), 0o777))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "baml_src", "main.baml"), []byte(source), 0o666))
	return dir
}

// A spyT keeps the failures of the code under test.
type spyT struct {
	testing.TB
	failures []string
}

func (s *spyT) Error(args ...any) { s.failures = append(s.failures, fmt.Sprint(args...)) }
func (s *spyT) Fatal(args ...any) { s.Error(args...); runtime.Goexit() }

func failuresOf(t *testing.T, name string, options bamltest.Options) string {
	spy, done := &spyT{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		bamltest.Call(spy, name, options)
	}()
	<-done
	return strings.Join(spy.failures, "\n")
}

type order struct {
	ID    int      `json:"id"`
	Items []string `json:"items"`
}

func TestCallTakesGoValues(t *testing.T) {
	r := bamltest.Call(t, "Total", bamltest.Options{
		From:    newProject(t),
		Args:    map[string]any{"order": order{7, []string{"tea", "jam"}}, "photo": bamltest.Media{Base64: "R0lGODlh", MediaType: "image/gif"}},
		Replies: []bamltest.Reply{{Text: "It comes to $4.50", Delay: time.Millisecond}},
	})
	assert.Equal(t, r.Status, bamltest.Passed, r)
	assert.DeepEqual(t, r.Prompt, []bamltest.Message{{Role: "user", Text: "Add up tea, jam.\n[image]"}})
	var total float64
	assert.NilError(t, r.Decode(&total))
	assert.Equal(t, total, 4.5)
	assert.Equal(t, r.Get("").Float(), 4.5)
	assert.Check(t, r.Duration >= time.Millisecond)
	assert.Check(t, cmp.Len(r.Notes, 1))
}

func TestCallGivesATestsVerdict(t *testing.T) {
	dir := newProject(t)
	for reply, want := range map[string]bamltest.Status{"3": bamltest.Passed, "4": bamltest.NeedsReview, "12": bamltest.Failed, "none": bamltest.Error} {
		r := bamltest.Call(t, "Total::Basket", bamltest.Options{From: dir, Replies: []bamltest.Reply{{Text: reply}}})
		assert.Equal(t, r.Status, want, r)
		assert.Equal(t, r.Checks["round"], reply == "3")
		assert.Equal(t, r.Err != nil, want == bamltest.Failed || want == bamltest.Error)
		assert.Equal(t, r.Decode(new(float64)) != nil, want == bamltest.Error)
	}
}

func TestScriptedRepliesGoThroughRetriesAndFallbacks(t *testing.T) {
	r := bamltest.Call(t, "Total::Basket", bamltest.Options{
		From: newProject(t), Client: "Either",
		Replies: []bamltest.Reply{{Status: 429, Text: "slow down"}, {Status: 500}, {Text: "3"}},
	})
	assert.Equal(t, r.Status, bamltest.Passed, r)
	assert.Equal(t, r.Client, "Spare")
	assert.Assert(t, cmp.Len(r.Attempts, 3))
	assert.Equal(t, r.Attempts[0].Status, 429)
	assert.Check(t, cmp.Contains(r.Attempts[0].Error, "slow down"))
}

func TestCallFailsTheTest(t *testing.T) {
	dir := newProject(t)
	three := bamltest.Reply{Text: "3"}
	for _, c := range []struct {
		name    string
		options bamltest.Options
		want    string
	}{
		{"Total::Basket", bamltest.Options{Replies: []bamltest.Reply{three, three}}, "left 1 of 2 scripted replies unused"},
		{"Total::Basket", bamltest.Options{Replies: []bamltest.Reply{{Status: 500}}}, "after all 1 scripted replies were used"},
		{"Total::Basket", bamltest.Options{Replies: []bamltest.Reply{}}, "after all 0 scripted replies were used"},
		{"Total::Basket", bamltest.Options{Replies: []bamltest.Reply{three}, Args: map[string]any{"ordr": 1}}, `did you mean "order"`},
		{"Totl", bamltest.Options{}, `did you mean "Total"`},
		{"Total::Baskt", bamltest.Options{}, "Total::Basket"},
		{"Total", bamltest.Options{Client: "Spar"}, `did you mean "Spare"`},
	} {
		c.options.From = dir
		assert.Check(t, cmp.Contains(failuresOf(t, c.name, c.options), c.want))
	}
}

func TestCallEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, errors.New("out of patience"))
	defer cancel()
	r := bamltest.Call(&spyT{TB: t}, "Total::Basket", bamltest.Options{From: newProject(t), Context: ctx, Replies: []bamltest.Reply{{Delay: time.Hour}}})
	assert.ErrorContains(t, r.Err, "out of patience")
}

func TestCallUsesItsOwnEnvironmentAndRecordings(t *testing.T) {
	if testing.Short() {
		t.Skip("-short skips calls")
	}
	const key = "sk-only-for-this-call"
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, `{"choices":[{"index":0,"message":{"role":"assistant","content":"3 for `+r.Header.Get("Authorization")+
			`"},"finish_reason":"stop"}],"id":"c","model":"m","object":"chat.completion","created":1,"usage":{"prompt_tokens":5,"completion_tokens":2,"total_tokens":7}}`)
	}))
	defer server.Close()
	options := bamltest.Options{
		From: newProject(t), Args: map[string]any{"order": order{1, []string{"tea"}}},
		Env: map[string]string{"MODEL_URL": server.URL, "MODEL_KEY": key},
	}
	t.Setenv("BAMLTEST_MODE", "record")
	r := bamltest.Call(t, "Total", options)
	assert.Equal(t, r.Reply, "3 for Bearer "+key, r)
	assert.Equal(t, r.Usage, bamltest.Usage{Input: 5, Output: 2})
	assert.Check(t, !strings.Contains(r.String(), key))

	t.Setenv("BAMLTEST_MODE", "replay")
	options.Env = nil
	assert.Equal(t, bamltest.Call(t, "Total", options).Get("").Float(), 3.0)
	options.Args["order"] = order{1, []string{"jam"}}
	assert.ErrorContains(t, bamltest.Call(t, "Total", options).Err, "no recording")
	assert.Equal(t, requests.Load(), int64(1))
}

func BenchmarkCall(b *testing.B) {
	options := bamltest.Options{From: newProject(b), Replies: []bamltest.Reply{{Text: "3"}}}
	for b.Loop() {
		assert.Equal(b, bamltest.Call(b, "Total::Basket", options).Status, bamltest.Passed)
	}
}
