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
	Parent *Set // its secrets are masked too; may be nil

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

// Mask returns text without the secrets, and without what is left of one where the text was clipped.
func (s *Set) Mask(text string) string {
	if s == nil || len(text) < shortest {
		return text
	}
	text = s.Parent.Mask(text)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, Masked)
	}
	if len(s.forms) == 0 || !strings.Contains(text, cut) {
		return text
	}
	pieces := strings.Split(text, cut)
	for i := range len(pieces) - 1 {
		pieces[i], pieces[i+1] = s.maskAtCut(pieces[i], pieces[i+1])
	}
	return strings.Join(pieces, cut)
}

// cut is what text.Clip writes at each side of what it leaves out.
const cut = " … "

// maskAtCut hides the start of a secret that ends before a cut, and the end of one that follows it.
func (s *Set) maskAtCut(before, after string) (string, string) {
	head, tail := 0, 0
	for _, form := range s.forms {
		for size := shortest / 2; size < len(form); size++ {
			if strings.HasSuffix(before, form[:size]) {
				head = max(head, size)
			}
			if strings.HasPrefix(after, form[len(form)-size:]) {
				tail = max(tail, size)
			}
		}
	}
	if head > 0 {
		before = before[:len(before)-head] + Masked
	}
	if tail > 0 {
		after = Masked + after[tail:]
	}
	return before, after
}
