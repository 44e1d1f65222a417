"""Times FlowJAX and zuko on one core.

Reads a JSON list of jobs (see flows.go) and prints, for each, rows a second by
peer and task. A rate is that of the fastest call after a first one that
compiles, on one batch or on all the rows, whichever suits the peer better.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

# These must be set before the libraries start their threads.
os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import equinox as eqx
import flowjax.bijections
import flowjax.distributions
import flowjax.flows
import flowjax.utils
import jax
import numpy as np
import optax
import paramax
import torch
import zuko
from flowjax.train.losses import MaximumLikelihoodLoss
from flowjax.train.train_utils import step

Spec = dict[str, Any]
Rates = dict[str, float]

LEARNING_RATE = 1e-3

# FlowJAX 19 checks its inputs against a union that JAX 0.10's tracers no longer match.
flowjax.utils.ArrayLike |= jax.core.Tracer


def rate(rows: int, call: Callable[[], object]) -> float:
    """Counts processor time, so that other work on the machine is not held against a peer."""
    call()
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return rows / min(times)


def best_rate(batch: int, data: Any, call: Callable[[Any], object]) -> float:
    few = rate(batch, partial(call, data[:batch]))
    if batch / few > 0.02:  # too long a call for its overhead to matter
        return few
    return max(few, rate(len(data), partial(call, data)))


def flowjax_flow(spec: Spec) -> Any:
    def spline() -> Any:
        return flowjax.bijections.RationalQuadraticSpline(knots=spec["bins"], interval=4)

    def network(factory: Callable[..., Any], **options: Any) -> Any:
        return make(factory, nn_width=spec["hidden"][0], nn_depth=len(spec["hidden"]), **options)

    def make(factory: Callable[..., Any], **options: Any) -> Any:
        base = flowjax.distributions.StandardNormal((spec["dim"],))
        return factory(jax.random.key(0), base_dist=base, flow_layers=spec["layers"], **options)

    match spec["kind"]:
        case "maf":
            return network(flowjax.flows.masked_autoregressive_flow)
        case "nsf":
            return network(flowjax.flows.masked_autoregressive_flow, transformer=spline())
        case "realnvp":
            return network(flowjax.flows.coupling_flow)
        case "nsf-coupling":
            return network(flowjax.flows.coupling_flow, transformer=spline())
        case "planar":
            return make(flowjax.flows.planar_flow, negative_slope=0.1)
    return None


def time_flowjax(spec: Spec, batch: int, data: np.ndarray) -> Rates:
    rates: Rates = {}
    for bits in (32, 64):
        jax.config.update("jax_enable_x64", bits == 64)
        flow, x = flowjax_flow(spec), jax.numpy.asarray(data)
        if flow is None:
            break
        if bits == 32:
            rates["train"] = rate(batch, flowjax_trainer(flow, x[:batch]))
        flow, key = paramax.unwrap(flow), jax.random.key(1)  # masks are applied once, not in each call
        density = jax.jit(lambda x: flow.log_prob(x))
        sample = jax.jit(lambda key, n: flow.sample(key, (n,)), static_argnums=1)
        rates[f"density{bits}"] = best_rate(batch, x, lambda x: density(x).block_until_ready())
        rates[f"sample{bits}"] = best_rate(batch, x, lambda x: sample(key, len(x)).block_until_ready())
    return rates


def flowjax_trainer(flow: Any, x: jax.Array) -> Callable[[], None]:
    params, static = eqx.partition(flow, eqx.is_inexact_array, is_leaf=lambda leaf: isinstance(leaf, paramax.NonTrainable))
    optimizer, loss = optax.adam(LEARNING_RATE), MaximumLikelihoodLoss()
    state = optimizer.init(params)

    @jax.jit
    def update(params: Any, state: Any, x: jax.Array) -> Any:
        return step(params, static, x, optimizer=optimizer, opt_state=state, loss_fn=loss)[:2]

    def train() -> None:
        nonlocal params, state
        params, state = jax.block_until_ready(update(params, state, x))

    return train


def zuko_cnf(spec: Spec) -> Any:
    """Has causalflow's velocity, trained weights and tolerances."""
    flow = zuko.flows.CNF(spec["dim"], freqs=1, hidden_features=spec["hidden"], activation=torch.nn.Tanh)
    first, *rest = flow.transform.ode.parameters()
    parts = [first[:, :2], first[:, 2:], *rest]  # the time's weights come first
    sizes = [part.numel() for part in parts]
    for part, values in zip(parts, torch.tensor(spec["params"][-sum(sizes) :]).split(sizes)):
        part.data.copy_(values.view(part.shape))

    def configure(layer: Any, _: object) -> None:
        training = torch.is_grad_enabled()
        layer.atol = layer.rtol = 1e-3 if training else 1e-5 if first.dtype == torch.float32 else 1e-7
        layer.exact = not training  # its faster way to train; causalflow's trace is always exact here

    flow.transform.register_forward_pre_hook(configure)
    return flow


def zuko_flow(spec: Spec) -> Any:
    def chain(factory: Callable[..., Any], **options: Any) -> Any:
        return factory(spec["dim"], transforms=spec["layers"], hidden_features=spec["hidden"], **options)

    match spec["kind"]:
        case "maf":
            return chain(zuko.flows.MAF)
        case "nsf":
            return chain(zuko.flows.NSF, bins=spec["bins"])
        case "cnf":
            return zuko_cnf(spec)
        case "sos":
            return chain(zuko.flows.SOSPF, degree=3, polynomials=2)
        case "realnvp":
            return chain(zuko.flows.RealNVP)
        case "nsf-coupling":
            shapes = [(spec["bins"],), (spec["bins"],), (spec["bins"] - 1,)]
            return chain(zuko.flows.RealNVP, univariate=zuko.transforms.MonotonicRQSTransform, shapes=shapes)
    return None


def time_zuko(spec: Spec, batch: int, data: np.ndarray) -> Rates:
    flow = zuko_flow(spec)
    if flow is None:
        return {}
    optimizer = torch.optim.Adam(flow.parameters(), LEARNING_RATE, fused=True)
    first = torch.tensor(data[:batch], dtype=torch.float32)

    def train() -> None:
        optimizer.zero_grad()
        (-flow().log_prob(first).mean()).backward()
        optimizer.step()

    rates = {"train": rate(batch, train)}
    with torch.no_grad():
        for bits, dtype in ((32, torch.float32), (64, torch.float64)):
            density, x = flow.to(dtype)(), torch.tensor(data, dtype=dtype)
            rates[f"density{bits}"] = best_rate(batch, x, density.log_prob)
            rates[f"sample{bits}"] = best_rate(batch, x, lambda x: density.sample((len(x),)))
    return rates


def main() -> None:
    torch.set_num_threads(1)
    results = []
    for job in json.load(sys.stdin):
        inputs = job["spec"] | {"params": job["params"]}, job["batch"], np.ascontiguousarray(np.array(job["columns"]).T)
        results.append({"flowjax": time_flowjax(*inputs), "zuko": time_zuko(*inputs)})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
