"""Runs the peers' code for peers.lua: a JSON request a line in, a status and its detail a line out."""

import ast
import ctypes
import functools
import itertools
import json
import os
import sys
import textwrap
import time
import types

FOLDER, THREADS = sys.argv[1], int(sys.argv[2])
if THREADS:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(THREADS)

import numpy as np  # noqa: E402

INPUT_SETS, NOISE_PERIOD = 3, 500009
DTYPES = {"bit": "u1", "u8": "u1", "i8": "i1", "u16": "u2", "i16": "i2", "u32": "u4", "i32": "i4"}
DTYPES.update(f32="f4", f64="f8")


def library(names, put=np.array, get=np.asarray, wait=lambda: None, bind=functools.partial):
    """`names` are the code's globals; `put` and `get` move arrays; `bind` makes the timed call."""
    return types.SimpleNamespace(names={"np": np, "folder": FOLDER, **names}, put=put, get=get, wait=wait, bind=bind)


def open_numpy():
    return library({})


def open_opencv():
    import cv2

    if THREADS:
        cv2.setNumThreads(THREADS)
    return library({"cv2": cv2})


def open_scipy():
    from scipy import ndimage

    return library({"ndimage": ndimage})


def open_skimage():
    import skimage

    return library({"skimage": skimage, **open_scipy().names})


def open_cupy():
    import cupy as cp
    from cupyx.scipy import ndimage

    return library({"cp": cp, "ndimage": ndimage}, cp.array, cp.asnumpy, cp.cuda.Device().synchronize)


def open_torch():
    import torch

    def bind(work, *arguments):
        return functools.partial(work if work.eager else torch.compile(work, dynamic=False), *arguments)

    def get(result):
        return result.cpu().numpy() if torch.is_tensor(result) else np.asarray(result)

    names = {"torch": torch, "F": torch.nn.functional}
    return library(names, lambda array: torch.tensor(array, device="cuda"), get, torch.cuda.synchronize, bind)


def open_npp():
    import npp

    cupy, nppi = opened("cupy"), npp.Functions()
    names = {**cupy.names, "nppi": nppi, "npp": npp, "ctypes": ctypes}
    return library(names, cupy.put, cupy.get, cupy.wait, nppi.record)


@functools.cache
def opened(name):
    return globals()["open_" + name]()


def shape_of(image):
    """Rows by columns, and by channels if there are several."""
    return (image["height"], image["width"], image["channels"])[: 2 + (image["channels"] > 1)]


def load(image):
    """A `bit` is a byte, 0 or 1."""
    return np.asarray(np.memmap(image["path"], DTYPES[image["type"]], "r", shape=shape_of(image)))


@functools.lru_cache(3 * INPUT_SETS)
def noise(arrays, shape, sample, seed):
    """`arrays` is NumPy or CuPy."""
    dtype, random = np.dtype(DTYPES[sample]), np.random.default_rng(seed)
    scale = 1 if dtype.kind == "f" else 2 if sample == "bit" else np.iinfo(dtype).max + 1
    return arrays.resize(arrays.asarray((random.random(NOISE_PERIOD) * scale).astype(dtype)), shape)


def scope_for(library, data, turn):
    """The inputs, and `out`."""
    arrays, scope = library.names.get("cp", np), dict(library.names, out=None)
    for name, image in data["inputs"].items():
        seed = (turn, *name.encode())
        scope[name] = library.put(load(image)) if "path" in image else noise(arrays, shape_of(image), image["type"], seed)
    if image := data.get("expected"):
        zeros = (np if "path" in image else arrays).zeros(shape_of(image), DTYPES[image["type"]])
        scope["out"] = library.put(zeros) if "path" in image else zeros
    return scope


def function_of(code, parameters, names):
    """A function with that body, which returns its last expression."""
    body = ast.parse(textwrap.dedent(code)).body
    if isinstance(body[-1], ast.Expr):
        body[-1] = ast.Return(body[-1].value)
    module = ast.parse(f"def work({', '.join(parameters)}): pass")
    module.body[0].body = body
    scope = dict(names)
    exec(compile(ast.fix_missing_locations(module), "<case>", "exec"), scope)
    return scope["work"]


def verdict(result, expected, request):
    if request["data"]["expected"]["type"] == "bit":
        result = result != 0
    if np.squeeze(result).shape != np.squeeze(expected).shape:
        return f"differs in shape: {result.shape}, not {expected.shape}"
    result, margin = result.reshape(expected.shape), request.get("margin")
    if margin:
        result, expected = result[margin:-margin, margin:-margin], expected[margin:-margin, margin:-margin]
    unequal = result != expected
    theirs, ours = result[unequal].astype("f8"), expected[unequal].astype("f8")
    distance = np.where(np.isnan(theirs) & np.isnan(ours), 0, np.abs(theirs - ours))
    fraction = np.count_nonzero(~(distance <= request.get("tolerance", 0))) / expected.size
    if fraction > request.get("outliers", 0):
        return f"differs in {fraction:.3%} of the samples, by up to {distance.max():g}"
    return "agrees"


class Session:
    def __init__(self):
        self.library, self.calls = None, None

    def open(self, name):
        self.calls = None
        self.library = opened(name)
        return ""

    def prepare(self, request):
        library, data = self.library, request["data"]
        scopes = [scope_for(library, data, turn) for turn in range(INPUT_SETS)]
        for scope in scopes:
            exec(textwrap.dedent(request.get("setup", "")), scope)
        parameters = [name for name in scope if name not in library.names and name != "__builtins__"]
        work = function_of(request["code"], parameters, library.names)
        work.eager = request["name"].endswith("_eager")
        calls = [library.bind(work, *(scope[name] for name in parameters)) for scope in scopes]
        self.calls = itertools.cycle(calls)
        result = [call() for call in calls][-1]
        library.wait()
        if request.get("check") is False:
            return "unchecked"
        if "expected" not in data:
            raise ValueError("gpuimg's result is no image or numbers; the case needs `compared`")
        scope["result"] = scope["out"] if result is None else result
        return verdict(library.get(eval(request.get("compared", "result"), scope)), load(data["expected"]), request)

    def time(self, rounds):
        start = time.perf_counter()
        for call in itertools.islice(self.calls, rounds):
            call()
        self.library.wait()
        return time.perf_counter() - start


def main():
    # What the libraries print must not pass for a reply.
    replies, session = os.fdopen(os.dup(1), "w"), Session()
    os.dup2(2, 1)
    print("ok", file=replies, flush=True)
    for line in sys.stdin:
        ((verb, argument),) = json.loads(line).items()
        try:
            reply = f"ok {getattr(session, verb)(argument)}"
        except Exception as error:
            absent = verb == "open" and isinstance(error, ImportError)
            reply = f"{'absent' if absent else 'failed'} {type(error).__name__}: {' '.join(str(error).split())[:300]}"
            if session.library:
                session.library.wait()  # A broken GPU context ends the process, and peers.lua starts another.
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
