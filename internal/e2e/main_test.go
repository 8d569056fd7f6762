package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	repository string   // the module's folder
	binDir     string   // holds the built command
	goEnv      []string // lets the go command work offline from a scratch folder
)

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	if binDir, err = os.MkdirTemp("", "bamltest-bin"); err == nil {
		defer os.RemoveAll(binDir)
		err = build()
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func build() error {
	repository, _ = filepath.Abs("../..")
	args := []string{"build", "-o", binDir}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "../../cmd/bamltest")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	for i, v := range strings.Split(strings.TrimSpace(string(values)), "\n") {
		goEnv = append(goEnv, names[i]+"="+strings.TrimSpace(v))
	}
	goEnv = append(goEnv, "GOPROXY=off", "GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GORACE=atexit_sleep_ms=0")
	return err
}

// dependOnSources makes go test's cache notice a change to the command, which a subprocess built.
// It only sees what is opened inside a test.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(repository, func(_ string, d os.DirEntry, err error) error {
		if err == nil && d.IsDir() && strings.HasPrefix(d.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
})

// goModule makes dir a module that uses this checkout, with the command as its tool.
func goModule(dir string) error {
	const module = "github.com/bamltest/bamltest"
	mod, noMod := os.ReadFile(filepath.Join(repository, "go.mod"))
	sum, noSum := os.ReadFile(filepath.Join(repository, "go.sum"))
	theirs := strings.Replace(string(mod), "module "+module, "module example.com/app", 1) +
		fmt.Sprintf("\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\ntool %[1]s/cmd/bamltest\n", module, repository)
	return errors.Join(noMod, noSum,
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(theirs), 0o666), os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o666))
}

// echoSource is in every script's baml_src, unless the script has its own client.baml.
// The provider sends back the prompt's last message, so a test's arguments are its script.
const echoSource = `client<llm> Echo {
  provider openai
  options {
    model "echo"
    base_url env.MOCK_URL
    api_key "unchecked"
  }
}

function Say(reply: string) -> string {
  client Echo
  prompt #"{{ reply }}"#
}
`

// TestScripts runs testdata/script. Beside testscript's own commands, a script has:
//
//	exits N PROGRAM ARGS...   run it, and require that exit code
//	requests N                require that many requests since the last such line
//	answer TEXT               have the provider answer TEXT from now on; with no TEXT, echo again
//	offline                   stop the provider
//	gomod                     make the current folder a Go module
//	replace FILE OLD NEW      edit a file; OLD must be in it, and \n in NEW is a newline
func TestScripts(t *testing.T) {
	dependOnSources()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			p := newProvider()
			env.Defer(p.Close)
			env.Values["provider"] = p
			env.Vars = append(env.Vars, goEnv...)
			env.Setenv("PATH", binDir+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("MOCK_URL", p.URL)
			env.Setenv("REPOSITORY", repository)
			return addEchoSource(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"requests": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := ts.Value("provider").(*provider).requests.Swap(0); strconv.FormatInt(got, 10) != args[0] {
					ts.Fatalf("%d requests were sent, want %s", got, args[0])
				}
			},
			"answer": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Value("provider").(*provider).answer.Store(new(strings.Join(args, " ")))
			},
			"offline": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("provider").(*provider).Close() },
			"gomod":   func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(goModule(ts.MkAbs("."))) },
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(replaceIn(ts.MkAbs(args[0]), args[1], strings.ReplaceAll(args[2], `\n`, "\n")))
			},
		},
	})
}

func addEchoSource(root string) error {
	return filepath.WalkDir(root, func(path string, d os.DirEntry, err error) error {
		if err != nil || d.Name() != "baml_src" {
			return err
		}
		if _, err := os.Stat(filepath.Join(path, "client.baml")); err == nil {
			return nil
		}
		return os.WriteFile(filepath.Join(path, "client.baml"), []byte(echoSource), 0o666)
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func replaceIn(path, old, replacement string) error {
	content, err := os.ReadFile(path)
	if !strings.Contains(string(content), old) {
		return errors.Join(err, fmt.Errorf("%s does not contain %q", path, old))
	}
	return os.WriteFile(path, []byte(strings.Replace(string(content), old, replacement, 1)), 0o666)
}
