package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/scaffold"
)

// initIn runs Init in root, offline, and returns what it said.
func initIn(t *testing.T, root string, options scaffold.Options) (string, error) {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOWORK", "off")
	t.Chdir(root)
	var out strings.Builder
	options.Out = &out
	err := scaffold.Init(options)
	return out.String(), err
}

func put(t *testing.T, root, name, content string) {
	t.Helper()
	assert.NilError(t, files.Write(filepath.Join(root, name), []byte(content)))
}

func names(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	assert.NilError(t, err)
	var list []string
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return strings.Join(list, " ")
}

// fakeClone returns a module with bamltest's path and the given helper package.
func fakeClone(t *testing.T, helper string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my clone")
	put(t, dir, "go.mod", "module "+codegen.ModulePath+"\n\ngo 1.26\n")
	put(t, dir, "helper.go", helper)
	put(t, dir, "cmd/bamltest/main.go", "package main\n")
	return dir
}

func TestWithoutGo(t *testing.T) {
	transcript, err := filepath.Abs("testdata/without-go.golden")
	assert.NilError(t, err)
	t.Setenv("PATH", "")
	root := t.TempDir()
	said, err := initIn(t, root, scaffold.Options{Dir: "my app", CI: "kubernetes"})
	assert.NilError(t, err)
	golden.Assert(t, said, transcript)
	assert.Equal(t, len(load(t, filepath.Join(root, "my app")).Tests), 2)
}

func TestExistingProjectAndModule(t *testing.T) {
	root := save(t, function(""))
	put(t, root, "go.mod", "module app\n\ngo 1.21\n")
	put(t, root, "main.go", "package main\n\nimport _ \"app/baml_client\"\n")
	put(t, root, "bamltest.toml", "out = \"llm\"\n")
	put(t, root, ".github/workflows/bamltest.yml", "mine")
	options := scaffold.Options{Dir: "baml_src", CI: "github", Source: fakeClone(t, "package bamltest\n")}
	said, err := initIn(t, root, options)
	assert.NilError(t, err)
	assert.Assert(t, cmp.Contains(said, "updated  go.mod (bamltest is not published"))
	assert.Equal(t, names(t, root), ".github baml_src bamltest.toml go.mod llm main.go")
	assert.Equal(t, names(t, "baml_src"), "main.baml")
	assert.Equal(t, read(t, "bamltest.toml")+read(t, ".github/workflows/bamltest.yml"), "out = \"llm\"\nmine")
	assert.Assert(t, cmp.Contains(read(t, "llm", "gen_baml_test.go"), "//go:generate go tool bamltest "))

	goMod := read(t, "go.mod")
	options.Source = fakeClone(t, "package bamltest\n")
	said, err = initIn(t, root, options)
	assert.NilError(t, err)
	assert.Equal(t, read(t, "go.mod"), goMod)
	assert.Equal(t, strings.Count(said, "kept "), 3, said)
}

func TestFailedGoSetupIsUndone(t *testing.T) {
	source := fakeClone(t, "package bamltest\n\nimport _ \"example.com/unavailable\"\n")
	for goMod, want := range map[string]string{"": "baml_src bamltest.toml", "module app\n": "baml_src bamltest.toml go.mod"} {
		root := save(t, function(""))
		if goMod != "" {
			put(t, root, "go.mod", goMod)
		}
		_, err := initIn(t, root, scaffold.Options{Source: source})
		assert.ErrorContains(t, err, "example.com/unavailable")
		assert.Equal(t, names(t, root), want)
		if goMod != "" {
			assert.Equal(t, read(t, "go.mod"), goMod)
		}
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	for want, options := range map[string]scaffold.Options{
		"neither github nor kubernetes": {CI: "jenkins"},
		"is not a clone of bamltest":    {Source: "."},
		"main.baml:1":                   {},
	} {
		root := save(t, "class {")
		_, err := initIn(t, root, options)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, names(t, root), "baml_src")
	}
}

func TestWorkflowOfAProjectInASubfolder(t *testing.T) {
	t.Setenv("PATH", "")
	root := t.TempDir()
	put(t, root, ".git/HEAD", "")
	put(t, root, "apps/a #b/baml_src/main.baml", function("")+`
client<llm> Local {
  provider openai-generic
  options {
    base_url env.LOCAL_URL
    model "m"
    headers { x-team env.TEAM }
  }
}`)
	_, err := initIn(t, root, scaffold.Options{Dir: "apps/a #b", CI: "github"})
	assert.NilError(t, err)
	workflow := read(t, ".github", "workflows", "bamltest-apps-a #b.yml")
	assert.Assert(t, cmp.Contains(workflow, `working-directory: "apps/a #b"`))
	for _, name := range []string{"OPENAI_API_KEY", "LOCAL_URL", "TEAM"} {
		assert.Assert(t, cmp.Contains(workflow, name+": ${{ secrets."+name+" }}"))
	}
}

func TestRequirementsThatNothingImportsYetAreKept(t *testing.T) {
	root := save(t, function(""))
	put(t, root, "go.mod", "module app\n\ngo 1.21\n\nrequire example.com/baml v0.1.0\n\nreplace example.com/baml => ./baml\n")
	put(t, root, "baml/go.mod", "module example.com/baml\n")
	said, err := initIn(t, root, scaffold.Options{Source: fakeClone(t, "package bamltest\n")})
	assert.NilError(t, err)
	assert.Assert(t, cmp.Contains(read(t, "go.mod"), "example.com/baml v0.1.0"))
	assert.Assert(t, cmp.Contains(said, "raised   go.mod to go 1.26"))
}

func TestNewModuleJoinsTheGoWorkspace(t *testing.T) {
	root := t.TempDir()
	put(t, root, "go.work", "go 1.21\n")
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "")
	t.Chdir(root)
	assert.NilError(t, scaffold.Init(scaffold.Options{Dir: "app", Source: fakeClone(t, "package bamltest\n")}))
	assert.Assert(t, cmp.Contains(read(t, "go.work"), "use ./app"))
}

func TestProjectOutsideItsModule(t *testing.T) {
	root := save(t, function(""))
	put(t, root, "bamltest.toml", "out = \"server/llm\"\n")
	put(t, root, "server/go.mod", "module server\n\ngo 1.26\n")
	said, err := initIn(t, root, scaffold.Options{Source: fakeClone(t, "package bamltest\n")})
	assert.NilError(t, err)
	assert.Equal(t, names(t, root), "baml_src bamltest.toml server")
	assert.Assert(t, cmp.Contains(read(t, "server", "go.mod"), "tool "+codegen.CommandPath))
	assert.Assert(t, cmp.Contains(said, "llm && go generate && go test\n"))
}
