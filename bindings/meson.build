# Everything here calls only the C API.
