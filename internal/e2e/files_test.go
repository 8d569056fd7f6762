package e2e

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/lastrun"
	"github.com/bamltest/bamltest/internal/result"
)

func (s *sandbox) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(name))
	assert.NilError(s.t, err)
	return string(content)
}

// filesIn returns the content of each file below a folder, by its slash path in the sandbox.
func (s *sandbox) filesIn(folder string) map[string]string {
	found := map[string]string{}
	assert.NilError(s.t, fs.WalkDir(os.DirFS(s.dir), folder, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			found[name] = s.read(name)
		}
		return err
	}))
	return found
}

// serve puts another server in the place of the sandbox's provider.
func (s *sandbox) serve(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	s.env = append(s.env, "MOCK_URL="+server.URL)
	return server
}

// report runs a bamltest command that prints a JSON report.
func (s *sandbox) report(exitCode int, args ...string) *result.Run {
	s.t.Helper()
	var run result.Run
	p := s.run(exitCode, "bamltest", append(args, "--output-format", "json")...)
	assert.NilError(s.t, json.Unmarshal([]byte(p.stdout.String()), &run))
	return &run
}

// lastRun returns the results of the last run that did not pass, also of one by go test, by name.
func (s *sandbox) lastRun() []*result.Test {
	s.t.Helper()
	tests, err := lastrun.Read(s.dir)
	assert.NilError(s.t, err)
	slices.SortFunc(tests, func(a, b *result.Test) int { return strings.Compare(a.Name(), b.Name()) })
	return tests
}
