"""Makes an event log small and free of this machine's paths. No time or count is changed."""

import gzip
import json
from pathlib import Path
from typing import Any

# Bulky, or about the machine. Accumulables repeat the tasks' metrics.
EMPTIED = {
    "Accumulables",
    "Classpath Entries",
    "Hadoop Properties",
    "JVM Information",
    "Log Urls",
    "Metrics Properties",
    "System Properties",
    "Task Executor Metrics",
}


def store(log: Path, to: Path, names: dict[Path, str]) -> tuple[float, float]:
    """Writes each path of `names` as its name. Returns the application's start and end."""
    events = [json.loads(line, object_hook=trimmed) for line in log.read_text().splitlines()]
    text = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
    for path, name in names.items():
        text = text.replace(str(path), name)
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_bytes(gzip.compress(text.encode(), mtime=0))
    times = {event["Event"]: event.get("Timestamp", 0) / 1000 for event in events}
    return times["SparkListenerApplicationStart"], times["SparkListenerApplicationEnd"]


def trimmed(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: type(value)() if name in EMPTIED else value
        for name, value in fields.items()
        if not name.endswith("extraJavaOptions")
    }
