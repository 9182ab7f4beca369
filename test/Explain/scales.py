# RUN: %python %s %t
"""A scale of zero, infinity or NaN gets one warning, in each producer's form."""

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import enter_empty_folder, run

enter_empty_folder()
CONSTANTS = {
    "good": np.float32(0.5),
    "zero": np.float32(0),
    "nine": np.float32(9),
    "four": np.float32(4),
    "z": np.uint8(0),
    "w": np.ones((16, 2), np.uint8),
    "packed": np.ones((2, 1, 8), np.uint8),
    "brain": np.zeros((), onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16)),
}
NBITS = "com.microsoft.MatMulNBits<K = 16, N = 2, block_size = 16>"
QUANT = "qonnx.custom_op.general.Quant<signed = 1, narrow = 0>"
FORMS = [
    ("r = QuantizeLinear(x, s, z) y = DequantizeLinear(r, s, z)", ()),
    ("r = DequantizeLinear(w, s) y = MatMul(x, r)", (2,)),
    ("r = QLinearMatMul(q, good, z, w, s, z, good, z) y = Identity(r)", ()),
    ("r = QLinearMatMul(q, good, z, w, good, z, s, z) y = Identity(r)", ()),
    ("r = com.microsoft.QLinearAdd(q, good, z, q, s, z, good, z) y = Identity(r)", ()),
    ("r = com.microsoft.DynamicQuantizeMatMul(x, w, s) y = Identity(r)", (2,)),
    ("i = MatMulInteger(q, w) f = Cast<to = 1>(i) r = Mul(f, s) y = Identity(r)", (2,)),
    (f"r = {NBITS}(x, packed, s) y = Identity(r)", (2,)),
    (f"r = {QUANT}(x, s, zero, four) y = Identity(r)", ()),
    (f"r = {QUANT}(x, s, zero, nine) y = Identity(r)", ()),
    ("r = com.amd.quark.ExtendedQuantizeLinear(x, s, brain) y = Identity(r)", ()),
]


def save(body, scale):
    model = parse(f"(float[3, 16] x, uint8[3, 16] q) => (y) {{ {body} }}", s=scale, **CONSTANTS)
    for domain in ["qonnx.custom_op.general", "com.amd.quark"]:
        model.opset_import.add(domain=domain, version=1)
    onnx.save(model, "model.onnx")


def get_warnings(*command):
    return run(*(command or ["q-translate", "--import-onnx"]), "model.onnx").stderr.splitlines()


for i, (body, shape) in enumerate(FORMS):
    scale = np.full(shape, 0.25, np.float32)
    save(body, scale)
    assert not get_warnings(), body
    value, word = [(0, "zero"), (np.inf, "infinite"), (np.nan, "NaN")][i % 3]
    scale.flat[-1] = value
    save(body, scale)
    (warning,) = get_warnings()
    assert warning.startswith("warning: node 'r' ("), (body, warning)
    assert warning.endswith(f"scale 's' is {word}" + " at element 1" * len(shape)), (body, warning)

# A mask is no scale.
save("f = Cast<to = 1>(q) y = Mul(f, s)", np.float32(0))
assert not get_warnings()

save("y = DequantizeLinear(w, s)", np.float16([-0.0, np.inf]))
expected = "scale 's' is zero at element 0; 2 of its 2 elements are zero or not finite"
# The second run finds the model in the compile cache.
for command in [["q-run", "--compile-cache=cache"]] * 2 + [["q-compile", "-o", "model.so"]]:
    assert get_warnings(*command) == [f"warning: node 'y' (DequantizeLinear): {expected}"], command
