package cover

import (
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
)

// Moves gives the place that each part of a project has after an edit, by the place that it had before.
type Moves map[result.Place]result.Place

// FindMoves pairs the parts of two versions of a project by name, and those of one name in order.
// Where the number of those has changed it pairs none, so that no part is said to be reached that was not.
func FindMoves(before, after *project.Project) Moves {
	moves, now := Moves{}, placesByName(after)
	for name, places := range placesByName(before) {
		if len(places) == len(now[name]) {
			for i, place := range places {
				moves[place] = now[name][i]
			}
		}
	}
	return moves
}

func placesByName(p *project.Project) map[string][]result.Place {
	places := map[string][]result.Place{}
	for _, point := range Measure(p, nil).points {
		places[point.name] = append(places[point.name], point.at)
	}
	return places
}

// Apply returns where places are now, without those that have no pair.
func (m Moves) Apply(places []result.Place) (moved []result.Place) {
	for _, place := range places {
		if now, ok := m[place]; ok {
			moved = append(moved, now)
		}
	}
	return moved
}
