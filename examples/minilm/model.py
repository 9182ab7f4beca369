"""Downloads all-MiniLM-L6-v2, as published with dynamic int8 quantization, into build/models/."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from examples.cache import downloaded

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 512

Feeds = dict[str, NDArray[np.int64]]


def quantized_model() -> Path:
    return downloaded("minilm_int8.onnx", REPOSITORY, "onnx/model_quantized.onnx")


def encode(sentences: Sequence[str], max_tokens: int = MAX_TOKENS) -> Feeds:
    """Returns the model's inputs, padded to the longest sentence."""
    file = downloaded("minilm_tokenizer.json", REPOSITORY, "tokenizer.json")
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.enable_truncation(max_tokens)
    tokenizer.enable_padding()
    rows = tokenizer.encode_batch(list(sentences))
    return {
        "input_ids": np.array([row.ids for row in rows], np.int64),
        "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
        "token_type_ids": np.array([row.type_ids for row in rows], np.int64),
    }


def pool(states: NDArray[np.float32], feeds: Feeds) -> NDArray[np.float64]:
    """Returns each sentence's embedding: the mean over its tokens, scaled to a length of 1."""
    sums = np.sum(states * feeds["attention_mask"][..., np.newaxis], axis=1)
    embeddings: NDArray[np.float64] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return embeddings
