"""Times DoWhy-GCM, zuko and causal-learn on the tables in the current folder.

Prints seconds as JSON, by analysis and peer. Imports and reading are not timed,
and a quick job counts at the better of two runs.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable

import networkx as nx
import pandas as pd
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased.ANM.ANM import ANM
from causallearn.search.FCMBased.lingam import DirectLiNGAM
from dowhy import gcm
from peers import fit_dowhy, fit_zuko


def seconds(job: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 and sum(times) < 10:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def read(name: str) -> tuple[pd.DataFrame, nx.DiGraph]:
    edges = pd.read_csv(f"{name}.edges.csv").dropna(subset="to")
    return pd.read_csv(f"{name}.csv"), nx.from_pandas_edgelist(edges, "from", "to", create_using=nx.DiGraph)


def effect_with_interval(data: pd.DataFrame, graph: nx.DiGraph) -> object:
    """The default 20 bootstrap refits, with the mechanisms chosen once."""
    model = gcm.StructuralCausalModel(graph.copy())
    gcm.auto.assign_causal_mechanisms(model, data)
    refit = gcm.fit_and_compute(
        gcm.average_causal_effect,
        model,
        data,
        target_node="y",
        interventions_alternative={"t": lambda _: "1"},
        interventions_reference={"t": lambda _: "0"},
        num_samples_to_draw=len(data),
    )
    return gcm.confidence_intervals(refit, n_jobs=1)


def time_all() -> dict[str, dict[str, float]]:
    five, graph = read("five")
    treated, treated_graph = read("treated")
    treated["t"] = treated["t"].astype(str)
    pair, twenty = read("pair")[0], read("twenty")[0].to_numpy()
    return {
        "answer": {
            "DoWhy-GCM": seconds(lambda: fit_dowhy(five, graph)(five, "a", 0.5)),
            "zuko MAF": seconds(lambda: fit_zuko(five, graph, spline=False)(five, "a", 0.5)),
        },
        "effect": {"DoWhy-GCM": seconds(lambda: effect_with_interval(treated, treated_graph))},
        "pair": {"causal-learn ANM": seconds(lambda: ANM().cause_or_effect(pair[["a"]].to_numpy(), pair[["b"]].to_numpy()))},
        "graph": {
            "causal-learn PC (linear)": seconds(lambda: pc(twenty, show_progress=False)),
            "causal-learn DirectLiNGAM (linear)": seconds(lambda: DirectLiNGAM().fit(twenty)),
        },
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        results = time_all()
    json.dump(results, sys.stdout)
