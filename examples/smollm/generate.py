"""Generates text with an int4 SmolLM2, and compares its perplexity with ONNX Runtime's."""

import argparse
import sys
from collections.abc import Iterator, Sequence

import qdialect
from tokenizers.decoders import DecodeStream

from examples.smollm import model
from examples.smollm.decoders import Decoder, OnnxRuntimeDecoder, QDialectDecoder, perplexity

TOLERANCE = 0.01


def generate(decoder: Decoder, prompt: Sequence[int], limit: int, stop: int) -> Iterator[int]:
    """Yields the likeliest token, again and again."""
    tokens = prompt
    for _ in range(limit):
        token = int(decoder.feed(tokens)[-1].argmax())
        if token == stop:
            return
        yield token
        tokens = [token]


def compare_perplexity(ours: Decoder, theirs: Decoder, passage: Sequence[Sequence[int]]) -> str:
    """Describes both perplexities, and exits if they are too far apart."""
    actual, expected = perplexity(ours, passage), perplexity(theirs, passage)
    text = (
        f"Perplexity on {sum(map(len, passage))} tokens: {actual:.3f}, "
        f"and ONNX Runtime's {expected:.3f} ({actual / expected - 1:+.2%})."
    )
    if not abs(actual / expected - 1) <= TOLERANCE:
        sys.exit(f"{text}\nerror: expected them to be within {TOLERANCE:.0%}")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev smollm", description=__doc__)
    parser.add_argument("question", nargs="?", default="How do I make a cup of tea?")
    parser.add_argument("--tokens", type=int, default=96, help="at most (default: %(default)s)")
    parser.add_argument("--target", default="host", help="default: %(default)s")
    parser.add_argument("--emulate", action="store_true", help="emulate that target")
    args = parser.parse_args()

    path, tokenizer = model.quantized_model(), model.load_tokenizer()
    prompt = tokenizer.encode(model.as_chat(args.question)).ids
    passage = model.encode_passage()
    capacity = max(len(prompt) + args.tokens, *map(len, passage))
    try:
        decoder = QDialectDecoder(path, capacity, target=args.target, emulate=args.emulate)
        print(f"{args.question}\n")
        # A character may take several tokens.
        text = DecodeStream()
        stop = tokenizer.token_to_id(model.END_OF_TURN)
        for token in generate(decoder, prompt, args.tokens, stop):
            print(text.step(tokenizer, token) or "", end="", flush=True)
        print("\n")
        print(compare_perplexity(decoder, OnnxRuntimeDecoder(path, capacity), passage))
    except qdialect.Error as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
