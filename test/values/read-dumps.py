"""Prints each file's type, shape and elements, as NumPy, SciPy and tifffile read them."""
import json, pathlib, sys
import numpy, scipy.io, tifffile

def read_tmp(path):
    *extents, code = numpy.fromfile(path, "<i4", 5)
    return numpy.fromfile(path, "f4 f8 u1 i1 u2 i2 u4 i4 u8 i8".split()[code], offset=20).reshape(extents[::-1])

readers = {
    ".npy": numpy.load,
    ".tmp": read_tmp,
    ".tiff": tifffile.imread,
    ".mat": lambda path: scipy.io.loadmat(path, mat_dtype=True)[path.stem.replace(".", "_").replace("-", "_")],
}
arrays = {path.stem: readers[path.suffix](path) for path in pathlib.Path(sys.argv[1]).iterdir()}
print(json.dumps({name: [a.dtype.name, a.shape, a.astype(float).ravel().tolist()] for name, a in arrays.items()}))
