// Package templates holds the files that bamltest writes for its users.
package templates

import "embed"

// Starter has, under starter/, a small project with a scripted recording of each test.
//
//go:embed starter
var Starter embed.FS

// Config is a bamltest.toml that changes no setting, and shows the common ones.
//
//go:embed config.toml
var Config string

// CI has, under ci/, the files that run a project's tests in shards. They are text/template files,
// with [[ and ]] as delimiters because GitHub Actions uses braces.
//
//go:embed ci
var CI embed.FS
