package scaffold

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/templates"
)

var ciServices = map[string]func(*setup, ciValues) error{
	"github":     (*setup).createWorkflow,
	"kubernetes": (*setup).createJob,
}

// ciValues fill in the templates of CI files.
type ciValues struct {
	Dir       string   // the project from the root of its repository, as YAML
	Module    string   // bamltest's import path
	Go        bool     // the project has a Go package of tests
	Variables []string // those that its clients read from the environment
}

func newCIValues(p *project.Project, hasGo bool) ciValues {
	names := map[string]bool{}
	llm.CollectSecrets(p, func(name string) (string, bool) {
		names[name] = true
		return "", false
	}, new(secret.Set))
	for _, client := range p.Clients {
		addVariables(names, &syntax.Value{Entries: client.Options})
	}
	// Only these can be the names of secrets. An unset secret is empty, which would hide the default of BAML_ENV.
	valid := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	maps.DeleteFunc(names, func(name string, _ bool) bool { return !valid.MatchString(name) || name == "BAML_ENV" })
	return ciValues{Module: codegen.ModulePath, Go: hasGo, Variables: slices.Sorted(maps.Keys(names))}
}

func addVariables(names map[string]bool, v *syntax.Value) {
	if v.Kind == syntax.EnvValue {
		names[v.Text] = true
	}
	for _, item := range v.Items {
		addVariables(names, item)
	}
	for _, entry := range v.Entries {
		addVariables(names, entry.Value)
	}
}

// createWorkflow writes at the root of the repository, since GitHub looks nowhere else.
func (s *setup) createWorkflow(values ciValues) error {
	repository := cmp.Or(repositoryOf(s.root), s.root)
	dir, err := filepath.Rel(repository, s.root)
	if err != nil {
		return err
	}
	dir = filepath.ToSlash(dir)
	values.Dir = strconv.Quote(strings.ReplaceAll(dir, "${{", "${{ '${{' }}"))
	name := "bamltest.yml"
	if dir != "." {
		name = "bamltest-" + strings.ReplaceAll(dir, "/", "-") + ".yml"
	}
	return s.createFromTemplate(filepath.Join(repository, ".github", "workflows", name), "github.yml", values)
}

// repositoryOf returns the root of the git repository that dir is in, or "".
func repositoryOf(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		return dir
	}
	if parent := filepath.Dir(dir); parent != dir {
		return repositoryOf(parent)
	}
	return ""
}

func (s *setup) createJob(values ciValues) error {
	for _, file := range []struct{ name, template string }{
		{"bamltest-job.yaml", "job.yaml"},
		{"bamltest.Dockerfile", "Dockerfile"},
		{"bamltest.Dockerfile.dockerignore", "dockerignore"},
	} {
		if err := s.createFromTemplate(filepath.Join(s.root, file.name), file.template, values); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) createFromTemplate(path, name string, values ciValues) error {
	t, err := template.New(name).Delims("[[", "]]").Funcs(template.FuncMap{"join": strings.Join}).ParseFS(templates.CI, "ci/"+name)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := t.Execute(&content, values); err != nil {
		return err
	}
	return s.create(path, content.Bytes())
}
