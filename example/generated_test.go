// The generator is imported here and not in baml_tests, which stays quick to build.

package example_test

import (
	"testing"

	"github.com/bamltest/bamltest/gen"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

func TestGeneratedPackageIsCurrent(t *testing.T) {
	output, err := gen.Generate(gen.Options{})
	assert.NilError(t, err)
	stale, err := output.Stale()
	assert.NilError(t, err)
	assert.Assert(t, cmp.Len(stale, 0), "run go generate ./example/...")
}
