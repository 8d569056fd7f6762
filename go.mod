module github.com/bamltest/bamltest

go 1.26.0
