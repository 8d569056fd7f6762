// Answers questions about BAML, one JSON line each. The argument is the folder that holds node_modules.
const { BamlRuntime } = require(require.resolve("@boundaryml/baml", { paths: [process.argv[2]] }));

let runtime, context;

const operations = {
  load({ files }) {
    runtime = BamlRuntime.fromFiles("baml_src", files, {});
    context = runtime.createContextManager();
  },
  parse: ({ name, text }) => runtime.parseLlmResponse(name, text, false, context, null, null, {}),
  request: ({ name, args }) => runtime.buildRequestSync(name, args, context, null, null, false, {}).body.json(),
};

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const question = JSON.parse(line);
  let answer;
  try {
    answer = { value: operations[question.operation](question) ?? null };
  } catch (error) {
    answer = { error: String(error) };
  }
  process.stdout.write(`\nanswer ${JSON.stringify(answer)}\n`); // BAML may log to the same stream
});
