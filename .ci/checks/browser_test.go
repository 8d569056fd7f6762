package checks

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

var screenshots = flag.String("screenshots", "", "save screenshots of the HTML report in this folder")

const reportData = "../../internal/report/testdata"

func scriptedRun(tb testing.TB, name string) *result.Run {
	tb.Helper()
	run, err := report.ReadJSON(filepath.Join(reportData, name+".json"))
	assert.NilError(tb, err)
	return run
}

// largeRun has 10,000 results: 5,000 rows on two clients, each row with a prompt of its own of 2 kB.
func largeRun(tb testing.TB) *result.Run {
	run := scriptedRun(tb, "eval")
	models := run.Tests
	run.Tests = nil
	for i := range 10_000 {
		t, row := *models[i/5000*4+i%4], i%5000
		call := *t.Call
		call.Prompt = []result.Message{{Role: "user", Parts: []result.Part{{Text: strings.Repeat(fmt.Sprintf("ticket %04d ", row), 170)}}}}
		call.LatencyMS += int64(i * 7 % 300)
		t.Row, t.Call = fmt.Sprintf("row-%04d", row), &call
		run.Tests = append(run.Tests, &t)
	}
	return run
}

// A reportPage is an HTML report in a tab of Chromium, which is found on the PATH.
type reportPage struct {
	tb  testing.TB
	ctx context.Context
	url string
}

func openReport(tb testing.TB, run *result.Run) reportPage {
	tb.Helper()
	var html bytes.Buffer
	assert.NilError(tb, report.HTML(&html, run, reportData))
	path := filepath.Join(tb.TempDir(), "report.html")
	assert.NilError(tb, os.WriteFile(path, html.Bytes(), 0o666))

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(tb.Context(), 3*time.Minute)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	tb.Cleanup(cancel)

	p := reportPage{tb, ctx, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()}
	p.do(chromedp.EmulateViewport(1400, 960), chromedp.Navigate(p.url))
	return p
}

func (p reportPage) do(steps ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	assert.NilError(p.tb, chromedp.Do(p.ctx, steps...))
}

func (p reportPage) click(selector chromedp.CSS) { p.do(chromedp.Click(selector)) }
func (p reportPage) press(keys string)           { p.do(chromedp.KeyEvent(keys)) }

