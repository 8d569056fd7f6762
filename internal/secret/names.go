package secret

import (
	"slices"
	"strings"
	"unicode"
)

// IsCredential reports whether the name of a header, a query parameter or a variable says that it holds a credential.
// It goes by whole words: X-Auth-Token and accessKey do, max_tokens and keyword do not.
func IsCredential(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		switch word {
		case "key", "auth", "authentication", "bearer", "cookie", "credential", "credentials", "jwt", "pass", "passwd", "pat", "pwd", "sig":
			return true
		}
		return slices.ContainsFunc([]string{"apikey", "accesskey", "secretkey", "authorization", "password", "secret", "signature", "token"},
			func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// IsCredentialField is [IsCredential] for the name of a header or a query parameter. Azure Functions call their key "code".
func IsCredentialField(name string) bool { return name == "code" || IsCredential(name) }

// words splits a name at punctuation and where a capital follows a small letter, and lowers its case.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}

// MaskURL returns a URL, which need not be valid, without its user, its password and the credentials in its query.
func MaskURL(address string) string {
	masked, _ := SplitURL(address)
	return masked
}

// SplitURL returns MaskURL(address) and what that hides, as written.
func SplitURL(address string) (masked string, credentials []string) {
	if strings.HasPrefix(address, "data:") {
		return address, nil
	}
	masked, query, hasQuery := strings.Cut(address, "?")
	if scheme, rest, ok := strings.Cut(masked, "://"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			user, password, _ := strings.Cut(authority[:at], ":")
			if password == "" {
				password = user
			}
			masked, credentials = scheme+"://"+Masked+rest[at:], []string{password}
		}
	}
	if !hasQuery {
		return masked, credentials
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		if name, content, ok := strings.Cut(parameter, "="); ok && IsCredentialField(name) {
			parameters[i], credentials = name+"="+Masked, append(credentials, content)
		}
	}
	return masked + "?" + strings.Join(parameters, "&"), credentials
}
