package project

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/text"
)

// cycles returns the groups of nodes that all lead to each other, by Tarjan's algorithm. Edges to other nodes than those given
// do not count. BAML hoists a group in the order that results from visiting nodes and their successors in the order given:
// depth first, and then rotated so that the earliest node leads.
func cycles[T comparable](nodes []T, successors func(T) []T) (found [][]T) {
	position := make(map[T]int, len(nodes))
	for i, node := range nodes {
		position[node] = i
	}
	const unvisited, finished = 0, -1
	depth := make([]int, len(nodes)) // on the stack, from 1
	var stack []int
	var visit func(int) int
	visit = func(node int) (low int) {
		stack = append(stack, node)
		depth[node], low = len(stack), len(stack)
		var edges []int
		for _, next := range successors(nodes[node]) {
			if i, ok := position[next]; ok {
				edges = append(edges, i)
			}
		}
		slices.Sort(edges)
		for _, next := range edges {
			if depth[next] == unvisited {
				low = min(low, visit(next))
			} else if depth[next] != finished {
				low = min(low, depth[next])
			}
		}
		if low < depth[node] {
			return low
		}
		group := stack[low-1:]
		stack = stack[:low-1]
		first := slices.Index(group, slices.Min(group))
		cycle := make([]T, len(group))
		for i, member := range slices.Concat(group[first:], group[:first]) {
			depth[member], cycle[i] = finished, nodes[member]
		}
		if len(cycle) > 1 || slices.Contains(edges, node) {
			found = append(found, cycle)
		}
		return low
	}
	for node := range nodes {
		if depth[node] == unvisited {
			visit(node)
		}
	}
	return found
}

func namesOf[T any](nodes []T, name func(T) string) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = name(node)
	}
	return names
}

func cycleText[T any](cycle []T, name func(T) string) string {
	return text.Clip(strings.Join(append(namesOf(cycle, name), name(cycle[0])), " -> "), 400)
}

// reachable returns the nodes that can be reached from the first ones, those included.
func reachable[T comparable](first []T, successors func(T) []T) map[T]bool {
	seen := map[T]bool{}
	for pending := slices.Clone(first); len(pending) > 0; {
		node := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !seen[node] {
			seen[node] = true
			pending = append(pending, successors(node)...)
		}
	}
	return seen
}
