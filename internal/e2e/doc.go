// Package e2e tests the product as users run it: the built command, and go test on generated packages,
// against a scripted provider on loopback. It has only tests.
package e2e
