// Answers questions about BAML, one JSON line each. The argument is the folder that holds node_modules.
const { BamlRuntime, TypeBuilder } = require(require.resolve("@boundaryml/baml/native", { paths: [process.argv[2]] }));

let runtime, context, builder;

const operations = {
  load({ files, text }) {
    runtime = BamlRuntime.fromFiles("baml_src", files, {});
    context = runtime.createContextManager();
    builder = text ? new TypeBuilder() : null;
    builder?.addBaml(text, runtime);
  },
  parse: ({ name, text }) => runtime.parseLlmResponse(name, text, false, context, builder, null, {}),
  request: ({ name, args }) => runtime.buildRequestSync(name, args, context, builder, null, false, {}).body.json(),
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
