"""The peers' training step for bench_network_step.py. It runs in their environment.

Each has its batch ready-made, and holds the surrogate's own weights fixed."""

import numpy as np
import torch
from workload import CLASSES, FEATURES, NODE_INPUTS, STEP_ROWS

RANDOM = np.random.default_rng(1)
IMAGES = RANDOM.uniform(-1, 1, (STEP_ROWS, FEATURES)).astype("f4")
LABELS = RANDOM.integers(CLASSES, size=STEP_ROWS)
RATE = 1e-4


def wiring(network):
    """The order that takes the inputs and then the controls to electrodes, and both their ranges."""
    controls = [i for i in range(len(network.ranges)) if i not in NODE_INPUTS]
    ranges = network.ranges.astype("f4")
    return np.argsort(NODE_INPUTS + controls), ranges[NODE_INPUTS].T, ranges[controls].T


class Nodes(torch.nn.Module):
    """What brains-py's DNPU does, in a form that torch.compile takes whole."""

    def __init__(self, network, model, nodes):
        super().__init__()
        self.order, self.inputs, self.limits = map(torch.tensor, wiring(network))
        self.model, self.gain = model.requires_grad_(False), float(np.ravel(network.amplification)[0])
        self.controls = torch.nn.Parameter(torch.lerp(*self.limits, torch.rand(nodes, self.limits.shape[1])))

    def forward(self, signals):
        shares = (signals.view(STEP_ROWS, -1, len(NODE_INPUTS)).clamp(-1, 1) + 1) / 2
        volts = torch.cat([torch.lerp(*self.inputs, shares), self.controls.expand(STEP_ROWS, -1, -1)], 2)
        return self.gain * self.model(volts[..., self.order].flatten(0, 1)).view(STEP_ROWS, -1)

    def constraint_control_voltages(self):
        self.controls.data.clamp_(*self.limits)


def torch_step(device, nodes, compiled):
    nn, signals = torch.nn, nodes * len(NODE_INPUTS)
    model = nn.Sequential(
        nn.Linear(FEATURES, signals), nn.BatchNorm1d(signals), device, nn.BatchNorm1d(nodes), nn.Linear(nodes, CLASSES)
    )
    adam = torch.optim.Adam([each for each in model.parameters() if each.requires_grad], RATE, fused=True)
    images, labels = torch.tensor(IMAGES), torch.tensor(LABELS)

    def plain_loss():
        return nn.functional.cross_entropy(model(images), labels)

    loss = torch.compile(plain_loss, fullgraph=True, dynamic=False) if compiled else plain_loss

    def step():
        adam.zero_grad()
        loss().backward()
        adam.step()
        device.constraint_control_voltages()

    return step


def jax_step(network, nodes):
    """The whole step, Adam included, is one compiled function."""
    import jax
    import jax.numpy as jnp

    order, (low, high), limits = wiring(network)
    signals, gain = nodes * len(NODE_INPUTS), float(np.ravel(network.amplification)[0])

    def linear(inputs, outputs):
        return RANDOM.uniform(-1, 1, (inputs, outputs)) / inputs**0.5, np.zeros(outputs)

    def normalise(x, weight, bias):
        return (x - x.mean(0)) * jax.lax.rsqrt(x.var(0) + 1e-5) * weight + bias

    def loss(p, images, labels):
        x = normalise(images @ p["first"][0] + p["first"][1], *p["before"])
        volts = low + (high - low) * (jnp.clip(x, -1, 1).reshape(STEP_ROWS, nodes, -1) + 1) / 2
        controls = jnp.broadcast_to(p["controls"], (STEP_ROWS, *p["controls"].shape))
        x = jnp.concatenate([volts, controls], 2)[..., order].reshape(STEP_ROWS * nodes, -1)
        for k, (weight, bias) in enumerate(network.layers):
            x = (jax.nn.relu(x) if k else x) @ weight.T + bias
        x = normalise(gain * x.reshape(STEP_ROWS, nodes), *p["after"]) @ p["last"][0] + p["last"][1]
        return -jax.nn.log_softmax(x)[jnp.arange(STEP_ROWS), labels].mean()

    def update(state, images, labels):
        p, mean, square, steps = state
        gradient = jax.grad(loss)(p, images, labels)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, gradient)
        rate = RATE * jnp.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        p = jax.tree.map(lambda x, m, s: x - rate * m / (jnp.sqrt(s) + 1e-8), p, mean, square)
        return {**p, "controls": jnp.clip(p["controls"], *limits)}, mean, square, steps + 1

    first = dict(
        first=linear(FEATURES, signals),
        before=(np.ones(signals), np.zeros(signals)),
        controls=RANDOM.uniform(*limits, (nodes, limits.shape[1])),
        after=(np.ones(nodes), np.zeros(nodes)),
        last=linear(nodes, CLASSES),
    )
    state = (*(jax.tree.map(make, first) for make in (jnp.array, jnp.zeros_like, jnp.zeros_like)), jnp.float32(1))
    compiled, batch = jax.jit(update, donate_argnums=0), (jnp.array(IMAGES), jnp.array(LABELS))

    def step():
        nonlocal state
        state = jax.block_until_ready(compiled(state, *batch))

    return step
