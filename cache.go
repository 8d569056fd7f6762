package bamltest

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
)

// keepOutOfCache stops go test from caching this run. The cache cannot see a model's answers, nor files
// outside the module, and Go has no call for opting out. But it caches nothing when the binary's log of
// inputs lacks its header, so this overwrites the log's first byte. It must be called from inside a test.
var keepOutOfCache = sync.OnceFunc(func() {
	path := testFlag("testlogfile")
	if path == "" {
		return
	}
	_ = os.Getenv(strings.Repeat("_", 8<<10)) // logging a long name flushes the header to the file
	if log, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		_, _ = log.WriteString("!")
		_ = log.Close()
	}
})

// keepAllRunsOutOfCache does the same from init, by taking away the flag that names the log. It covers a run in which
// -run selects no generated test, whose "ok" would otherwise outlive the adding of a test block.
func keepAllRunsOutOfCache() {
	os.Args = slices.DeleteFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") })
}

// testFlag returns the value of one of go test's flags, or "" outside a test binary.
func testFlag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}
