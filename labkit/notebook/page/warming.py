"""A short-lived process that compiles the training loop, so that the kernels find it cached."""

from labkit.training.loops import warm_up

if __name__ == "__main__":
    warm_up()
