from types import SimpleNamespace

from rich.progress import Progress

from evoframe.api import Generation, GenerationEvent, Stage
from evoframe.cli.display import progress


def test_the_time_left_does_not_count_compiling(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    first, second = (Stage("search", "iris", "evolved", number, 6) for number in (1, 2))
    halfway = Generation(number=1, of=2, best_cost=1, mean_cost=1, connections=3, trainings=1)
    with progress.progress_display() as display:
        started, finished = display.evoframe_stage_started, display.evoframe_stage_finished
        started(Stage("run", searches=6))
        for now, hook in [(1, started), (5, started), (9, finished), (21, finished)]:
            clock.now = now
            hook(Stage("compile"))
        finished(first)
        clock.now = 23
        display.evoframe_generation_finished(GenerationEvent(second, halfway))
    assert "about 9 s left" in capsys.readouterr().err  # 1.5 searches took 3 s


def test_a_bar_s_time_left_does_not_count_compiling():
    clock = SimpleNamespace(now=0)
    display = progress.ProgressDisplay(bars := Progress(get_time=lambda: clock.now, disable=True))
    display.evoframe_stage_started(Stage("run", searches=10))
    for number, now in enumerate([1, 22, 23], 1):
        clock.now = now
        if number == 2:
            display.evoframe_stage_started(Stage("compile"))
            display.evoframe_stage_finished(Stage("compile"))
        display.evoframe_stage_finished(Stage("search", "iris", "evolved", number, 10))
    assert bars.tasks[0].time_remaining == 7
