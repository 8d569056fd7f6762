package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/dataset"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Case is one test on one client and one row of its dataset.
type Case struct {
	ID    result.ID
	Test  *project.Test
	Order int // its place among the cases of all shards
	Hooks Hooks

	// The Go API sets these.
	Env    func(string) (string, bool)                 // nil for the session's
	Script func(context.Context) (llm.Scripted, error) // answers in place of the provider

	client    *project.Client // nil for the function's own
	overrides *value.Map      // arguments that replace the test's
	dir       string          // where the files in overrides are, from baml_src
	row       *dataset.Row
	broken    error // why it cannot run
}

// NewResult returns the case's result before it has a verdict.
func (c *Case) NewResult() *result.Test {
	return &result.Test{ID: c.ID, Order: c.Order, File: c.Test.Span.File.Path, Line: c.Test.Span.Line()}
}

// Select returns the tests that the settings choose, and a message for each filter that matches none.
func (s *Session) Select() (tests []*project.Test, unmatched []string, err error) {
	return s.Project.Select(Filter(s.Config))
}

// Filter returns the settings that choose tests.
func Filter(c *config.Config) project.Filter {
	return project.Filter{Include: c.Include, Exclude: c.Exclude, Files: c.Pattern}
}

// Cases returns the cases of the tests: by test, then client, then row.
func (s *Session) Cases(tests ...*project.Test) []*Case {
	clients := s.clients
	if clients == nil {
		clients = []*project.Client{nil}
	}
	cases := make([]*Case, 0, len(tests))
	for _, test := range tests {
		rows := s.rows(test)
		for _, client := range clients {
			for _, c := range rows {
				c.setClient(client)
				c.Order = len(cases)
				cases = append(cases, &c)
			}
		}
	}
	return cases
}

// rows returns a case, with no client yet, for each selected row of the test's dataset, or for the test itself.
func (s *Session) rows(test *project.Test) []Case {
	whole := Case{ID: result.ID{Function: test.FunctionName, Test: test.Name}, Test: test}
	file, hasData := s.datasets[test]
	switch {
	case !hasData && len(s.Config.Row) > 0:
		return nil
	case test.Function == nil:
		whole.broken = test.Unrunnable
		return []Case{whole}
	case !hasData:
		return []Case{whole}
	}
	rows, err := dataset.Read(s.Project, test, file)
	if err != nil {
		whole.broken = err
		return []Case{whole}
	}
	cases := make([]Case, 0, len(rows))
	for i, row := range rows {
		if len(s.Config.Row) == 0 || slices.Contains(s.Config.Row, row.ID) {
			c := whole
			c.ID.Row, c.row, c.overrides, c.dir, c.broken = row.ID, &rows[i], row.Args, path.Dir(file), row.Err
			cases = append(cases, c)
		}
	}
	return cases
}

func (c *Case) setClient(chosen *project.Client) {
	c.client, c.ID.ClientChosen = chosen, chosen != nil
	if chosen != nil || c.Test.Function != nil {
		c.ID.Client = c.clientOrOwn().Name
	}
}

func (c *Case) clientOrOwn() *project.Client {
	if c.client != nil {
		return c.client
	}
	return c.Test.Function.Client
}

// goCall is the test name in the ID of a function's call from Go. No test block can have it.
const goCall = "(go)"

// CaseFromGo returns the case of a test, or of a bare call of the function if test is "".
// Args replace the test's; client may be "". The test's dataset is not used.
func (s *Session) CaseFromGo(function, test, client string, args *value.Map) (*Case, error) {
	c := &Case{ID: result.ID{Function: function, Test: cmp.Or(test, goCall)}, overrides: args, dir: "."}
	if test == "" {
		fn, err := s.Project.Function(function)
		if err != nil {
			return nil, err
		}
		c.Test = &project.Test{FunctionName: function, Name: goCall, Function: fn, Schema: s.Project.Schema, Span: fn.Span}
	} else if c.Test = s.Project.Test(function, test); c.Test == nil {
		_, unmatched, _ := s.Project.Select(project.Filter{Include: []string{function + "::" + test}})
		return nil, fmt.Errorf("no such test: %s", cmp.Or(append(unmatched, function+"::"+test)...))
	} else if c.Test.Function == nil {
		return nil, c.Test.Unrunnable
	}
	var chosen *project.Client
	if client != "" {
		var err error
		if chosen, err = s.Project.Client(client); err != nil {
			return nil, err
		}
	}
	c.setClient(chosen)
	if args.Len() > 0 {
		// Each set of arguments has its own recording, apart from the test block's.
		c.ID.Test, c.ID.Row = goCall, digest(value.AppendJSON([]byte(test), args))[:12]
	}
	return c, nil
}

// Exists returns a function that reports whether an ID still names a case, on whatever client.
// What it cannot tell, such as the rows of a damaged dataset, exists.
func (s *Session) Exists() func(result.ID) bool {
	rowsOf := map[*project.Test]map[string]bool{}
	return func(id result.ID) bool {
		if id.ClientChosen {
			if _, err := s.Project.Client(id.Client); err != nil {
				return false
			}
		}
		if id.Test == goCall {
			return s.Project.Functions[id.Function] != nil
		}
		test := s.Project.Test(id.Function, id.Test)
		// The Go API can run a test with a dataset on the block's own arguments.
		if test == nil || id.Row == "" {
			return test != nil
		}
		file, hasData := s.datasets[test]
		if !hasData {
			return false
		}
		rows, known := rowsOf[test]
		if !known {
			rows = s.rowIDs(test, file)
			rowsOf[test] = rows
		}
		return rows == nil || rows[id.Row]
	}
}

// rowIDs returns the IDs in a dataset, or nil if any of it cannot be read.
func (s *Session) rowIDs(test *project.Test, file string) map[string]bool {
	if test.Function == nil {
		return nil
	}
	rows, err := dataset.Read(s.Project, test, file)
	if err != nil || slices.ContainsFunc(rows, func(row dataset.Row) bool { return row.Err != nil }) {
		return nil
	}
	ids := make(map[string]bool, len(rows))
	for _, row := range rows {
		ids[row.ID] = true
	}
	return ids
}
