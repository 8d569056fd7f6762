package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/result"
)

// Shard returns the cases that fall to the shard of the settings, and how they were split. Without a shard it
// returns them all, and nil. Each case goes to the shard with the least work so far, the slowest case first.
func (s *Session) Shard(cases []*Case) ([]*Case, *result.Shard) {
	shard := s.Config.Shard
	if shard.Count == 0 {
		return cases, nil
	}
	weights := s.weights(cases)
	slowestFirst := make([]int, len(cases))
	for i := range slowestFirst {
		slowestFirst[i] = i
	}
	slices.SortStableFunc(slowestFirst, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })

	loads, owners := make([]int64, shard.Count), make([]int, len(cases))
	for _, i := range slowestFirst {
		owners[i] = slices.Index(loads, slices.Min(loads))
		loads[owners[i]] += weights[i]
	}
	var ours []*Case
	plan := fmt.Appendln(nil, s.Config.Repeat, s.Config.MinPassRate)
	for i, c := range cases {
		plan = fmt.Appendf(plan, "%q %d\n", c.ID, owners[i])
		if owners[i] == shard.Index-1 {
			ours = append(ours, c)
		}
	}
	return ours, &result.Shard{Index: shard.Index, Count: shard.Count, Plan: digest(plan), Cases: len(cases)}
}

// weights returns each case's recorded latency, or the mean of those if it has none. All shards must see the same
// figures, so in a mode that rewrites recordings the cases weigh alike.
func (s *Session) weights(cases []*Case) []int64 {
	weights := make([]int64, len(cases))
	if mode := s.Config.Mode; mode == config.Live || mode == config.Replay {
		s.Each(len(cases), func(i int) {
			if recorded, _ := s.recordings.Load(recording.Key{ID: cases[i].ID}); recorded != nil {
				for _, call := range recorded.Calls {
					weights[i] += max(1, call.LatencyMS)
				}
			}
		})
	}
	var sum, known int64
	for _, weight := range weights {
		sum, known = sum+weight, known+min(weight, 1)
	}
	for i := range weights {
		weights[i] = cmp.Or(weights[i], sum/max(1, known), 1)
	}
	return weights
}
