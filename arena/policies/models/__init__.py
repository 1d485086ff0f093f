"""`.pt2` and `.onnx` files as agents. Neither runtime is imported until a file needs it."""
