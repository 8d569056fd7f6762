package jinja

type scope struct{}
