# RUN: %python %s %t
"""What an opset adds to QuantizeLinear and DequantizeLinear is refused in the one before."""

from pathlib import Path

from tool_runner import enter_empty_folder, refuse, run

Q, DQ = "QuantizeLinear", "DequantizeLinear"


def write(opset, operator, types, attribute):
    inputs = dict(zip("xsz", types.split(), strict=False))
    declared = ", ".join(f"{element} {name}" for name, element in inputs.items())
    node = f"[culprit] y = {operator} {attribute and f'<{attribute}>'} ({', '.join(inputs)})"
    Path("model").write_text(f'<opset_import: ["" : {opset}]> g ({declared}) => (y) {{ {node} }}')
    return "q-translate", "--import-onnx", "model"


def check_refusal(opset, operator, types, words, attribute=""):
    message = refuse(*write(opset, operator, types, attribute))
    wanted = [f"node 'culprit' ({operator})", f"in opset {opset}", words]
    assert all(part in message for part in wanted), (wanted, message)


def check_since(opset, operator, types, words, attribute=""):
    check_refusal(opset - 1, operator, types, words, attribute)
    run(*write(opset, operator, types, attribute))


enter_empty_folder()
for opset, names in {
    19: "float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz",
    21: "int16 uint16 int4 uint4",
    23: "float4e2m1",
    25: "int2 uint2",
}.items():
    for name in names.split():
        check_since(opset, Q, f"float float {name}", f"'y_zero_point' cannot be {name}")
        check_since(opset, DQ, f"{name} float", f"'x' cannot be {name}")
for name in ["float16", "bfloat16"]:
    check_since(19, Q, f"{name} {name}", f"'x' cannot be {name}")
    check_since(19, DQ, f"int8 {name}", f"'x_scale' cannot be {name}")
check_since(24, Q, "float float8e8m0", "'y_scale' cannot be float8e8m0")
check_since(24, DQ, "int8 float8e8m0", "'x_scale' cannot be float8e8m0", "output_dtype = 1")

# Only opsets 19 to 22 tie the scale's type to the input's.
for types in ["float16 float", "float bfloat16", "int32 float"]:
    check_refusal(19, Q, types, "'y_scale' to have the same type")
    check_since(23, Q, types, "'y_scale' to have the same type")
run(*write(18, Q, "int32 float", ""))

for opset, operator, attribute in [
    (13, Q, "axis = 0"),
    (13, DQ, "axis = 0"),
    (19, Q, "saturate = 1"),
    (21, Q, "block_size = 0"),
    (21, DQ, "block_size = 0"),
    (21, Q, "output_dtype = 3"),
    (23, Q, "precision = 1"),
    (23, DQ, "output_dtype = 1"),
]:
    types = "float float" if operator == Q else "int8 float"
    check_since(opset, operator, types, attribute.split()[0], attribute)
check_since(23, Q, "float float", "output_dtype cannot be float4e2m1", "output_dtype = 23")
check_since(25, Q, "float float", "output_dtype cannot be int2", "output_dtype = 26")

check_refusal(27, Q, "double double", "'x' cannot be double")
check_refusal(27, Q, "float float int32", "'y_zero_point' cannot be int32")
check_refusal(27, DQ, "int8 float uint8", "'x_zero_point' to have the same type")
check_refusal(27, DQ, "int8 float", "output_dtype cannot be double", "output_dtype = 11")
