"""NPP through ctypes, on CuPy's arrays.

`nppi.And_8u_C1R(a, b, out, npp.size(a))` calls nppiAnd_8u_C1R_Ctx. An image stands for its pointer and
its row step, a flat array for its pointer, and a Python integer for an int. The stream context is added,
as is a scale factor of 0 where the function exists only with "Sfs".
"""

import ctypes
import ctypes.util
import os

import cupy as cp
import numpy as np

LIBRARIES = ["nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc"]
REPLICATE = 2  # NppiBorderType
LESS, LESS_EQ, EQ, GREATER_EQ, GREATER = range(5)  # NppCmpOp


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = [("first", ctypes.c_int), ("second", ctypes.c_int)]


class StreamContext(ctypes.Structure):
    _fields_ = [
        ("hStream", ctypes.c_void_p),
        ("nCudaDeviceId", ctypes.c_int),
        ("nMultiProcessorCount", ctypes.c_int),
        ("nMaxThreadsPerMultiProcessor", ctypes.c_int),
        ("nMaxThreadsPerBlock", ctypes.c_int),
        ("nSharedMemPerBlock", ctypes.c_size_t),
        ("nCudaDevAttrComputeCapabilityMajor", ctypes.c_int),
        ("nCudaDevAttrComputeCapabilityMinor", ctypes.c_int),
        ("nStreamFlags", ctypes.c_uint),
        ("nReserved0", ctypes.c_int),
    ]


class Rect(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("x", "y", "width", "height")]


def whole(image):
    return Rect(0, 0, image.shape[1], image.shape[0])


def pointer(image):
    """Without the row step, for functions that take it elsewhere."""
    return ctypes.c_void_p(image.data.ptr)


def size(image):
    return Pair(image.shape[1], image.shape[0])


def pixel(image, value):
    """A constant argument: a number for one channel, else an array on the host."""
    values = (np.ctypeslib.as_ctypes_type(image.dtype) * 4)(*[value] * 4)
    return values if image.ndim > 2 else values._type_(value)


def planes(arrays):
    """An array of pointers, on the host."""
    return (ctypes.c_void_p * len(arrays))(*(array.data.ptr for array in arrays))


def window(source, target, width, height, cells=()):
    """The arguments of a Border function with a centred window, and with a mask if `cells` is one."""
    mask = [cells] if len(cells) else []
    shape = Pair(width, height), Pair(width // 2, height // 2)
    return source, size(source), Pair(0, 0), target, size(target), *mask, *shape, REPLICATE


def load(name):
    in_toolkit = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "lib64", f"lib{name}.so")
    path = in_toolkit if os.path.exists(in_toolkit) else ctypes.util.find_library(name)
    if not path:
        raise ImportError(f"found no lib{name}; set CUDA_HOME")
    return ctypes.CDLL(path, ctypes.RTLD_GLOBAL)


def c_arguments(value):
    if not isinstance(value, cp.ndarray):
        return [value]
    return [ctypes.c_void_p(value.data.ptr), *value.strides[: value.ndim > 1]]


def run(calls):
    for function, arguments, _ in calls:
        status = function(*arguments)
        if status < 0:
            raise RuntimeError(f"{function.__name__} returned {status}")


class Functions:
    def __init__(self):
        self.libraries, self.recorded = [load(name) for name in LIBRARIES], None
        device = cp.cuda.Device().id
        properties = cp.cuda.runtime.getDeviceProperties(device)
        fields = "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock major minor"
        self.context = StreamContext(None, device, *(properties[field] for field in fields.split()))

    def find(self, symbol):
        return next((getattr(library, symbol) for library in self.libraries if hasattr(library, symbol)), None)

    def __getattr__(self, name):
        in_context = self.find(f"nppi{name}_Ctx")
        function = in_context or self.find(f"nppi{name}")
        if not function and self.find(f"nppi{name}Sfs_Ctx"):
            return lambda *values: getattr(self, name + "Sfs")(*values, 0)
        if not function:
            raise AttributeError(f"NPP has no nppi{name}")

        def call(*values):
            arguments = [argument for value in values for argument in c_arguments(value)]
            entry = function, arguments + [self.context] * bool(in_context), values
            run([entry])
            if self.recorded is not None:
                self.recorded.append(entry)

        return call

    def fetch(self, array):
        """Brings a result to the host, as a program that decides something by it must."""
        host = np.empty(array.shape, array.dtype)

        def copy():
            cp.cuda.runtime.memcpy(host.ctypes.data, array.data.ptr, array.nbytes, cp.cuda.runtime.memcpyDeviceToHost)
            return 0

        if self.recorded is not None:
            self.recorded.append((copy, [], array))

    def record(self, work, *arguments):
        """A function that repeats just the NPP calls of `work`, on the same buffers, as C would make them."""
        self.recorded = calls = []
        try:
            result = work(*arguments)
        finally:
            self.recorded = None
        return lambda: run(calls) or result
