package differential

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

var seed = flag.Uint64("seed", 1, "seed of the random cases")

// newRandom returns the source of the n-th case, which does not depend on those before it.
func newRandom(n int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(n))) }

// answerTime is how long BAML may think. Some recursive types take it exponential time.
const answerTime = 10 * time.Second

// errNoAnswer means that BAML crashed or hung, so there is nothing to compare with. The bridge can still be used.
var errNoAnswer = errors.New("BAML crashed or hung")

// A bridge is BAML's runtime in a Node process.
type bridge struct {
	t               *testing.T
	folder          string
	source, builder string // as last loaded
	stop            func()
	kill            context.CancelFunc
	input           io.Writer
	answers         *bufio.Reader
}

type question struct {
	Operation string            `json:"operation"`
	Files     map[string]string `json:"files,omitempty"`
	Name      string            `json:"name"`
	Text      string            `json:"text"`
	Args      json.RawMessage   `json:"args,omitempty"`
}

// startBAML starts a bridge, or skips the test if BAML is not installed.
func startBAML(t *testing.T) *bridge {
	b := &bridge{t: t, folder: os.Getenv("BAMLTEST_BAML_NPM")}
	if b.folder == "" {
		t.Skip("BAMLTEST_BAML_NPM does not name a folder with @boundaryml/baml installed")
	}
	b.start()
	t.Cleanup(func() { b.stop() })
	assert.NilError(t, b.load(""), "is @boundaryml/baml installed in %s?", b.folder)
	return b
}

func (b *bridge) start() {
	ctx, kill := context.WithCancel(b.t.Context())
	node := exec.CommandContext(ctx, "node", "testdata/bridge.js", b.folder)
	node.Env = append(os.Environ(), "BAML_LOG=off")
	input, err := node.StdinPipe()
	assert.NilError(b.t, err)
	output, err := node.StdoutPipe()
	assert.NilError(b.t, err)
	assert.NilError(b.t, node.Start())
	b.input, b.answers, b.kill = input, bufio.NewReader(output), kill
	b.stop = func() {
		kill()
		_ = node.Wait() // it was killed
	}
}

// load makes source, the text of one .baml file, BAML's project.
func (b *bridge) load(source string) error { return b.loadDynamic(source, "") }

// loadDynamic also applies builder, the content of a type_builder block, to every later question.
func (b *bridge) loadDynamic(source, builder string) error {
	b.source, b.builder = source, builder
	_, err := b.exchange(question{Operation: "load", Files: map[string]string{"main.baml": source}, Text: builder})
	return err
}

// parse returns the value that BAML reads in a reply to a function.
func (b *bridge) parse(function, reply string) (value.Value, error) {
	return b.ask(question{Operation: "parse", Name: function, Text: reply})
}

// request returns the body that BAML would send for a call of a function, without streaming.
func (b *bridge) request(function string, args *value.Map) (value.Value, error) {
	return b.ask(question{Operation: "request", Name: function, Args: value.JSON(args)})
}

func (b *bridge) ask(q question) (value.Value, error) {
	v, err := b.exchange(q)
	if errors.Is(err, errNoAnswer) {
		b.stop()
		b.start()
		assert.NilError(b.t, b.loadDynamic(b.source, b.builder))
	}
	return v, err
}

func (b *bridge) exchange(q question) (value.Value, error) {
	defer time.AfterFunc(answerTime, b.kill).Stop()
	if json.NewEncoder(b.input).Encode(q) != nil {
		return nil, errNoAnswer
	}
	for {
		line, err := b.answers.ReadString('\n')
		if err != nil {
			return nil, errNoAnswer
		}
		document, ok := strings.CutPrefix(line, "answer ")
		if !ok {
			continue
		}
		answer, err := value.ParseJSON(document)
		assert.NilError(b.t, err)
		if message, failed := answer.(*value.Map).Get("error"); failed {
			return nil, errors.New(string(message.(value.String)))
		}
		v, _ := answer.(*value.Map).Get("value")
		return v, nil
	}
}

// loadOurs loads source as bamltest does.
func loadOurs(source string) (*project.Project, error) {
	return project.LoadFiles("baml_src", []*diag.File{{Path: "baml_src/main.baml", Text: source}})
}

// sameJSON reports whether ours, written as JSON, is theirs. Keys may be in any order, and numbers are compared as doubles.
func sameJSON(ours, theirs value.Value) bool {
	written, err := value.ParseJSON(string(value.JSON(ours)))
	return err == nil && samePlain(written, theirs)
}

func samePlain(ours, theirs value.Value) bool {
	switch ours := ours.(type) {
	case value.Int, value.Float:
		return asDouble(ours) == asDouble(theirs)
	case value.List:
		list, ok := theirs.(value.List)
		return ok && slices.EqualFunc(ours, list, samePlain)
	case *value.Map:
		pairs, ok := theirs.(*value.Map)
		if !ok || pairs.Len() != ours.Len() {
			return false
		}
		for key, item := range ours.All() {
			if other, ok := pairs.Get(key); !ok || !samePlain(item, other) {
				return false
			}
		}
		return true
	}
	return ours == theirs
}

func asDouble(v value.Value) value.Value {
	if whole, ok := v.(value.Int); ok {
		return value.Float(whole)
	}
	return v
}
