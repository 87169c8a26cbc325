"""A grid search over estimators and their parameters, shared among the workers of a Dask cluster.

The cluster here is two processes on this computer. To use others, install qpdsl on each worker and
give `Client` the address of their scheduler. This needs `pip install "dask[distributed]"`.
"""

import joblib
from dask.distributed import Client, LocalCluster
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import svm

GAMMAS = {"machine__gamma": [0.1, 1, 10]}
GRID = [
    {"machine": [svm.SVC(), svm.L2NuSVC()], "machine__C": [0.1, 1, 10], **GAMMAS},
    {"machine": [svm.NuSVC()], "machine__nu": [0.3, 0.5, 0.7], **GAMMAS},
]
# Loopback only, with no dashboard. The scheduler still reports its health by HTTP, on a free port.
PRIVATE = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


def main():
    x, y = make_moons(600, noise=0.3, random_state=0)
    pipeline = Pipeline([("scaler", StandardScaler()), ("machine", svm.SVC())])
    search = GridSearchCV(pipeline, GRID, cv=3, n_jobs=-1, error_score="raise")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **PRIVATE) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        search.fit(x, y)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    fits = search.n_splits_ * len(search.cv_results_["params"])
    print(f"{fits} fits on {sum(map(bool, done.values()))} workers")
    print(f"best: {search.best_estimator_[-1]}, with accuracy {search.best_score_:.1%}")


# The workers import this file too.
if __name__ == "__main__":
    main()
