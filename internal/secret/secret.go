// Package secret keeps credentials out of what is written.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/value"
)

// Masked stands in for a credential.
const Masked = "***"

// shortest is the length below which a secret would match ordinary words.
const shortest = 8

// A Set holds the secrets in use. The zero Set is empty, a nil one masks nothing, and goroutines may share one.
type Set struct {
	mu    sync.RWMutex
	forms []string // longest first, so that a secret that holds another is masked whole
}

// Add makes Mask hide secret, also where it is escaped for JSON or a URL. One of under 8 characters is ignored.
func (s *Set) Add(secret string) {
	if secret = strings.TrimSpace(secret); len(secret) < shortest {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.forms, secret) {
		return
	}
	inJSON := unquote(value.AppendString(nil, secret))
	inHTMLSafeJSON, _ := json.Marshal(secret)
	s.forms = append(s.forms, secret, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), unquote(inHTMLSafeJSON),
		url.QueryEscape(secret), url.PathEscape(secret))
	slices.SortFunc(s.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.forms = slices.Compact(s.forms)
}

func unquote(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }

// Mask returns text without the secrets.
func (s *Set) Mask(text string) string {
	if s == nil || len(text) < shortest {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, Masked)
	}
	return text
}
