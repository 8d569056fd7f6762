package templates

import _ "embed" // for the files of the report

// ReportHTML is the page of the HTML report, with the marks {{policy}}, {{style}}, {{data}} and {{script}}.
//
//go:embed report/report.html
var ReportHTML string

// ReportCSS is the style sheet of the HTML report.
//
//go:embed report/report.css
var ReportCSS string

// ReportJS is the script that draws the HTML report from its data.
//
//go:embed report/report.js
var ReportJS string
