package codegen_test

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

const function = "function F() -> string {\n  client \"openai/gpt-4o\"\n  prompt #\"hi\"#\n}\n"

func block(name string) string {
	return fmt.Sprintf("test %s {\n  functions [F]\n  args {}\n}\n", name)
}

type tree = map[string]string

// load returns a project in root whose .baml files, by their paths from baml_src, are only in memory.
func load(t assert.TestingT, root string, sources tree) *project.Project {
	var list []*diag.File
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		list = append(list, &diag.File{Path: "baml_src/" + name, Text: sources[name]})
	}
	p, err := project.LoadFiles(filepath.Join(root, "baml_src"), list)
	assert.NilError(t, err)
	return p
}

func put(t *testing.T, dir string, contents tree) {
	t.Helper()
	for name, content := range contents {
		assert.NilError(t, files.Write(filepath.Join(dir, name), []byte(content)))
	}
}

func snapshot(t *testing.T, dir string) tree {
	t.Helper()
	contents := tree{}
	assert.NilError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		contents[filepath.ToSlash(path[len(dir)+1:])] = string(content)
		return err
	}))
	return contents
}

func archive(t *testing.T, name string) tree {
	t.Helper()
	parsed, err := txtar.ParseFile(filepath.Join("testdata", name))
	assert.NilError(t, err)
	contents := tree{}
	for _, file := range parsed.Files {
		contents[file.Name] = string(file.Data)
	}
	return contents
}

func assertGolden(t *testing.T, output *codegen.Output, name string) {
	t.Helper()
	var all txtar.Archive
	for _, file := range output.Files {
		all.Files = append(all.Files, txtar.File{Name: file.Name, Data: file.Content})
	}
	golden.Assert(t, string(txtar.Format(&all)), name)
}

func generate(t assert.TestingT, p *project.Project) *codegen.Output {
	output, err := codegen.Generate(p, "")
	assert.NilError(t, err)
	return output
}

func write(t assert.TestingT, p *project.Project) []string {
	changed, err := generate(t, p).Write()
	assert.NilError(t, err)
	return changed
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	out, err := command.CombinedOutput()
	assert.NilError(t, err, "%s", out)
	return string(out)
}

// The module's stand-in for the helper prints what it is asked to do.
func TestAwkwardNamesCompileAndRun(t *testing.T) {
	root := t.TempDir()
	put(t, root, archive(t, "module.txtar"))
	p := load(t, filepath.Join(root, "my $app"), archive(t, "names.txtar"))
	output, err := codegen.Generate(p, filepath.Join(root, "checks"))
	assert.NilError(t, err)
	assertGolden(t, output, "names.golden")
	_, err = output.Write()
	assert.NilError(t, err)

	ran := goCommand(t, root, "test", "-v", "-vet=all", "./...")
	for _, test := range p.Tests {
		assert.Equal(t, strings.Count(ran, "ran "+test.ID()+"\n"), 1, test.ID())
		assert.Equal(t, strings.Count(ran, "declared "+test.ID()+"\n"), 1, test.ID())
	}
	assert.Equal(t, goCommand(t, root, "generate", "./..."), `["generate" "--from" "../my $app/baml_src" "--out" "."]`+"\n")
}

func TestProjectWithoutTestsNeedsNoGo(t *testing.T) {
	t.Setenv("PATH", "")
	root := t.TempDir()
	p := load(t, root, tree{"a.baml": function})
	assertGolden(t, generate(t, p), "empty.golden")
	write(t, p)
	assert.Equal(t, inspect(t, p), codegen.State{Exists: true, Current: true, AnyTest: "TestBAMLProjectHasTests"})
}

func inspect(t *testing.T, p *project.Project) codegen.State {
	t.Helper()
	state, err := codegen.Inspect(p, "")
	assert.NilError(t, err)
	return state
}

func TestOutputIsFormattedWhateverThePaths(t *testing.T) {
	root := t.TempDir()
	pieces := rapid.SampledFrom([]string{"a", "A", "/", " ", "\n", "\r", "`", "'", `"`, "*/", "[x]", "\ufeff", "\xff", "\x00", "é", "_windows", "\\", "\nvar "})
	rapid.Check(t, func(t *rapid.T) {
		sources := tree{"f.baml": function}
		for i, name := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 60), 1, 4).Draw(t, "paths") {
			sources[strings.Join(name, "")+".baml"] = block(fmt.Sprint("T", i)) + block(fmt.Sprint("$t", i))
		}
		output := generate(t, load(t, root, sources))
		names := map[string]bool{}
		for _, file := range output.Files {
			formatted, err := format.Source(file.Content)
			assert.NilError(t, err)
			assert.Equal(t, string(file.Content), string(formatted))
			assert.Assert(t, len(file.Name) < 128 && strings.Trim(file.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ".", file.Name)
			names[file.Name] = true
		}
		assert.Equal(t, len(names), len(sources))
	})
}

