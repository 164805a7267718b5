"""The foot of the page: what is running, and notes about the data."""

from collections.abc import Callable

from explorer.data.dataset import Dataset
from explorer.plots.controls import Bar, Button, Item, Note
from explorer.plots.form import Form
from explorer.workbench.jobs import Jobs, Status


def progress_items(jobs: Jobs, slot: str | None = None) -> list[Item]:
    """The progress of one slot's job or of all, and a button to stop them."""

    def running() -> list[Status]:
        return [status for status in jobs.running if slot in (None, status.slot)]

    def busy() -> bool:
        return bool(running())

    def words() -> str:
        first, *others = running()
        text = f"{first.title}: {first.message}" if first.message else f"{first.title}…"
        return f"{text} (and {len(others)} more)" if others else text

    return [
        Bar("Progress", lambda: running()[0].fraction, visible=busy),
        Button("Cancel", lambda: jobs.cancel(slot), "Stop what is running.", visible=busy),
        Note(words, "count", visible=busy),
    ]


def status_bar(jobs: Jobs, data: Callable[[], Dataset], show_notes: Callable[[], None]) -> Form:
    form = Form(
        *progress_items(jobs),
        Note(lambda: " ".join(data().notes or [data().credit])[:400] or " ", "plain"),
        Button(
            lambda: f"Notes ({len(data().notes)})" if data().notes else "About the data",
            show_notes,
            "What was assumed, masked or skipped, and whose data this is.",
        ),
        inline=True,
        css_classes=["slim"],
    )
    jobs.param.watch(form.refresh, "running")
    return form
