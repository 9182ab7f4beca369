"""Model.h for ctypes, so that tests can call a library as C does."""

import itertools
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref
from ctypes import c_char_p as string
from ctypes import c_int32 as int32
from ctypes import c_int64 as int64
from ctypes import c_void_p as address

import onnx
from tool_runner import run


def struct(**fields):
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


TensorInfo = struct(
    name=string,
    type=int32,
    elementBytes=int32,
    rank=int64,
    shape=POINTER(int64),
    axisNames=POINTER(string),
)
CacheInfo = struct(input=int32, output=int32, axis=int32, grows=int32)
Input = struct(data=address, bytes=int64, shape=POINTER(int64))
Output = struct(buffer=address, capacity=int64, shape=POINTER(int64), data=address, bytes=int64)
Table = struct(
    formatVersion=int32,
    inputCount=int32,
    outputCount=int32,
    cacheCount=int32,
    inputs=POINTER(TensorInfo),
    outputs=POINTER(TensorInfo),
    caches=POINTER(CacheInfo),
    target=string,
    compilerVersion=string,
    metadata=POINTER(string),
    createContext=CFUNCTYPE(string, int32, POINTER(address)),
    destroyContext=CFUNCTYPE(None, address),
    run=CFUNCTYPE(string, address, POINTER(Input), POINTER(Output)),
    runOnStream=CFUNCTYPE(string, address, address, POINTER(Input), POINTER(Output)),
    useHipLibrary=CFUNCTYPE(None, address, string),
)
NUMBERS = itertools.count()


def sizes(*shape):
    return (int64 * len(shape))(*shape)


def read(array):
    return Input(array.ctypes.data, array.nbytes, sizes(*array.shape))


def write(array):
    return Output(array.ctypes.data, array.nbytes, sizes(*[-1] * array.ndim))


class Compiled:
    """A model's library in the current folder, and a context."""

    def __init__(self, model, *flags):
        self.name = f"m{next(NUMBERS)}"
        onnx.save(model, f"{self.name}.onnx")
        run("q-compile", f"{self.name}.onnx", "-o", f"{self.name}.so", *flags)
        library = CDLL(f"./{self.name}.so")
        library.qrtGetModel.restype = POINTER(Table)
        self.table = library.qrtGetModel().contents
        self.context = address()
        assert self.table.createContext(2, byref(self.context)) is None

    def call(self, inputs, outputs, stream=None):
        """Returns the message or None, and leaves the outputs in `self.outputs`."""
        arguments = (Input * len(inputs))(*inputs)
        self.outputs = (Output * len(outputs))(*outputs)
        if stream is None:
            message = self.table.run(self.context, arguments, self.outputs)
        else:
            message = self.table.runOnStream(self.context, stream, arguments, self.outputs)
        return message and message.decode()

    def run(self, inputs, outputs):
        message = self.call([*map(read, inputs)], [*map(write, outputs)])
        assert message is None, message
