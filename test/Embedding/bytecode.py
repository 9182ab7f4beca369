# RUN: rm -rf %t && mkdir %t && %python %s %{source} %t
"""Stored bytecode keeps its meaning, and no encoding changes without a new version."""

import difflib
import json
import shutil
import subprocess
import sys
from pathlib import Path

source, folder = map(Path, sys.argv[1:])
inputs = Path(__file__).parent / "Inputs"
DIALECTS, DIALECT_VERSION = 1, 7  # MLIR's numbers for these sections.


def q_opt(*arguments):
    return subprocess.check_output(["q-opt", *arguments])


def find_version(data):
    """The position of q's version, which no other dialect in these files has, or None."""
    position = 4

    def read():
        nonlocal position
        size = (data[position] & -data[position]).bit_length()
        position += size
        return int.from_bytes(data[position - size : position], "little") >> size

    read()
    position = data.index(0, position) + 1
    assert data[position] == DIALECTS
    position += 1
    read()
    for _ in range(read()):
        if read() & 1:
            assert data[position : position + 2] == bytes([DIALECT_VERSION, 0b11])
            return position + 2
    return None


def describe_encoding():
    """A line for each operation and enum, with all that its encoding depends on."""
    llvm = Path(shutil.which("llvm-tblgen")).parent.parent
    command = ["llvm-tblgen", "--dump-json", f"-I{source}/include", f"-I{llvm}/include"]
    command.append(source / "include/QDialect/Dialect/IR/Ops.td")
    records = json.loads(subprocess.check_output(command))

    def describe(constraint, name):
        record = records[constraint["def"]]
        kinds = record["!superclasses"]
        if "Attr" in kinds:
            is_optional = record["isOptional"] or record["defaultValue"]
            storage = record["storageType"].strip().removeprefix("::mlir::")
            return f"{name}: {storage}{'?' if is_optional else ''}"
        return f"%{name}{'*' if 'Variadic' in kinds else '?' if 'Optional' in kinds else ''}"

    lines = []
    for name in records["!instanceof"]["Q_Op"]:
        op = records[name]
        parts = [describe(*argument) for argument in op["arguments"]["args"]]
        # Operands count by position, and properties are stored in the order of their names.
        parts.sort(key=lambda part: "" if part.startswith("%") else part)
        if any(trait["def"] == "AttrSizedOperandSegments" for trait in op["traits"]):
            parts.append("segments")
        results = [describe(*result) for result in op["results"]["args"]]
        lines.append(f"q.{op['opName']}({', '.join(parts)}) -> {', '.join(results)}")
    for name in records["!instanceof"]["EnumInfo"]:
        if name.startswith("Q_"):
            cases = [records[case["def"]] for case in records[name]["enumerants"]]
            lines.append(f"{name}: " + " ".join(f"{c['str']}={c['value']}" for c in cases))
    return sorted(lines)


expected = q_opt(inputs / "operations.mlir")
fresh = q_opt(inputs / "operations.mlir", "--emit-bytecode")
position = find_version(fresh)
version = fresh[position] >> 1

assert find_version((inputs / "unversioned.mlirbc").read_bytes()) is None
for name in ["unversioned", *(f"version-{number}" for number in range(1, version + 1))]:
    assert q_opt(inputs / f"{name}.mlirbc") == expected, name

newer = folder / "newer.mlirbc"
newer.write_bytes(fresh[:position] + bytes([fresh[position] + 2]) + fresh[position + 1 :])
for tool in ["q-opt", "q-run"]:
    result = subprocess.run([tool, newer], capture_output=True, text=True)
    message = f"expected bytecode of the q dialect up to version {version}, got {version + 1}"
    assert result.returncode == 1 and message in result.stderr, result

encoding = describe_encoding()
(folder / "encoding.txt").write_text("\n".join(encoding) + "\n")
recorded = (inputs / f"version-{version}.txt").read_text().splitlines()
assert encoding == recorded, "\n".join(
    [
        *difflib.unified_diff(recorded, encoding, lineterm="", n=0),
        f"Version {version} cannot change. Raise the version in lib/Dialect/IR/Bytecode.cpp, and",
        f"add {folder}/encoding.txt and new bytecode to Inputs as version-{version + 1}.*.",
    ]
)
