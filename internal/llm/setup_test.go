package llm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	_ "github.com/bamltest/bamltest/bedrock"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	_ "github.com/bamltest/bamltest/vertex"
)

type variables map[string]string

func (v variables) lookup(name string) (string, bool) {
	value, set := v[name]
	return value, set
}

const key = "sk-planted/secret+key"

// client declares a client. Its lines are separated by semicolons.
func client(name, provider, options string) string {
	return strings.ReplaceAll(fmt.Sprintf("client<llm> %s {;provider %s;options {;%s;};};", name, provider, options), ";", "\n")
}

// chat declares a Chat Completions client at env.URL, with its key in env.KEY.
func chat(name, options string) string {
	return client(name, "openai", fmt.Sprintf("model %q;base_url env.URL;api_key env.KEY;%s", name, options))
}

// newCall returns a call of client C of the source, with the parts as a user's message.
func newCall(t testing.TB, source string, env variables, parts ...prompt.Part) llm.Call {
	t.Helper()
	p, err := project.LoadFiles(t.TempDir(), []*diag.File{{Path: "baml_src/clients.baml", Text: source}})
	assert.NilError(t, err)
	messages := []prompt.Message{{Role: "user", Parts: append([]prompt.Part{{Text: "Hello."}}, parts...)}}
	return llm.Call{Client: p.Clients["C"], Env: env.lookup, Render: func(prompt.Client) ([]prompt.Message, error) { return messages, nil }}
}

// newCaller returns a caller whose media is in dir.
func newCaller(t testing.TB, dir string) *llm.Caller {
	caller := llm.NewCaller(llm.Options{Media: media.NewStore(dir), Parallel: 10})
	t.Cleanup(caller.Close)
	return caller
}

// serve returns the variables that chat needs to reach handler.
func serve(t testing.TB, handler http.HandlerFunc) variables {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return variables{"URL": server.URL, "KEY": key}
}

func chunk(text, finish string) string {
	return fmt.Sprintf(`data: {"id":"c","model":"m","choices":[{"index":0,"delta":{"content":%q},"finish_reason":%s}]}`+"\n\n", text, finish)
}

func answerOK(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, chunk("ok", `"stop"`), "data: [DONE]\n\n")
}
