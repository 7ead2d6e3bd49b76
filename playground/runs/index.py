"""An SQLite table with a row for each run, for listing them quickly. It can always be rebuilt."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from playground.data.baseline import baseline_score
from playground.data.sizing import architecture_of
from playground.experiment.task import ACCURACY, METRICS, RMSE
from playground.locale import Text, from_json, to_json
from playground.runs.checkpoints import race_from_json, race_to_json
from playground.runs.run import RaceEntry, Run, Status, title_of

UNREADABLE = (Status.DAMAGED, Status.TOO_NEW, Status.NO_DATA)


@dataclass(frozen=True)
class Summary:
    id: str
    name: Text
    status: Status
    saved: int  # when the checkpoint that this sums up was written
    bytes: int
    number: int | None = None
    created: float = 0
    data: str = ""  # the data set's name
    epochs: float = 0
    parameters: int = 0
    validation_score: float | None = None
    test_score: float | None = None
    seconds: float = 0
    race: RaceEntry | None = None
    metric: str = ACCURACY.name  # of the scores
    test_baseline: float | None = None

    @classmethod
    def of(cls, run: Run, saved: int, bytes: int) -> "Summary":
        return cls(
            run.id,
            run.name,
            run.outcome or run.ending or Status.PAUSED,  # only its lock can tell that it trains
            saved,
            bytes,
            run.number,
            run.created,
            run.experiment.data.name,
            run.step / run.steps_per_epoch,
            architecture_of(run.experiment).parameters,
            run.validation_score,
            run.test_score,
            run.seconds,
            run.race,
            run.task.metric.name,
            None if run.test_score is None else baseline_score(run.experiment, "test"),
        )

    @property
    def title(self) -> Text:
        return title_of(self.number, self.name)

    @property
    def validation_accuracy(self) -> float | None:
        return self.validation_score if self.metric == ACCURACY.name else None

    @property
    def test_accuracy(self) -> float | None:
        return self.test_score if self.metric == ACCURACY.name else None

    @property
    def validation_rmse(self) -> float | None:
        return self.validation_score if self.metric == RMSE.name else None

    @property
    def test_rmse(self) -> float | None:
        return self.test_score if self.metric == RMSE.name else None

    def written(self, score: float | None) -> str:
        return METRICS[self.metric].written(score)


COLUMNS = [field.name for field in fields(Summary)]


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        if [row[1] for row in self._sql("PRAGMA table_info(runs)")] != COLUMNS:
            self._sql("DROP TABLE IF EXISTS runs")  # another release's
            self._sql(f"CREATE TABLE IF NOT EXISTS runs ({', '.join(COLUMNS)}, PRIMARY KEY (id))")
            self._sql("CREATE TABLE IF NOT EXISTS numbers (number INTEGER PRIMARY KEY)")

    def summaries(self, most: int) -> list[Summary]:
        rows = self._sql("SELECT * FROM runs ORDER BY created DESC LIMIT ?", [most])
        return [_summary(dict(zip(COLUMNS, row, strict=True))) for row in rows]

    def versions(self) -> dict[str, int | None]:
        """When each listed checkpoint was written; None for one that could not be read."""
        rows = self._sql("SELECT id, saved, status FROM runs")
        return {id: None if status in UNREADABLE else saved for id, saved, status in rows}

    def total_bytes(self) -> int:
        return int(self._sql("SELECT TOTAL(bytes) FROM runs").fetchone()[0])

    def next_number(self) -> int:
        """Never one that a run has, or that a deleted run had."""
        used = "SELECT number FROM numbers UNION SELECT number FROM runs"
        insert = f"INSERT INTO numbers SELECT IFNULL(MAX(number), 0) + 1 FROM ({used})"
        return self._sql(insert).lastrowid or 1

    def put(self, summary: Summary) -> None:
        nested = {"name": to_json(summary.name), "race": race_to_json(summary.race)}
        row = vars(summary) | {column: json.dumps(value) for column, value in nested.items()}
        self._sql(f"REPLACE INTO runs VALUES ({', '.join('?' * len(row))})", list(row.values()))

    def remove(self, id: str) -> None:
        self._sql("PRAGMA secure_delete = ON")  # or its name would stay in the file
        self._sql("DELETE FROM runs WHERE id = ?", [id])


@contextmanager
def opened(path: Path) -> Iterator[Index]:
    with closing(sqlite3.connect(path, timeout=20)) as connection, connection:
        yield Index(connection)


def _summary(row: dict[str, Any]) -> Summary:
    row["name"], row["status"] = from_json(json.loads(row["name"])), Status(row["status"])
    row["race"] = race_from_json(json.loads(row["race"]))
    return Summary(**row)
