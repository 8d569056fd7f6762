<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bamltest" tests="11" failures="4" errors="3" time="3.413">
  <testsuite name="ExtractResume" tests="5" failures="2" errors="1" skipped="0" time="2.508">
    <testcase classname="ExtractResume" name="Approved" file="baml_src/resume.baml" line="52" time="0.000">
      <failure type="needs_review" message="the value differs from the approved one">the value differs from the approved one
value: {&#34;name&#34;:&#34;Jon&#34;,&#34;skills&#34;:[&#34;Go&#34;,&#34;Rust&#34;],&#34;years&#34;:3.0}
changes from the approved value:
  name: &#34;John&#34; → &#34;Jon&#34;
  skills[1]: added &#34;Rust&#34;
rerun: bamltest test -i ExtractResume::Approved
</failure>
    </testcase>
    <testcase classname="ExtractResume" name="Basic" file="baml_src/resume.baml" line="31" time="0.812">
      <failure type="failed" message="baml_src/resume.baml:35:3: @@assert is false: this.name == &#34;John&#34;">baml_src/resume.baml:35:3: @@assert is false: this.name == &#34;John&#34;
    this.name = &#34;Jon&#34;
baml_src/resume.baml:34:3: @@check many_skills is false: this.skills|length &gt; 2
    this.skills|length = 2
checks: many_skills false
value: {&#34;name&#34;:&#34;Jon&#34;,&#34;skills&#34;:[&#34;Go&#34;,&#34;Rust&#34;],&#34;years&#34;:3.0}
reply from Fast (gpt-4o-mini, 812ms, 120+30 tokens):
  | Here you go:
  | ```json
  | {&#34;name&#34;: &#34;Jon&#34;, &#34;skills&#34;: [&#34;Go&#34;, &#34;Rust&#34;], &#34;years&#34;: 3.0}
  | ```
rerun: bamltest test -i ExtractResume::Basic
</failure>
    </testcase>
    <testcase classname="ExtractResume" name="Fallback" file="baml_src/resume.baml" line="44" time="1.240">
      <error type="error" message="the reply is not a Resume: name: wanted string, got nothing">the reply is not a Resume: name: wanted string, got nothing
attempts:
  1. Smart (310ms): HTTP 503: overloaded
  2. Fast (930ms): answered
reply from Fast (gpt-4o-mini, 1.24s, 120+30 tokens): I cannot help with that.
rerun: bamltest test -i ExtractResume::Fallback
</error>
    </testcase>
    <testcase classname="ExtractResume" name="Prose" file="baml_src/resume.baml" line="38" time="0.455">
      <system-out>note: years: the number 3 was picked out of &#34;about 3 years&#34;
</system-out>
    </testcase>
    <testcase classname="ExtractResume" name="Replayed" file="baml_src/resume.baml" line="60" time="0.000"/>
  </testsuite>
  <testsuite name="ReadReceipt" tests="1" failures="0" errors="0" skipped="0" time="1.530">
    <testcase classname="ReadReceipt" name="Photo" file="baml_src/receipt.baml" line="18" time="1.530"/>
  </testsuite>
  <testsuite name="Reply" tests="2" failures="2" errors="0" skipped="0" time="1.371">
    <testcase classname="Reply" name="Refund" file="baml_src/reply.baml" line="20" time="0.980">
      <failure type="needs_review" message="the test has no @@assert">the test has no @@assert
value:
  | Dear Ada,
  | 
  | Your refund is on its way.
  | It takes three working days.
rerun: bamltest test -i Reply::Refund
</failure>
    </testcase>
    <testcase classname="Reply" name="Rude" file="baml_src/reply.baml" line="26" time="0.390">
      <failure type="failed" message="baml_src/reply.baml:29:3: @@assert is false: IsPolite(text=this)">baml_src/reply.baml:29:3: @@assert is false: IsPolite(text=this)
    IsPolite(text=this) = false
value: &#34;Read the manual.&#34;
reply from Fast (gpt-4o-mini, 390ms, 120+30 tokens): Read the manual.
judge IsPolite: reply from Judge (gpt-4o, 270ms, 40+1 tokens): false
rerun: bamltest test -i Reply::Rude
</failure>
    </testcase>
  </testsuite>
  <testsuite name="Summarize" tests="2" failures="0" errors="2" skipped="0" time="0.001">
    <testcase classname="Summarize" name="Long" file="baml_src/summary.baml" line="12" time="0.000">
      <error type="error" message="client Smart: ANTHROPIC_API_KEY is not set; export it or add it to .env">client Smart: ANTHROPIC_API_KEY is not set; export it or add it to .env
rerun: bamltest test -i Summarize::Long
</error>
    </testcase>
    <testcase classname="Summarize" name="Short" file="baml_src/summary.baml" line="17" time="0.000">
      <error type="error" message="client Smart: ANTHROPIC_API_KEY is not set; export it or add it to .env">client Smart: ANTHROPIC_API_KEY is not set; export it or add it to .env
rerun: bamltest test -i Summarize::Short
</error>
    </testcase>
  </testsuite>
  <testsuite name="Translate" tests="1" failures="0" errors="0" skipped="1" time="0.000">
    <testcase classname="Translate" name="French" file="baml_src/translate.baml" line="9" time="0.000">
      <skipped type="skipped" message="not started: --bail">not started: --bail
</skipped>
    </testcase>
  </testsuite>
</testsuites>
