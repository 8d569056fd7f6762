"""Download a SmolLM2 model and write it as a Q8_0 GGUF file, without PyTorch.

Usage: to_gguf.py MODEL OUTPUT.gguf
"""

import json
import sys

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy the bfloat16 of the weights.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open


def read_json(model, name):
    with open(hf_hub_download(model, name), encoding="utf-8") as file:
        return json.load(file)


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def add_tokenizer(writer, model, config):
    tokenizer = read_json(model, "tokenizer.json")
    vocab = tokenizer["model"]["vocab"]
    tokens = sorted(vocab, key=vocab.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(model, "tokenizer_config.json")["chat_template"])


def interleave(weights, heads):
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer, model, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8 = gguf.GGMLQuantizationType.Q8_0
    with safe_open(hf_hub_download(model, "model.safetensors"), framework="numpy") as tensors:
        for source in tensors.keys():
            weights = tensors.get_tensor(source).astype(np.float32)
            if source.endswith("q_proj.weight"):
                weights = interleave(weights, config["num_attention_heads"])
            elif source.endswith("k_proj.weight"):
                weights = interleave(weights, config["num_key_value_heads"])
            name = names.get_name(source, try_suffixes=(".weight",))
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, q8), raw_dtype=q8)


def main(model, output):
    config = read_json(model, "config.json")
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(model)
    add_shape(writer, config)
    add_tokenizer(writer, model, config)
    add_weights(writer, model, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
