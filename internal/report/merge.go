package report

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// Merge joins the shards of one run into the run that one machine would have reported; names[i] is the file of runs[i].
// It fails unless every shard is there once and, if all got to their end, every case too.
// A run that was not sharded counts as shard 1 of 1.
func Merge(names []string, runs []*result.Run) (*result.Run, error) {
	if err := checkShards(names, runs); err != nil {
		return nil, err
	}
	merged := &result.Run{Version: result.Version, PassIfNoTests: true, Tests: []*result.Test{}}
	var faults []string
	for _, run := range runs {
		merged.Tests = append(merged.Tests, run.Tests...)
		// Shards run side by side. Where their settings differ, the stricter one holds.
		merged.DurationMS = max(merged.DurationMS, run.DurationMS)
		merged.Cancelled = merged.Cancelled || run.Cancelled
		merged.RequireHumanEval = merged.RequireHumanEval || run.RequireHumanEval
		merged.PassIfNoTests = merged.PassIfNoTests && run.PassIfNoTests
		if run.Error != "" {
			faults = append(faults, run.Error)
		}
	}
	slices.Sort(faults)
	merged.Error = strings.Join(slices.Compact(faults), "\n")
	if err := checkCases(names, runs, merged); err != nil {
		return nil, err
	}
	slices.SortStableFunc(merged.Tests, result.Compare)
	merged.ExitCode = merged.Exit()
	return merged, nil
}

func checkShards(names []string, runs []*result.Run) error {
	if len(runs) == 0 {
		return errors.New("no reports to merge")
	}
	if len(runs) == 1 && runs[0].Shard == nil {
		return nil
	}
	first := runs[0].Shard
	seen := map[int]string{}
	for i, run := range runs {
		name, shard := names[i], run.Shard
		switch {
		case shard == nil && run.Error != "":
			return fmt.Errorf("%s is the report of a run that could not start: %s", name, text.Block("", run.Error))
		case shard == nil:
			return fmt.Errorf("%s is not the report of a shard; run each with --shard I/N", name)
		case shard.Index < 1 || shard.Index > shard.Count:
			return fmt.Errorf("%s claims to be shard %d/%d, which cannot exist", name, shard.Index, shard.Count)
		case shard.Count != first.Count:
			return fmt.Errorf("%s is one of %d shards, but %s is one of %d", name, shard.Count, names[0], first.Count)
		case shard.Plan != first.Plan || shard.Cases != first.Cases:
			return fmt.Errorf("%s and %s split different suites; run every shard on the same commit, with the same settings and recordings", names[0], name)
		}
		if other, ok := seen[shard.Index]; ok {
			return fmt.Errorf("shard %d/%d is repeated: in %s and in %s", shard.Index, shard.Count, other, name)
		}
		seen[shard.Index] = name
	}
	var missing []string
	for index := 1; index <= first.Count && len(missing) < maxNames; index++ {
		if _, ok := seen[index]; !ok {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(first.Count))
		}
	}
	switch absent := first.Count - len(seen); {
	case absent == 0:
		return nil
	case absent == 1:
		return fmt.Errorf("shard %s is missing", missing[0])
	case absent > len(missing):
		missing = append(missing, fmt.Sprintf("and %d more", absent-len(missing)))
	}
	return fmt.Errorf("shards %s are missing", strings.Join(missing, ", "))
}

func checkCases(names []string, runs []*result.Run, merged *result.Run) error {
	type key struct {
		project string
		result.ID
	}
	seen := make(map[key]int, len(merged.Tests))
	for i, run := range runs {
		for _, t := range run.Tests {
			if other, ok := seen[key{t.Project, t.ID}]; ok {
				return fmt.Errorf("%s is repeated: in %s and in %s", text.Line(t.Name()), names[other], names[i])
			}
			seen[key{t.Project, t.ID}] = i
		}
	}
	// A run that was cut short may lack cases, and its exit code says so.
	if shard := runs[0].Shard; shard != nil && len(seen) != shard.Cases && unfinished(merged) == "" {
		return fmt.Errorf("the shards hold %s, but the suite has %d; a report is incomplete", text.Count(len(seen), "case"), shard.Cases)
	}
	return nil
}
