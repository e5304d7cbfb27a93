"""The device that PyTorch works on. It needs an extra."""

from ._errors import WordfieldError, needing

with needing("torch", "Working on a device"):
    import torch


def find_device(name: str) -> torch.device:
    """Raises WordfieldError unless PyTorch can use a device of this name."""
    counts = {"cuda": torch.cuda.device_count, "mps": torch.mps.device_count, "cpu": lambda: 1}
    kind, colon, number = str(name).partition(":")
    if kind not in counts or (colon and not number.isdecimal()):
        raise WordfieldError(f'The device must be "cuda", "cuda:N", "mps" or "cpu", not "{name}".')
    if int(number or 0) >= counts[kind]():
        raise WordfieldError(
            f'PyTorch {torch.__version__} finds no device "{name}" on this machine. '
            "Leave the device out to work on the processor."
        )
    return torch.device(kind, int(number)) if colon else torch.device(kind)
