package e2e

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestHowManyRunAtOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var tests strings.Builder
	for i := range 14 {
		tests.WriteString(sayTest(fmt.Sprint("T", i), "HOLD ok"))
	}
	s.write("baml_src/tests.baml", tests.String())
	assert.NilError(t, goModule(s.dir))
	s.run(0, "bamltest", "generate")
	for command, want := range map[string]int64{
		"bamltest test":              10,
		"bamltest test --parallel 3": 3,
		"go test ./...":              10,
		"go test -parallel 12 ./...": 12,
	} {
		s.provider = newProvider()
		words := strings.Fields(command)
		p := s.start(words[0], words[1:]...)
		s.await(p, "the first requests", func() bool { return s.provider.requests.Load() >= want })
		close(s.provider.release)
		assert.Equal(t, p.exitCode(), 0, p.output())
		assert.Equal(t, s.provider.mostRunning.Load(), want, command)
		s.provider.Close()
	}
}
