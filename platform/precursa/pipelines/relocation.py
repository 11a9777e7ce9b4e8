"""Pointing MLflow's database at its files after the home folder was moved, copied or restored."""

import sqlite3
from contextlib import closing
from pathlib import Path

# MLflow keeps absolute locations in these tables and columns, and has no call that changes them.
_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
    ("model_versions", "source"),
)


def relocate(database: Path, experiment: str, artifacts: Path) -> None:
    """Make every location below the experiment's recorded folder lie below `artifacts`, in one transaction."""
    new_uri = artifacts.as_uri()
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        found = connection.execute("SELECT artifact_location FROM experiments WHERE name = ?", [experiment]).fetchone()
        if found is None:
            return
        [old_uri] = found
        # Any other location was chosen by a tracking server or by the user.
        is_in_a_home = old_uri.startswith("file:") and old_uri.endswith(f"/{artifacts.name}")
        if old_uri == new_uri or not is_in_a_home:
            return
        for table, column in _LOCATIONS:
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old_uri, "new": new_uri},
            )
