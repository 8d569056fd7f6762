package provider

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Message returns the provider's own message from the body of an error, or else the body, on one line.
func Message(body string) string {
	message := body
	if valid(body) {
		// Google wraps the error of a stream in a list.
		for _, field := range gjson.GetMany(body, "error.message", "0.error.message", "error", "message", "Message", "detail") {
			if field.Str != "" {
				message = field.Str
				break
			}
		}
		// OpenRouter has the words of the provider behind it here.
		message += " " + gjson.Get(body, "error.metadata.raw").Str
	}
	return strings.Join(strings.Fields(message), " ")
}

// A Cause is why a provider turned a request down.
type Cause uint8

const (
	// OtherCause is a fault of this one request, or of the provider.
	OtherCause Cause = iota
	// Throttled means that the same request will be served later.
	Throttled
	// NoQuota means that waiting will not help: the credit or the day's quota is spent.
	NoQuota
	// BadKey means that the credentials were rejected.
	BadKey
)

// Classify returns the cause of a response whose status is no success.
func Classify(status int, header http.Header, body string) Cause {
	body = strings.ToLower(body)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(body, phrase) })
	}
	limited := status == http.StatusTooManyRequests
	switch {
	case status == http.StatusUnauthorized,
		status == http.StatusBadRequest && says("api_key_invalid", "api key not valid", "api key expired"), // Google
		status == http.StatusForbidden && !says("moderation") && says("key", "token", "credential", "signature", "permission", "authori", "authenticat"):
		return BadKey
	case status == http.StatusPaymentRequired,
		status == http.StatusBadRequest && says("credit balance is too low", "billing_hard_limit_reached"),
		// Gemini words a minute's limit as OpenAI words a spent quota, so only the codes tell them apart.
		limited && says("insufficient_quota", "billing_not_active", "perday", "tokens per day, please wait", "free-models-per-day"):
		return NoQuota
	case header.Get("X-Should-Retry") == "false",
		limited && says("request too large"): // OpenAI: more tokens than a whole minute allows
		return OtherCause
	case limited, status == 529:
		return Throttled
	}
	return OtherCause
}

// AWSRetries reports whether BAML's AWS library repeats a request by itself after this response.
// It knows throttling by the error's type, not by the status.
func AWSRetries(status int, header http.Header, body string) bool {
	switch status {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	kind := header.Get("X-Amzn-Errortype")
	if kind == "" && valid(body) {
		kind = cmp.Or(gjson.Get(body, "code").Str, gjson.Get(body, "__type").Str)
	}
	return strings.Contains(kind, "Throttl") || strings.Contains(kind, "TooManyRequests") || strings.Contains(kind, "ModelNotReady")
}

// RetryAfter returns how long a throttled response asks its caller to wait, or 0 if it does not say.
func RetryAfter(header http.Header, body string, now time.Time) time.Duration {
	for _, name := range []string{"Retry-After-Ms", "X-Ms-Retry-After-Ms", "Retry-After"} {
		unit := time.Second
		if strings.HasSuffix(name, "-Ms") {
			unit = time.Millisecond
		}
		if wait, ok := parseWait(header.Get(name), unit, now); ok {
			return wait
		}
	}
	if valid(body) {
		for _, delay := range gjson.GetMany(body, "error.details.#.retryDelay|0", "0.error.details.#.retryDelay|0") {
			if wait, ok := parseWait(delay.Str, time.Second, now); ok {
				return wait
			}
		}
	}
	// OpenAI and Anthropic say when each of their limits is whole again. Those that are used up count.
	var longest time.Duration
	for name, values := range header {
		if strings.Contains(name, "Ratelimit") && strings.Contains(name, "Remaining") && values[0] == "0" {
			wait, _ := parseWait(header.Get(strings.Replace(name, "Remaining", "Reset", 1)), time.Second, now)
			longest = max(longest, wait)
		}
	}
	return longest
}

// parseWait reads a number of units, a duration such as 6m0s, or a time: a date, or Unix seconds or milliseconds.
func parseWait(s string, unit time.Duration, now time.Time) (time.Duration, bool) {
	const unixSeconds, unixMilliseconds = 1e9, 1e12 // since 2001
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 0 {
		switch {
		case n >= unixMilliseconds:
			return max(0, time.UnixMilli(int64(min(n, 1e15))).Sub(now)), true
		case n >= unixSeconds:
			return max(0, time.Unix(int64(n), 0).Sub(now)), true
		}
		return time.Duration(n * float64(unit)), true
	}
	if wait, err := time.ParseDuration(s); err == nil {
		return max(0, wait), true
	}
	at, err := http.ParseTime(s)
	if err != nil {
		at, err = time.Parse(time.RFC3339, s)
	}
	return max(0, at.Sub(now)), err == nil
}
