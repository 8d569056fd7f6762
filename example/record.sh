#!/usr/bin/env bash
# Serves a small model on loopback, and records the example's tests from it.
#
# Needs Go, Python 3, curl, and llama.cpp's llama-server on the PATH. The first run downloads the model from
# huggingface.co (3.4 GB) and converts it (1.8 GB) into $MODEL_CACHE, by default model/cache.
# Arguments go to bamltest test, such as -i Classify::
set -euo pipefail
cd "$(dirname "$0")"

model=HuggingFaceTB/SmolLM2-1.7B-Instruct
port=8471 # as in baml_src/clients.baml
cache=${MODEL_CACHE:-model/cache}
gguf=$cache/${model#*/}.gguf

for program in go python3 curl llama-server; do
  command -v "$program" >/dev/null || { echo "record.sh: $program is not on the PATH" >&2; exit 1; }
done

if [ ! -f "$gguf" ]; then
  python3 -m venv "$cache/venv"
  "$cache/venv/bin/pip" install --quiet --requirement model/requirements.txt
  "$cache/venv/bin/python" model/to_gguf.py "$model" "$gguf.part"
  mv "$gguf.part" "$gguf"
fi

llama-server --model "$gguf" --host 127.0.0.1 --port "$port" --ctx-size 2048 --parallel 1 >"$cache/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"' EXIT
until sleep 1 && curl --silent --fail --max-time 5 "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 "$server" 2>/dev/null || { cat "$cache/server.log" >&2; exit 1; }
done

# One test at a time, so that a recorded latency holds no time spent in the server's queue.
go run ../cmd/bamltest test --mode record --parallel 1 "$@"
