package bamltest_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// Everything that this package imports is compiled into each user's test binary.
func TestImportsStayLight(t *testing.T) {
	allowed := []string{
		"github.com/bamltest/bamltest", "github.com/tidwall/", "github.com/joho/godotenv", "github.com/pelletier/go-toml/",
		"github.com/aymanbagabas/go-udiff", "github.com/bmatcuk/doublestar/", "golang.org/x/text/",
	}
	heavy := []string{"html/template", "text/template", "go/ast", "encoding/xml"}
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	assert.NilError(t, err)
	for path := range strings.FieldsSeq(string(listed)) {
		first, _, _ := strings.Cut(path, "/")
		isAllowed := slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		assert.Check(t, isAllowed || !strings.Contains(first, ".") && !slices.Contains(heavy, path), "the helper imports %s", path)
	}
}
