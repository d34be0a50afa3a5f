"""Sending calls to copies of a model on Ray Data. Only this machine reads images and writes the ledger."""

import logging
import os
import pickle
import secrets
import site
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, require

from ..providers.base import FatalError, Provider, TransientError
from ..providers.messages import Completion
from .live import batch_size, complete
from .session import RequestMaker, Session

_RESTARTS = 3
_QUIET = {"logging_level": logging.WARNING, "log_to_driver": False}
# Each row is one batch, pickled, so that Ray Data infers no schema from replies.
Row = Mapping[str, bytes]


def send_on_ray(session: Session, workers: int) -> None:
    provider = session.options.provider
    size = batch_size(provider, session.options.concurrency)
    pending = session.index.pending()
    rows = [{"batch": pickle.dumps(calls)} for calls in iter(lambda: list(islice(pending, size)), [])]
    with _connected(workers) as ray, warnings.catch_warnings():
        # Without the two limits on restarts, a model that always crashes would be restarted for ever.
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        here = {f"node:{ray.util.get_node_ip_address()}": 0.001}
        replies = (
            ray.data.from_items(rows, override_num_blocks=len(rows))
            .map(
                _prepare,
                fn_args=(session.prepare,),
                resources=here,
                num_cpus=0,
                compute=ray.data.TaskPoolStrategy(size=2),
            )
            .map(
                _Worker,
                fn_constructor_args=(provider,),
                compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
                num_cpus=1,
                num_gpus=_gpus_for_each(ray, provider, workers),
                max_restarts=_RESTARTS,
                max_task_retries=_RESTARTS,
            )
        )
        try:
            for block in replies.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for row in block.to_pylist():
                    _store(session, pickle.loads(row["batch"]))
                if session.stopped:
                    return
        except ray.exceptions.RayError as error:
            raise FatalError(
                f"Ray could not finish the run: {str(error).strip()[-600:]}\n"
                "Stored replies are safe. Check the workers' logs, then run the same command."
            ) from error


def _store(session: Session, answered: Any) -> None:
    if isinstance(answered, InputError):
        raise answered
    for sent, completion in answered:
        session.store(sent, completion)


def _prepare(row: Row, prepare: RequestMaker) -> Row:
    return {"batch": pickle.dumps([prepare(call) for call in pickle.loads(row["batch"])])}


class _Worker:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._is_open = False

    def __call__(self, row: Row) -> Row:
        batch = pickle.loads(row["batch"])
        try:
            # Here and not in the constructor, which Ray would retry and whose message it would bury.
            if not self._is_open:
                self._provider.open()
                self._is_open = True
            completions = complete(self._provider, [call.request for call in batch])
        except TransientError as error:
            completions = [Completion("error", error=str(error))] * len(batch)
        except InputError as error:
            return {"batch": pickle.dumps(error)}
        return {
            "batch": pickle.dumps([(call.sent, done) for call, done in zip(batch, completions, strict=True)])
        }


def _gpus_for_each(ray: Any, provider: Provider, workers: int) -> int:
    """Ray would wait for ever for workers that the cluster cannot hold."""
    resources = ray.cluster_resources()
    gpus = provider.gpus if resources.get("GPU") and not provider.simulated else 0
    for name, needed in (("GPU", workers * gpus), ("CPU", workers)):
        if needed > (held := resources.get(name, 0)):
            raise InputError(
                f"--ray-workers {workers} needs {needed} {name}s, and Ray has {held:g}. Use fewer."
            )
    return gpus


def joins_a_cluster() -> bool:
    """Whether the run would use a Ray that the user started, and not one of its own."""
    return bool(os.environ.get("RAY_ADDRESS")) or (
        "ray" in sys.modules and sys.modules["ray"].is_initialized()
    )


@contextmanager
def _connected(workers: int) -> Iterator[Any]:
    with _joined() if joins_a_cluster() else _started_here(workers) as ray:
        require("ray.data", "ray").DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        yield ray


@contextmanager
def _joined() -> Iterator[Any]:
    ray = require("ray", "ray")
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(os.environ["RAY_ADDRESS"], **_QUIET)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Cannot join the Ray cluster at RAY_ADDRESS ({error}). Start it, or unset that."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def _started_here(workers: int) -> Iterator[Any]:
    """Ray for the length of the run: on loopback, behind a token, and contacting no one."""
    with _environment(**_private_settings()), tempfile.TemporaryDirectory() as home:
        ray = require("ray", "ray")
        # Even with usage statistics off, Ray's head asks the cloud metadata services where it is running,
        # unless its home folder holds this file. The workers get the real home back, for the model cache.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        real_home = str(Path.home())
        try:
            with _environment(HOME=home, PYTHONUSERBASE=site.getuserbase()):
                _start(ray, workers, real_home)
            yield ray
        finally:
            ray.shutdown()


def _start(ray: Any, workers: int, workers_home: str) -> None:
    try:
        ray.init(
            "local",
            num_cpus=max(os.cpu_count() or 1, workers),
            # On finding a TPU, Ray would ask a metadata service about it.
            resources={"TPU": 0},
            include_dashboard=False,
            runtime_env={"env_vars": {"HOME": workers_home}},
            **_QUIET,
        )
    except Exception as error:  # Ray raises a bare Exception when its start times out.
        raise FatalError(
            f"Ray does not start: {error}\nIf the machine is busy, run the same command later."
        ) from error


@cache
def _private_settings() -> dict[str, str]:
    """Ray reads these once in a process, so they must precede its import, and serve every later plan."""
    if "ray" in sys.modules:
        raise InputError(
            "Ray is already imported, so it cannot be kept to this machine. "
            "Call ray.init() yourself first, or leave the import to SpineFairBench."
        )
    return {
        # Despite its name, this keeps Ray to loopback on Linux too.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
