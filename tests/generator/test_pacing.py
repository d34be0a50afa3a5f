import threading
from contextlib import contextmanager

import pytest
import torch

from spinefairbench_dataset.errors import InputError
from spinefairbench_generator.editing import GenerationOptions, pacing
from spinefairbench_generator.editing.overlap import overlap


class StandIn:
    """An editor on a pretend GPU, with a pretend clock. It answers each request with itself."""

    def __init__(self, monkeypatch, room=99, seconds=1.0, compiles=True):
        self.room, self.seconds, self.compiles = room, seconds, compiles
        self.now, self.stance, self.batches = 0.0, None, []
        monkeypatch.setattr(pacing, "perf_counter", lambda: self.now)
        monkeypatch.setattr(torch.compiler, "set_stance", self.set_stance)

    @contextmanager
    def set_stance(self, stance):
        self.stance = stance
        yield

    def compile(self):
        pass

    def draft(self, requests):
        if len(requests) > self.room:
            raise torch.OutOfMemoryError
        if self.stance == "default" and not self.compiles:
            raise torch._dynamo.exc.TorchDynamoException("no C compiler")
        self.now += self.seconds * len(requests)
        self.batches.append((len(requests), self.stance))
        return list(requests)

    def run(self, sources, gpu=True, **options):
        pacer = pacing.Pacer(
            self, GenerationOptions(**{"batch_size": None, "compile": None} | options), sources, gpu
        )
        expected = [(number, -number) for number in range(sources)]
        assert list(pacer.drafts(iter(expected))) == expected
        return self.batches


def test_the_batch_halves_until_it_fits_unless_it_was_given(monkeypatch):
    assert [size for size, _ in StandIn(monkeypatch).run(9)] == [4, 4, 1]
    assert [size for size, _ in StandIn(monkeypatch, room=3).run(7)] == [2, 2, 2, 1]
    for room, options in ((0, {}), (3, {"batch_size": 4})):
        with pytest.raises(InputError, match="does not fit"):
            StandIn(monkeypatch, room=room).run(8, **options)


@pytest.mark.parametrize(
    ("sources", "options", "stances"),
    [
        (300, {}, [None] * 5),
        (500, {}, [None, None, None, "default", "eager_on_recompile"]),
        (500, {"compile": False}, [None] * 5),
        (500, {"gpu": False}, [None] * 5),
        (8, {"compile": True}, ["default", "eager_on_recompile"]),
    ],
)
def test_only_a_job_that_repays_it_is_compiled_and_only_once(monkeypatch, sources, options, stances):
    assert [stance for _, stance in StandIn(monkeypatch).run(sources, **options)][:5] == stances


def test_a_job_outlives_a_failed_compilation(monkeypatch, caplog):
    assert StandIn(monkeypatch, compiles=False).run(8, compile=True) == [(4, "force_eager")] * 2
    assert "no C compiler" in caplog.text


def test_reading_editing_and_writing_happen_at_once():
    # Each stage waits for the other two, so stages that took turns would time out.
    meeting, written = threading.Barrier(3, timeout=30), []

    def stage(item, waits_at):
        if item == waits_at:
            meeting.wait()
        return item

    overlap(
        range(4),
        lambda item: stage(item, 2),
        lambda items: (stage(item, 1) for item in items),
        lambda item: written.append(stage(item, 0)),
        threads=1,
        backlog=2,
    )
    assert written == [0, 1, 2, 3]


def test_a_failed_write_stops_the_job_within_the_backlog():
    read = []

    def full_disk(_):
        raise OSError("no space")

    with pytest.raises(OSError, match="no space"):
        overlap(range(1000), read.append, iter, full_disk, threads=2, backlog=3)
    assert len(read) <= 2 * 3 + 1
