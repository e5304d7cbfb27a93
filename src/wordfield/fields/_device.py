"""Training in PyTorch, on a GPU or the CPU: the kernel's steps, through the layer's formula.

The examples, the loss and the optimiser are the kernel's. The field is that of the true layers,
where the kernel has a shorter formula, so the two agree closely and not to the last digit.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import needing
from .._workers import Workers
from ._descent import Descent, Stage, diverged
from ._planar import field_values
from ._shape import Floats, Shape
from .kernels import _peak_axis
from .kernels._training import BARELY_RELATED, DECAY, TEACHER_UNIT, TINY, Ids, Objective, concave

with needing("torch", "Training on a device"):
    import torch
    from torch import Tensor
    from torch.nn import functional

    from .._device import find_device


class DeviceDescent(Descent):
    """`state` stays in the machine's memory, and visits the device for some steps at a time."""

    def __init__(
        self, shape: Shape, rows: Floats, teacher: Floats | None, workers: Workers, device: str
    ) -> None:
        super().__init__(shape, rows, teacher, workers)
        self._device = find_device(device)
        self._vectors = self._sent(self._teacher.view(np.int8) / np.float32(TEACHER_UNIT))

    def _sent(self, array: Any) -> Tensor:
        return torch.tensor(array, device=self._device)

    def learn(self, stage: Stage, steps: Iterable[tuple[Ids, float]]) -> float:
        state, limits, plan = map(self._sent, (self.state, self._limits, stage.plan.astype(int)))
        (table, squares), (rates, floors, ceilings) = state, limits
        for sets, pace in steps:
            words = self._sent(sets.astype(int))
            with torch.enable_grad():
                variable = table.detach().requires_grad_()
                losses = self._losses(variable, words, plan, stage.objective)
                (gradient,) = torch.autograd.grad(losses.sum(), variable)
            met = table.new_zeros(len(table)).index_fill_(0, words.ravel(), 1)[:, None] > 0
            squares[:] = torch.where(met, DECAY * squares + TINY + gradient * gradient, squares)
            moved = (table - pace * rates * gradient / squares.sqrt()).clamp(floors, ceilings)
            table[:] = torch.where(met, moved, table)
        self.state[:] = state.cpu().numpy()
        loss = losses.mean().item()
        if not np.isfinite(loss):
            raise diverged()
        return loss

    def _losses(self, table: Tensor, words: Tensor, plan: Tensor, objective: Objective) -> Tensor:
        """(sets, pairs of the plan)"""
        first, second, labels = plan.T
        sims = self._sims(functional.embedding(words, table))[:, first, second]
        a, b, blank = words[:, first], words[:, second], len(table) - 1
        counted = (a != b) & (a != blank) & (b != blank)
        if not objective.slope:
            return counted * (functional.softplus(sims) - labels * sims)
        vectors = self._vectors[words]
        cosines = (vectors @ vectors.mT)[:, first, second]
        slope, level, clip = map(float, objective)
        targets = slope * (concave(cosines) - level)
        weights = counted * (1 - 0.5 * ((cosines < BARELY_RELATED) & (sims < targets)))
        return weights * functional.huber_loss(sims, targets, reduction="none", delta=clip)

    def _sims(self, rows: Tensor) -> Tensor:
        """Of each two words in a set: (sets, slots, slots) from (sets, slots, size)."""
        views: Any = self._shape  # its views serve tensors as they do arrays
        layers, points, weights = views.layers(rows), views.locations(rows), views.weights(rows)
        if self.on_axis:
            parts = [layer.unbind(-1) for layer in layers.unbind(-2)]
            true = _peak_axis.layers(*_peak_axis.named(parts))
            layers = torch.stack([torch.stack(list(layer), -1) for layer in true], -2)
        values = field_values(layers[:, :, None, None], points[:, None], torch)
        if self.on_axis:
            one_way = ((values + 1) * weights[:, None]).sum(-1) - rows[..., _peak_axis.LEVEL, None]
        else:
            one_way = (values * weights[:, None]).sum(-1)
        return one_way + one_way.mT
