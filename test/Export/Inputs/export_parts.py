"""Exports each part of a test, in order: python -m export_parts TEST FOLDER.

A part starts with `//--- NAME` or `#--- NAME`, and then lists its runs: the flags of each, with
`|` between runs. Each run prints `part NAME FLAGS:` and then the nodes of a model that has passed
onnx.checker, or the error if the flags end in `!`.

Nodes are in ONNX's text form, except that inner tensors are numbered, and an initializer shows as
its type with its values, or with its shape if it has many.
"""

import os
import re
import sys
from pathlib import Path

import onnx
from exporting import export, get_initializers
from tool_runner import refuse


def describe_constant(array):
    if 0 < array.size <= 8:
        # FileCheck would read two opening brackets as a variable.
        return re.sub(r"\[(?=\[)", "[ ", f"{array.dtype}({array.tolist()})")
    return f"{array.dtype}<{'x'.join(map(str, array.shape))}>"


def describe_attribute(attribute):
    value = onnx.helper.get_attribute_value(attribute)
    if attribute.name in ["to", "precision", "output_dtype"]:
        value = onnx.helper.tensor_dtype_to_np_dtype(value)
    return f"{attribute.name} = {value.decode() if isinstance(value, bytes) else value}"


def print_model(model):
    names = {name: describe_constant(array) for name, array in get_initializers(model).items()}
    ports = {port.name for port in [*model.graph.input, *model.graph.output]}
    inner = [name for node in model.graph.node for name in node.output if name not in ports]
    names |= {name: f"t{i}" for i, name in enumerate(inner)}

    def join(tensors):
        return ", ".join(names.get(name, name) for name in tensors)

    for node in model.graph.node:
        attributes = ", ".join(sorted(map(describe_attribute, node.attribute)))
        operator = f"{node.op_type} <{attributes}> " if attributes else node.op_type
        print(f"  {join(node.output)} = {operator}({join(node.input)})")
    print(f"  return {join(port.name for port in model.graph.output)}")


def print_run(source, flags):
    if flags[-1:] == ["!"]:
        print(refuse("q-translate", "--export-onnx", *flags[:-1], source), end="")
    else:
        passes = [flag for flag in flags if flag.startswith("--q-")]
        print_model(export(source, *(flag for flag in flags if flag not in passes), passes=passes))


test = Path(sys.argv[1]).resolve()
Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
os.chdir(sys.argv[2])
problems = []
_, *pieces = re.split(r"^(?://|#)--- (\S+)(.*)\n", test.read_text(), flags=re.MULTILINE)
for name, runs, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
    Path(name + test.suffix).write_text(text)
    for flags in map(str.split, runs.split("|")):
        print(f"part {' '.join([name, *flags])}:")
        try:
            print_run(name + test.suffix, flags)
        except Exception as error:
            problems.append(f"{name} {flags}: {error}")
sys.exit("\n".join(problems) or 0)
