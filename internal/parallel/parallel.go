// Package parallel shares numbered jobs among a bounded number of goroutines.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Limited calls do for 0 to n-1, starting them in order, with at most limit at once. The caller's goroutine works too.
func Limited(n, limit int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var workers sync.WaitGroup
	for range min(n, limit) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// Each is [Limited] on all processors.
func Each(n int, do func(i int)) { Limited(n, runtime.GOMAXPROCS(0), do) }

// Try is [Each] for jobs that can fail. It runs them all, and returns the error of the first that failed.
func Try(n int, do func(i int) error) error {
	errs := make([]error, n)
	Each(n, func(i int) { errs[i] = do(i) })
	return cmp.Or(errs...)
}