func TestGenerateLineSuitsTheModule(t *testing.T) {
	for goMod, want := range map[string]string{
		"module app\n": "bamltest",
		"module app\ntool " + codegen.CommandPath + "\n": "go tool bamltest",
		"module " + codegen.ModulePath + "\n":            "go run " + codegen.CommandPath,
	} {
		root := t.TempDir()
		put(t, root, tree{"go.mod": goMod})
		main := generate(t, load(t, filepath.Join(root, "sub"), tree{"a.baml": function})).Files[0].Content
		assert.Assert(t, strings.Contains(string(main), "\n//go:generate "+want+" generate --from ../baml_src --out .\n"), "%s", main)
	}
}

func TestWriteChangesOnlyWhatItMust(t *testing.T) {
	root := t.TempDir()
	out := filepath.Join(root, "baml_tests")
	sources := tree{"a.baml": function + block("A"), "b.baml": block("B"), "c.baml": block("C")}
	output := generate(t, load(t, root, sources))
	changed, err := output.Write()
	assert.NilError(t, err)
	assert.DeepEqual(t, changed, []string{"gen_a_baml_test.go", "gen_b_baml_test.go", "gen_baml_test.go", "gen_c_baml_test.go"})
	stale, err := output.Stale()
	assert.NilError(t, err)
	assert.Equal(t, len(stale), 0)

	old := snapshot(t, out)
	kept := tree{
		"gen_a_baml_test.go":    strings.ReplaceAll(old["gen_a_baml_test.go"], "\n", "\r\n"),
		"gen_mine_baml_test.go": "package baml_tests\n",
		"notes.txt":             old["gen_b_baml_test.go"],
	}
	put(t, out, kept)
	delete(sources, "b.baml")
	sources["c.baml"] += block("D")
	assert.DeepEqual(t, write(t, load(t, root, sources)), []string{"gen_b_baml_test.go", "gen_c_baml_test.go"})
	now := snapshot(t, out)
	assert.Equal(t, len(now), 5)
	for name, content := range kept {
		assert.Equal(t, now[name], content)
	}
}

func TestRefusalLeavesTheOldOutputWhole(t *testing.T) {
	for _, obstacle := range []string{"gen_z_baml_test.go", "GEN_Z_baml_test.go", "gen_z_baml_test.go/inside"} {
		root := t.TempDir()
		write(t, load(t, root, tree{"a.baml": function + block("A"), "b.baml": block("B")}))
		put(t, filepath.Join(root, "baml_tests"), tree{obstacle: "package baml_tests\n"})
		before := snapshot(t, root)
		_, err := generate(t, load(t, root, tree{"a.baml": function + block("New"), "z.baml": block("Z")})).Write()
		assert.ErrorContains(t, err, "was not written by bamltest")
		assert.DeepEqual(t, snapshot(t, root), before)
	}
}

func TestInspect(t *testing.T) {
	original := function + block("A") + block("B")
	for name, c := range map[string]struct {
		source  string
		user    tree
		current bool
	}{
		"other lines":  {"\n\n" + original, nil, true},
		"added":        {original + block("C"), nil, false},
		"removed":      {function + block("A"), nil, false},
		"none left":    {function, nil, false},
		"renamed":      {function + block("A") + block("C"), nil, false},
		"new provider": {strings.Replace(original, "openai/", "aws-bedrock/", 1), nil, false},
		"hooks":        {original, tree{"hooks_test.go": "package baml_tests\n"}, true},
		"clash":        {original, tree{"hooks_test.go": "package baml_tests\nfunc TestF_B() {}\n"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			p := load(t, root, tree{"a.baml": original})
			assert.Equal(t, inspect(t, p), codegen.State{})
			write(t, p)
			put(t, filepath.Join(root, "baml_tests"), c.user)
			state := inspect(t, load(t, root, tree{"a.baml": c.source}))
			assert.Equal(t, state, codegen.State{Exists: true, Current: c.current, HasUserFiles: c.user != nil, AnyTest: state.AnyTest})
		})
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, perFile := range []int{10, 1000} {
		sources := tree{"f.baml": function}
		for i := range 10_000 {
			sources[fmt.Sprint(i/perFile, ".baml")] += block(fmt.Sprint("T", i))
		}
		p := load(b, b.TempDir(), sources)
		write(b, p)
		b.Run(fmt.Sprintf("10000 tests, %d a file", perFile), func(b *testing.B) {
			for b.Loop() {
				write(b, p)
			}
		})
	}
}
