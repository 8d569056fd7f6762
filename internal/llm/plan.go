package llm

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/provider"
)

// MaxPlanSize is how many clients and strategies, counting each repeat, one call goes through before it gives up.
const MaxPlanSize = 1000

// A step is a planned attempt.
type step struct {
	*target
	delay time.Duration // after it fails
}

// A plan lists a call's attempts before the first is made, as in BAML: a retry policy repeats its client's steps,
// a fallback chains those of its members, and a round-robin gives those of the member whose turn it is.
type plan struct {
	caller  *Caller
	call    *Call
	steps   []step
	notes   []string
	managed bool // the user has a retry policy or a fallback, which then deals with rate limits too
	size    int
	turns   map[*project.Client]uint64
}

func (p *plan) add(client *project.Client) error {
	policy := client.Retry
	if policy == nil {
		return p.addOnce(client)
	}
	p.managed = true
	delayMS := float64(policy.DelayMS)
	for round := 0; round <= policy.MaxRetries && p.size < MaxPlanSize; round++ {
		start := len(p.steps)
		if err := p.addOnce(client); err != nil {
			return err
		}
		// BAML multiplies before the first wait.
		if policy.Multiplier != 1 {
			delayMS = min(delayMS*policy.Multiplier, float64(policy.MaxDelayMS))
		}
		for i := start; i < len(p.steps) && round < policy.MaxRetries; i++ {
			if p.steps[i].delay == 0 {
				p.steps[i].delay = time.Duration(delayMS * float64(time.Millisecond))
			}
		}
	}
	return nil
}

func (p *plan) addOnce(client *project.Client) error {
	if p.size++; p.size > MaxPlanSize {
		return nil
	}
	switch {
	case !isStrategy(client):
		t := p.caller.target(client, p.call.Env, provider.Live)
		p.steps = append(p.steps, step{target: t})
		if p.call.Script != nil {
			return nil
		}
		return p.caller.unusable(t)
	case client.Provider == "fallback":
		return p.addFallback(client)
	}
	turn, taken := p.turns[client]
	if !taken {
		turn = p.caller.takeTurn(client)
	}
	if p.turns == nil {
		p.turns = map[*project.Client]uint64{}
	}
	p.turns[client] = turn + 1
	return p.add(client.Members[turn%uint64(len(client.Members))])
}

// addFallback fails if a direct member cannot be used. A strategy that cannot is left out, as in BAML.
func (p *plan) addFallback(client *project.Client) error {
	p.managed = true
	first := len(p.steps)
	var leftOut error
	for _, member := range client.Members {
		start := len(p.steps)
		if err := p.add(member); err != nil {
			if !isStrategy(member) {
				return err
			}
			p.steps, leftOut = p.steps[:start], err
			p.notes = append(p.notes, fmt.Sprintf("BAML leaves %s out of %s: %v", member.Name, client.Name, err))
		}
	}
	if len(p.steps) == first {
		return leftOut
	}
	return nil
}

func isStrategy(client *project.Client) bool { return len(client.Members) > 0 }

// takeTurn returns the turn of a round-robin, and moves it on for the next call.
func (c *Caller) takeTurn(client *project.Client) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	turn, started := c.turns[client]
	if !started {
		if turn, started = firstTurn(client); !started {
			turn = uint64(rand.IntN(len(client.Members)))
		}
	}
	c.turns[client] = turn + 1
	return turn
}

// firstTurn returns the member that a round-robin's start option names.
func firstTurn(client *project.Client) (turn uint64, given bool) {
	for _, option := range client.Options {
		if start, err := strconv.ParseInt(option.Value.Text, 10, 64); err == nil && option.Key == "start" {
			turn, given = uint64(start)%uint64(len(client.Members)), true
		}
	}
	return turn, given
}

// modelClients returns the clients under root that are no strategies and not yet seen, in order.
func modelClients(root *project.Client, seen map[*project.Client]bool) []*project.Client {
	if root == nil || seen[root] {
		return nil
	}
	seen[root] = true
	if !isStrategy(root) {
		return []*project.Client{root}
	}
	var clients []*project.Client
	for _, member := range root.Members {
		clients = append(clients, modelClients(member, seen)...)
	}
	return clients
}
