"""Downloads SmolLM2-135M-Instruct and makes an int4 ONNX file of it in build/models/.

The file is what the model builder of onnxruntime-genai writes for a CPU: MatMulNBits in blocks of
32 at accuracy level 4, GroupQueryAttention, and an embedding that shares the last layer's weights.
"""

import subprocess
import sys
from pathlib import Path

import onnx
from tokenizers import Tokenizer

from examples.cache import cached, downloaded

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The file leaves this size of its caches open.
HEAD_DEPTH = 64
END_OF_TURN = "<|im_end|>"


def build(path: Path) -> None:
    from huggingface_hub import snapshot_download

    weights = snapshot_download(REPOSITORY, allow_patterns=["*.json", "model.safetensors"])
    folder = path.parent / "builder"
    command = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
    command += ["--input", weights, "--output", str(folder), "--cache_dir", str(folder / "cache")]
    command += ["--precision", "int4", "--execution_provider", "cpu", "--extra_options"]
    command += ["block_size=32", "accuracy_level=4", "op_types_to_quantize=MatMul/Gather"]
    command += ["hf_token=false"]
    # It logs a line for each node.
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stderr[-2000:]}\nerror: the model builder has failed")
    onnx.save(onnx.load(folder / "model.onnx"), path)  # As one file.


def quantized_model() -> Path:
    return cached("smollm2_135m_int4.onnx", build)


def load_tokenizer() -> Tokenizer:
    file = downloaded("smollm2_tokenizer.json", REPOSITORY, "tokenizer.json")
    return Tokenizer.from_file(str(file))


def as_chat(question: str) -> str:
    """Returns the text that the model was trained to continue with an answer."""
    return f"<|im_start|>user\n{question}{END_OF_TURN}\n<|im_start|>assistant\n"


def passage() -> list[str]:
    """Returns the paragraphs on which perplexity is measured."""
    text = Path(__file__).with_name("passage.txt").read_text(encoding="utf-8")
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


def encode_passage() -> list[list[int]]:
    return [each.ids for each in load_tokenizer().encode_batch(passage())]
