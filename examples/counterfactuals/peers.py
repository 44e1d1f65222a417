"""Answer one problem's counterfactuals with DoWhy-GCM and zuko.

The argument is the problem's folder. Each peer's answers are written there,
laid out as truth.csv is.
"""

import copy
import sys
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import torch
import zuko
from dowhy import gcm

# Given the factual rows, a variable and its new value, it returns the counterfactual rows.
Answerer = Callable[[pd.DataFrame, str, float], pd.DataFrame]


def fit_dowhy(train: pd.DataFrame, graph: nx.DiGraph) -> Answerer:
    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.InvertibleStructuralCausalModel(graph.copy())
    gcm.auto.assign_causal_mechanisms(model, train, quality=gcm.auto.AssignmentQuality.GOOD)
    gcm.fit(model, train)
    return lambda rows, name, value: gcm.counterfactual_samples(model, {name: lambda _: value}, observed_data=rows)


def train_flow(flow: zuko.flows.Flow, x: torch.Tensor) -> None:
    """Adam on nine tenths of the rows, keeping the weights that score best on the rest."""
    held_out, rest = x[: len(x) // 10], x[len(x) // 10 :]
    optimiser = torch.optim.Adam(flow.parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=7)
    best, kept, stale = float("inf"), copy.deepcopy(flow.state_dict()), 0
    for _ in range(400):
        for batch in rest[torch.randperm(len(rest))].split(256):
            optimiser.zero_grad()
            (-flow().log_prob(batch).mean()).backward()
            optimiser.step()
        with torch.no_grad():
            loss = -flow().log_prob(held_out).mean().item()
        schedule.step(loss)
        stale += 1
        if loss < best:
            best, kept, stale = loss, copy.deepcopy(flow.state_dict()), 0
        if stale == 25:
            break
    flow.load_state_dict(kept)


def fit_zuko(train: pd.DataFrame, graph: nx.DiGraph, spline: bool) -> Answerer:
    """One autoregressive layer, masked by the graph, with three hidden layers of 64."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    names = list(nx.topological_sort(graph))
    mean, sd = train[names].mean(), train[names].std()

    def standardise(rows: pd.DataFrame) -> torch.Tensor:
        return torch.tensor(((rows[names] - mean) / sd).to_numpy(), dtype=torch.float32)

    adjacency = torch.tensor(nx.to_numpy_array(graph, nodelist=names).T + np.eye(len(names)), dtype=torch.bool)
    kind = zuko.flows.NSF if spline else zuko.flows.MAF
    flow = kind(len(names), transforms=1, hidden_features=(64, 64, 64), adjacency=adjacency)
    train_flow(flow, standardise(train))

    @torch.no_grad()
    def answer(rows: pd.DataFrame, name: str, value: float) -> pd.DataFrame:
        transform, j = flow().transform, names.index(name)
        noise = transform(standardise(rows))
        noise[:, j] = transform(standardise(rows.assign(**{name: value})))[:, j]
        return pd.DataFrame(transform.inv(noise).numpy(), columns=names) * sd + mean

    return answer


def main(folder: Path) -> None:
    train, rows = pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "rows.csv")
    graph = nx.from_pandas_edgelist(pd.read_csv(folder / "edges.csv"), "from", "to", create_using=nx.DiGraph)
    interventions = [do.split("=") for do in pd.read_csv(folder / "truth.csv")["do"][:: len(rows)]]
    for peer, answer in {
        "dowhy_gcm": fit_dowhy(train, graph),
        "zuko_maf": fit_zuko(train, graph, spline=False),
        "zuko_nsf": fit_zuko(train, graph, spline=True),
    }.items():
        answers = [answer(rows, name, float(value)) for name, value in interventions]
        pd.concat(answers).to_csv(folder / f"{peer}.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
