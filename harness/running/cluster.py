"""Sending calls to copies of a model on Ray Data. This process alone reads the images and writes the ledger."""

import logging
import os
import pickle
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, require

from ..calls import Completion
from ..providers.base import FatalError, Provider, TransientError
from .live import batch_size, complete
from .session import RequestMaker, Session

_RESTARTS = 3
# Each row is one batch, pickled, so that Ray Data infers no schema from replies.
Row = Mapping[str, bytes]


def send_on_ray(session: Session, workers: int) -> None:
    provider = session.options.provider
    size = batch_size(provider, session.options.concurrency)
    pending = session.index.pending()
    rows = [{"batch": pickle.dumps(calls)} for calls in iter(lambda: list(islice(pending, size)), [])]
    with _connected(workers) as ray:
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


@contextmanager
def _connected(workers: int) -> Iterator[Any]:
    """Join the cluster at RAY_ADDRESS, or else start Ray on this machine for the length of the run."""
    address = os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        stack.enter_context(_environment(RAY_USAGE_STATS_ENABLED="0"))
        if not address:
            # On any system the first keeps Ray to loopback. The second is this instance's own password.
            private = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
            stack.enter_context(_environment(**private))
        ray = require("ray", "ray")
        require("ray.data", "ray").DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            if address:
                _join(ray, address)
            else:
                _start_here(ray, workers, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        yield ray


def _join(ray: Any, address: str) -> None:
    try:
        ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
    except ConnectionError as error:
        raise InputError(
            f"No Ray cluster answers at RAY_ADDRESS ({error}). Start it, or unset that."
        ) from None


def _start_here(ray: Any, workers: int, home: Path) -> None:
    # Even with usage statistics off, Ray's head asks the cloud metadata services where it is running,
    # unless its home folder holds this file. The workers get the real home back, for the model cache.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    real_home = str(Path.home())
    with _environment(HOME=str(home), PYTHONUSERBASE=site.getuserbase()):
        ray.init(
            "local",
            num_cpus=max(os.cpu_count() or 1, workers),
            include_dashboard=False,
            runtime_env={"env_vars": {"HOME": real_home}},
            logging_level=logging.WARNING,
            log_to_driver=False,
        )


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
