module github.com/bamltest/bamltest/checks

go 1.26.0

require (
	github.com/chromedp/chromedp v0.25.0
	github.com/bamltest/bamltest v0.0.0
	gotest.tools/v3 v3.5.2
)

require (
	github.com/chromedp/cdproto v0.162.7 // indirect
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
	github.com/google/go-cmp v0.6.0 // indirect
	github.com/tidwall/gjson v1.21.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/bamltest/bamltest => ../..
