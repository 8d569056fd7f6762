package bamltest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/relay"
	"github.com/bamltest/bamltest/internal/text"
)

// generated is what the package's init functions have registered. It is only read once tests run.
var generated struct {
	declared []string
	project  *project.Project
	hooks    hooks
}

// Declare lists, as Function::Test, the tests of a generated file. It is for generated code.
func Declare(tests ...string) bool {
	generated.declared = append(generated.declared, tests...)
	return true
}

// Open loads the project in dir, a path from the package's folder. It is for generated code.
//
// If the project is invalid, or its tests are not the declared ones, Open ends the test binary with a message.
// No test could report that instead: a -run filter may select only the test that is missing.
func Open(dir string) {
	keepAllRunsOutOfCache()
	if err := open(filepath.FromSlash(dir)); err != nil {
		fmt.Fprintln(os.Stderr, text.Block("", err.Error()))
		os.Exit(1)
	}
}

func open(from string) error {
	p, err := loadProject(from)
	if err != nil {
		return err
	}
	if err := checkCurrent(p, generated.declared); err != nil {
		return err
	}
	generated.project = p
	if os.Getenv(relay.MarkerVariable) != "" {
		signal.Ignore(os.Interrupt, syscall.SIGTERM) // the command decides what they mean
		return nil
	}
	c, err := loadConfig(p)
	if err != nil {
		return err
	}
	// Tests wait for a model, not for a processor. The flags are parsed later, so the user's -parallel still wins.
	testing.Init()
	return flag.Lookup("test.parallel").Value.Set(strconv.Itoa(c.Parallel))
}

func loadProject(from string) (*project.Project, error) {
	dir, err := project.Locate(from)
	if err != nil {
		return nil, err
	}
	return project.Load(dir)
}

func loadConfig(p *project.Project) (*config.Config, error) {
	root := filepath.Dir(p.Dir)
	return config.Load(root, nil, root)
}

// staleNames is how many of the tests that differ are named.
const staleNames = 10

func checkCurrent(p *project.Project, declared []string) error {
	unseen := make(map[string]bool, len(declared))
	for _, id := range declared {
		unseen[id] = true
	}
	var differences []string
	for _, test := range p.Tests {
		if !unseen[test.ID()] {
			differences = append(differences, fmt.Sprintf("%s: %s has no Go test", test.Span, test.ID()))
		}
		delete(unseen, test.ID())
	}
	for _, id := range slices.Sorted(maps.Keys(unseen)) {
		differences = append(differences, id+" is no longer in baml_src")
	}
	if len(differences) > staleNames {
		differences = append(differences[:staleNames], fmt.Sprintf("and %d more", len(differences)-staleNames))
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("%s\nthe generated tests are stale: run go generate ./... (or bamltest generate)", strings.Join(differences, "\n"))
}

// Run runs a test block on one of its functions, in parallel with other tests. It is for generated code.
func Run(t *testing.T, function, test string) {
	if generated.project == nil {
		t.Fatal("the generated package is incomplete: run bamltest generate")
	}
	if marker := os.Getenv(relay.MarkerVariable); marker != "" {
		host := relay.Host{Marker: marker, In: os.Stdin, Out: os.Stdout}
		host.Serve(generated.project, func(s *engine.Session, cases []*engine.Case) error {
			bound, err := generated.hooks.bind(s)
			for _, c := range cases {
				c.Hooks = bound.of(t, c)
			}
			return err
		})
		return
	}
	keepOutOfCache()
	t.Parallel()
	s, err := sharedSuite(t)
	if err != nil {
		fail(t, err.Error())
		return
	}
	s.run(t, function, test)
}

// NoTests is the one test of a project that has none. It is for generated code.
func NoTests(t *testing.T) {
	t.Skip("baml_src has no test blocks")
}