// search goes to the search box by its shortcut, and types. The shortcut is a bare keydown, because
// KeyEvent sends the character too, even after the page has cancelled the key.
func (p reportPage) search(keys string) {
	p.eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}))`)
	p.press(keys)
}

// eval returns the value of a JavaScript expression, as text.
func (p reportPage) eval(expression string) string {
	p.tb.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	assert.NilError(p.tb, err)
	return value
}

// text returns the text of the elements that match, with commas between them.
func (p reportPage) text(selector string) string {
	p.tb.Helper()
	return p.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map((node) => node.textContent)", selector))
}

func (p reportPage) screenshot(name string) {
	if *screenshots != "" {
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		assert.NilError(p.tb, err)
		assert.NilError(p.tb, os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o666))
	}
}

func TestHTMLFilters(t *testing.T) {
	p := openReport(t, scriptedRun(t, "eval"))
	p.screenshot("eval")
	assert.Equal(t, p.text("#grid thead th"), "Test,Fast,Local")
	assert.Equal(t, p.text("#count"), "10 of 10")
	assert.Equal(t, p.text("#rates .figure"), "100.0% 9/9,77.8% 7/9")
	assert.Equal(t, p.text("#detail h2"), "Classify::Tickets/Local/wrong-vat")
	assert.Equal(t, p.text("#detail .operand"), `this = "Shipping",_.row.expected = "Billing"`)

	p.click("#filters .failed")
	assert.Equal(t, p.text("#grid tbody th"), "Classify::Tickets/wrong-vat,Reply::Polite")
	p.search("the MANUAL")
	assert.Equal(t, p.text("#grid tbody th"), "Reply::Polite")
	p.click("#detail .samples .passed")
	assert.Check(t, is.Contains(p.text("#detail"), "Happy to help!"))
	p.search(" nowhere")
	assert.Equal(t, p.text("#count"), "0 of 10")
	assert.Equal(t, p.eval(`document.getElementById("empty").checkVisibility()`), "true")

	p.do(chromedp.Reload(), chromedp.Focus(chromedp.CSS("#client")))
	p.press(kb.ArrowDown)
	assert.Equal(t, p.text("#grid thead th"), "Test,Fast")
	assert.Equal(t, p.text("#count"), "5 of 10")
}

func TestHTMLKeyboardAndTheme(t *testing.T) {
	p := openReport(t, scriptedRun(t, "eval"))
	p.search(kb.Enter + kb.ArrowLeft + kb.ArrowDown)
	assert.Equal(t, p.text("#detail h2"), "Classify::Tickets/Fast/crash")
	p.press(kb.End + kb.ArrowRight + kb.Tab)
	assert.Equal(t, p.text("#detail h2"), "Reply::Polite/Local")
	assert.Equal(t, p.eval("document.activeElement.id"), "detail")

	const background = "getComputedStyle(document.body).backgroundColor"
	before := p.eval(background)
	p.click("#theme")
	assert.Check(t, p.eval(background) != before)
	p.click("#figures summary")
	p.screenshot("eval-dark")
}

func TestHTMLShowsValuesAndImages(t *testing.T) {
	p := openReport(t, scriptedRun(t, "plain"))
	p.screenshot("plain")
	assert.Check(t, is.Contains(p.text("#detail"), `"years":3.0`))
	p.search("photo")
	assert.Equal(t, p.eval(`Promise.all([...document.images].map((image) => image.decode().then(() => image.naturalWidth)))`), "96")
	p.do(chromedp.EmulateViewport(420, 1500))
	p.screenshot("narrow")
	assert.Equal(t, p.eval("document.documentElement.scrollWidth <= innerWidth"), "true")
}

func TestHTMLKeepsMarkupAsText(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	markup := `</script><!--<script>window.forged = 1</script><img class="forged" src="` + server.URL + `" onerror="window.forged = 1">{{script}}`

	run := scriptedRun(t, "plain")
	run.Tests, run.Error = run.Tests[5:6], markup
	test := run.Tests[0]
	test.Row, test.Message, test.Notes, test.Call.Reply = markup, markup, []string{markup}, markup+"\x1b\u202e"
	test.Client, test.ClientChosen = markup, true
	test.Call.Prompt[1].Parts[1].Media.URL = server.URL
	p := openReport(t, run)

	assert.Check(t, is.Contains(p.text("#detail pre"), markup+`\u001b\u202e`))
	assert.Equal(t, p.eval(`[window.forged, document.querySelectorAll(".forged").length]`), ",0")
	assert.Equal(t, p.eval(fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).then(() => "sent", () => "refused")`, server.URL)), "refused")
	assert.Equal(t, requests.Load(), int32(0))
}

func TestHTMLWithoutTests(t *testing.T) {
	assert.Equal(t, openReport(t, &result.Run{}).text("#count"), "0 of 0")
}

func TestHTMLOfALargeRun(t *testing.T) {
	p := openReport(t, largeRun(t))
	p.screenshot("large")
	assert.Equal(t, p.text("#count"), "10,000 of 10,000")
	assert.Equal(t, p.eval(`document.querySelectorAll("#grid tbody tr").length`), "100")
	p.search(kb.Enter + kb.End + kb.ArrowDown)
	assert.Check(t, p.text("#detail h2") >= "Classify::Tickets/Local/row-0200", "the keys reach lines that were not yet drawn")
	p.search("row-4999")
	assert.Equal(t, p.text("#grid tbody th"), "Classify::Tickets/row-4999")
}

// BenchmarkHTMLOpen measures from navigation to the first frame with results, for 10,000 results.
func BenchmarkHTMLOpen(b *testing.B) {
	p := openReport(b, largeRun(b))
	for b.Loop() {
		p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.url))
		p.eval("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
		assert.Equal(b, p.text("#count"), "10,000 of 10,000")
	}
}
