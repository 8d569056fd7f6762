package llm

import "time"

// AgeDrySpells pretends that each provider has been throttling for that much longer.
func (c *Caller) AgeDrySpells(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.limiters {
		l.mu.Lock()
		l.dryFrom = time.Now().Add(-by)
		l.mu.Unlock()
	}
}
