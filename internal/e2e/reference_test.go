package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	s := newSandbox(t)
	s.env = []string{"COLUMNS=110"}
	help := s.run(0, "bamltest", "--help").output()
	var page strings.Builder
	fmt.Fprintf(&page, "# Commands\n\n<!-- The output of --help. To refresh it: go test ./internal/e2e -run CommandReference -update -->\n\n```\n%s```\n", help)
	_, list, _ := strings.Cut(help, "Commands:")
	commands := regexp.MustCompile(`(?m)^  (\w+) `).FindAllStringSubmatch(list, -1)
	assert.Assert(t, len(commands) > 0, help)
	for _, command := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n```\n%s```\n", command[1], s.run(0, "bamltest", command[1], "--help").output())
	}
	golden.Assert(t, page.String(), filepath.Join(repository, "docs", "commands.md"))
}
