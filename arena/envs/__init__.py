"""Training environments, on the kernels that matches run."""
