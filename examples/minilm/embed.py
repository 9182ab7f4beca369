"""Embeds sentences with an int8 MiniLM, and compares the embeddings with ONNX Runtime's."""

import argparse
import sys

import numpy as np
import qdialect

from examples.minilm import model
from examples.runners import open_session

MIN_SIMILARITY = 0.99
SENTENCES = (
    "The cat is asleep on the warm windowsill.",
    "A kitten naps in the sun.",
    "Interest rates rose again this quarter, and mortgages followed.",
    "The central bank has made borrowing dearer.",
    "Knead the dough until it is smooth, then leave it to rise.",
    "How do I bake bread?",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev minilm", description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES, metavar="SENTENCE")
    parser.add_argument("--target", default="host", help="default: %(default)s")
    parser.add_argument("--emulate", action="store_true", help="emulate that target")
    args = parser.parse_args()

    path = model.quantized_model()
    feeds = model.encode(args.sentences)
    try:
        session = qdialect.InferenceSession(path, target=args.target, emulate=args.emulate)
        ours = model.pool(session.run(None, feeds)[0], feeds)
    except qdialect.Error as error:
        sys.exit(f"error: {error}")
    theirs = model.pool(open_session(path, optimize=True).run(None, feeds)[0], feeds)

    if len(ours) > 1:
        similarities = ours @ ours.T
        np.fill_diagonal(similarities, -np.inf)
        for sentence, row in zip(args.sentences, similarities, strict=True):
            print(f"{sentence}\n    nearest ({row.max():.2f}): {args.sentences[row.argmax()]}")
        print()
    least = np.sum(ours * theirs, axis=1).min()
    print(f"Least cosine similarity to ONNX Runtime's embeddings: {least:.4f}")
    if not least >= MIN_SIMILARITY:
        sys.exit(f"error: expected at least {MIN_SIMILARITY}")


if __name__ == "__main__":
    main()
