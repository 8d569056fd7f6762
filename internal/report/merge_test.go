package report_test

import (
	"fmt"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

// split deals the cases of a run out to shards.
func split(run *result.Run, count int) (names []string, runs []*result.Run) {
	for i := range count {
		shard := *run
		shard.Tests, shard.Shard = nil, &result.Shard{Index: i + 1, Count: count, Plan: "plan", Cases: len(run.Tests)}
		for j := i; j < len(run.Tests); j += count {
			shard.Tests = append(shard.Tests, run.Tests[j])
		}
		shard.ExitCode = shard.Exit()
		names, runs = append(names, fmt.Sprint(i+1, ".json")), append(runs, &shard)
	}
	return names, runs
}

func TestMergeEqualsTheUnshardedRun(t *testing.T) {
	for _, name := range []string{"plain", "eval"} {
		for _, count := range []int{1, 4, 20} {
			run := load(t, name)
			names, runs := split(run, count)
			slices.Reverse(runs)
			merged, err := report.Merge(names, runs)
			assert.NilError(t, err)
			assert.DeepEqual(t, merged, run)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	type runs = []*result.Run
	for want, damage := range map[string]func(runs) runs{
		"no reports to merge":                             func(runs) runs { return nil },
		"shard 4/4 is missing":                            func(r runs) runs { return r[:3] },
		"shards 1/4, 4/4 are missing":                     func(r runs) runs { return r[1:3] },
		"shard 1/4 is repeated: in 1.json and in 2.json":  func(r runs) runs { r[1] = r[0]; return r },
		"1.json and 3.json split different suites":        func(r runs) runs { r[2].Shard.Plan = "other"; return r },
		"3.json is one of 5 shards, but 1.json is one of": func(r runs) runs { r[2].Shard.Count = 5; return r },
		"3.json claims to be shard 9/4":                   func(r runs) runs { r[2].Shard.Index = 9; return r },
		"1.json is not the report of a shard":             func(r runs) runs { r[0].Shard = nil; return r },
		"2.json is the report of a run that could not":    func(r runs) runs { r[1] = &result.Run{Error: "bad BAML"}; return r },
		"hold 10 cases, but the suite has 11":             func(r runs) runs { r[0].Tests = r[0].Tests[1:]; return r },
		"ExtractResume::Approved is repeated":             func(r runs) runs { r[1].Tests[0] = r[0].Tests[0]; return r },
	} {
		names, shards := split(load(t, "plain"), 4)
		_, err := report.Merge(names, damage(shards))
		assert.ErrorContains(t, err, want)
	}
}

func TestMergeKeepsAnUnfinishedShardRed(t *testing.T) {
	names, runs := split(load(t, "plain"), 4)
	runs[1].Tests, runs[1].Cancelled = nil, true
	merged, err := report.Merge(names, runs)
	assert.NilError(t, err)
	assert.Equal(t, merged.ExitCode, result.ExitCancelled)
}
