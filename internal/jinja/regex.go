package jinja

import "regexp"

func regexMatchFilter(c *call) Value {
	s := c.text(c.operand)
	re, err := regexp.Compile(c.text(c.required()))
	return Bool(err == nil && re.MatchString(s))
}
