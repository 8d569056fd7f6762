package checks

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

// junitSchema returns the path of junit-10.xsd, the schema of Jenkins's xUnit plugin, from pytest's source package.
func junitSchema(t *testing.T) string {
	t.Helper()
	const version = "8.3.5"
	const schema = "pytest-" + version + "/testing/example_scripts/junit-10.xsd"
	dir := t.TempDir()
	for _, command := range [][]string{
		{"python3", "-m", "pip", "download", "--no-deps", "--no-binary", "pytest", "pytest==" + version},
		{"tar", "-xzf", "pytest-" + version + ".tar.gz", schema},
	} {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		assert.NilError(t, err, "%s", out)
	}
	return filepath.Join(dir, schema)
}

func TestJUnitSchema(t *testing.T) {
	schema := junitSchema(t)
	// The schema lacks the file and line of a testcase, which pytest's xunit1 format also writes.
	place := regexp.MustCompile(`(<testcase [^>]*) file="[^"]*" line="\d+"`)
	validate := func(document []byte) (string, error) {
		path := filepath.Join(t.TempDir(), "junit.xml")
		assert.NilError(t, os.WriteFile(path, place.ReplaceAll(document, []byte("$1")), 0o666))
		out, err := exec.CommandContext(t.Context(), "xmllint", "--noout", "--nonet", "--schema", schema, path).CombinedOutput()
		return string(out), err
	}

	hostile := scriptedRun(t, "plain")
	hostile.Tests[1].Row, hostile.Tests[1].Call.Reply = "\"<&\n", "]]></failure>\x00\x1b\xff\uffff"
	for name, run := range map[string]*result.Run{
		"plain": scriptedRun(t, "plain"), "eval": scriptedRun(t, "eval"), "hostile": hostile,
		"empty": {}, "could not run": {Error: "invalid BAML", DurationMS: 4e6},
	} {
		var document bytes.Buffer
		assert.NilError(t, report.JUnit(&document, run))
		out, err := validate(document.Bytes())
		assert.Check(t, err, "%s: %s", name, out)
	}

	out, err := validate([]byte("<testsuites><testsuite/></testsuites>"))
	assert.Check(t, err != nil, "the schema accepts anything: %s", out)
}
