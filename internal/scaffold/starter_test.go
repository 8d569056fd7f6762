package scaffold_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/cli"
	"github.com/bamltest/bamltest/internal/scaffold"
)

// The starter's recordings are the golden files here: go test -update scripts them again.
func TestStarterRecordingsAreCurrent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `{"sentiment": "Positive", "complaints": []}`
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "leaked") {
			reply = `{"sentiment": "Negative", "complaints": ["the lid leaked"]}`
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"id": "1", "model": "scripted", "choices": [{"index": 0, "delta": {"content": %q}, "finish_reason": "stop"}]}`+"\n\ndata: [DONE]\n\n", reply)
	}))
	defer server.Close()

	starter, err := filepath.Abs("../../templates/starter")
	assert.NilError(t, err)
	source := strings.Replace(read(t, starter, "baml_src", "review.baml"), `"openai/gpt-4o-mini"`, "Scripted", 1)
	root := save(t, source+fmt.Sprintf(`client<llm> Scripted {
  provider openai
  options {
    model "gpt-4o-mini"
    api_key "none"
    base_url "%s/v1"
  }
}`, server.URL))
	log, err := os.Create(filepath.Join(root, "log"))
	assert.NilError(t, err)
	defer log.Close()
	assert.Equal(t, cli.Main([]string{"test", "--from", root, "--mode", "record"}, os.Stdin, log, log), 0, read(t, log.Name()))

	asShipped := strings.NewReplacer(`"Scripted"`, `"openai/gpt-4o-mini"`, `"localhost/`, `"api.openai.com/`)
	recorded := names(t, filepath.Join(root, "baml_recordings"))
	for name := range strings.FieldsSeq(recorded) {
		content := asShipped.Replace(read(t, root, "baml_recordings", name))
		content = regexp.MustCompile(`"latency_ms": \d+`).ReplaceAllString(content, `"latency_ms": 0`)
		golden.Assert(t, content, filepath.Join(starter, "baml_recordings", name))
	}
	assert.Equal(t, names(t, filepath.Join(starter, "baml_recordings")), recorded)
}

func TestStarterPassesAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the command and a test binary")
	}
	root := t.TempDir()
	said, err := initIn(t, root, scaffold.Options{})
	assert.NilError(t, err)
	assert.Assert(t, cmp.Contains(said, "go generate ./... && go test ./..."))

	t.Setenv("BAMLTEST_MODE", "replay")
	var out []byte
	for _, args := range []string{"generate ./...", "build ./...", "test -v ./..."} {
		out, err = exec.Command("go", strings.Fields(args)...).CombinedOutput()
		assert.NilError(t, err, "go %s: %s", args, out)
	}
	assert.Equal(t, strings.Count(string(out), "\n--- PASS: TestReadReview_"), 2, "%s", out)
}
