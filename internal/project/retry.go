package project

import (
	"strconv"

	"github.com/bamltest/bamltest/internal/syntax"
)

func (c *checker) retryPolicy(b *syntax.Block) *RetryPolicy {
	policy := &RetryPolicy{Name: b.Name.Text, DelayMS: 200, Multiplier: 1, MaxDelayMS: 200}
	if b.Broken {
		return policy
	}
	entries := c.keysOf(b, "max_retries", "strategy", "options")
	c.is(syntax.MapValue, "options", entries.Get("options"))
	policy.MaxRetries = c.count("max_retries", c.require(b, "max_retries"), 0)
	v := entries.Get("strategy")
	if !c.is(syntax.MapValue, "strategy", v) {
		return policy
	}
	strategy := v.Entries
	policy.DelayMS = c.count("delay_ms", strategy.Get("delay_ms"), policy.DelayMS)
	policy.MaxDelayMS = policy.DelayMS
	switch kind := strategy.Get("type"); {
	case kind == nil:
		c.errorf(v.Span, "a strategy needs a type: constant_delay or exponential_backoff")
	case !c.isOneOf("strategy type", kind, "constant_delay", "exponential_backoff"):
	case kind.Text == "exponential_backoff":
		policy.Multiplier, policy.MaxDelayMS = 1.5, c.count("max_delay_ms", strategy.Get("max_delay_ms"), 10_000)
		if v := strategy.Get("multiplier"); c.is(syntax.NumberValue, "multiplier", v) {
			policy.Multiplier, _ = strconv.ParseFloat(v.Text, 64) // too many digits give infinity, which the longest delay caps
		}
	default:
		for _, key := range []string{"multiplier", "max_delay_ms"} {
			if v := strategy.Get(key); v != nil {
				c.errorf(v.Span, "constant_delay takes no %s; use exponential_backoff", key)
			}
		}
	}
	return policy
}

// count returns v, or fallback if it is missing. BAML turns a negative number into a huge one, which nobody means.
func (c *checker) count(what string, v *syntax.Value, fallback int) int {
	n, ok := c.integer(what, v)
	if !ok {
		return fallback
	}
	if n < 0 {
		c.warnf(v.Span, "%s is negative: bamltest takes 0, and BAML a huge number", what)
	}
	return max(n, 0)
}
