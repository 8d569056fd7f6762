<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bamltest" tests="10" failures="2" errors="0" time="3.413">
  <testsuite name="Classify" tests="8" failures="1" errors="0" skipped="0" time="8.222">
    <testcase classname="Classify" name="Tickets/Fast/late-parcel" file="baml_src/tickets.baml" line="24" time="0.380"/>
    <testcase classname="Classify" name="Tickets/Fast/double-charge" file="baml_src/tickets.baml" line="24" time="0.422"/>
    <testcase classname="Classify" name="Tickets/Fast/wrong-vat" file="baml_src/tickets.baml" line="24" time="0.548"/>
    <testcase classname="Classify" name="Tickets/Fast/crash" file="baml_src/tickets.baml" line="24" time="0.760"/>
    <testcase classname="Classify" name="Tickets/Local/late-parcel" file="baml_src/tickets.baml" line="24" time="1.100"/>
    <testcase classname="Classify" name="Tickets/Local/double-charge" file="baml_src/tickets.baml" line="24" time="1.222"/>
    <testcase classname="Classify" name="Tickets/Local/wrong-vat" file="baml_src/tickets.baml" line="24" time="1.588">
      <failure type="failed" message="baml_src/tickets.baml:27:3: @@assert is false: this == _.row.expected">baml_src/tickets.baml:27:3: @@assert is false: this == _.row.expected
    this = &#34;Shipping&#34;
    _.row.expected = &#34;Billing&#34;
arguments: {&#34;ticket&#34;:&#34;The VAT on my parcel is wrong&#34;}
value: &#34;Shipping&#34;
reply from Local (qwen3-8b, 1.588s, 62+2 tokens): Shipping
rerun: bamltest test -i Classify::Tickets --client Local
</failure>
    </testcase>
    <testcase classname="Classify" name="Tickets/Local/crash" file="baml_src/tickets.baml" line="24" time="2.200"/>
  </testsuite>
  <testsuite name="Reply" tests="2" failures="1" errors="0" skipped="0" time="1.675">
    <testcase classname="Reply" name="Polite/Fast" file="baml_src/reply.baml" line="26" time="0.380"/>
    <testcase classname="Reply" name="Polite/Local" file="baml_src/reply.baml" line="26" time="1.294">
      <failure type="failed" message="baml_src/reply.baml:29:3: @@assert is false: IsPolite(text=this)">baml_src/reply.baml:29:3: @@assert is false: IsPolite(text=this)
    IsPolite(text=this) = false
checks: brief true
value: &#34;Read the manual.&#34;
reply from Local (qwen3-8b, 1.294s, 25+9 tokens): Read the manual.
judge IsPolite: reply from Judge (gpt-4o, 270ms, 40+1 tokens): false
samples: 4 of 5 passed (95% interval 37.6% to 96.4%)
rerun: bamltest test -i Reply::Polite --client Local
</failure>
    </testcase>
  </testsuite>
</testsuites>
