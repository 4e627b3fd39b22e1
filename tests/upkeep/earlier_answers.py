"""Asks the API again what an earlier release was asked. Answers may have gained keys."""

import csv
import io
import re

from tests.upkeep.support import project_of

MAY_DIFFER = {
    r"jobs/ results\.\d+\.result\.url": "It holds the server's address.",
    r"jobs/ (count|results\.length)": "The upgrade starts jobs of its own.",
    r"audit-log/ results\.2026-12-31T23:42:50\.308005Z\.what": "Its model has a Chinese title.",
    r"my-feedback/ ": "The upgrade's recount writes it anew; `assert_is_recounted` looks at it.",
    r"review/sentences/\d+/ (versions|differences)": "They show a bulk fix within what it fixed.",
    r"review/(flags/\S* (count|results\.length)| flagged)": "A flag that an answer hid is back.",
    r"review/sentences/\d+/ flags\.length": "The same.",
}
"""Places in the answers, as patterns, and why today's answer need not be the stored one."""


def changed_answers(project_id, stored_answers):
    """A line for each value that is lost or has changed."""
    changes = []
    for stored in stored_answers:
        path, earlier = stored["path"], stored["answer"]
        member = project_of(stored["user"], project_id)
        url = f"/api/v1/{member.path}{path}{'&' if '?' in path else '?'}page_size=500"
        response = member.api.client.get(url, headers={"Accept-Language": stored["language"]})
        assert response.status_code == 200, path
        if isinstance(earlier, str):
            earlier, now = _rows_of(earlier), _rows_of(response.content.decode())
        else:
            now = response.json()
        changes += [
            f"{path} {place}: {change} ({stored['user']}, {stored['language']})"
            for place, change in _differences(earlier, now)
            if not any(re.match(pattern, f"{path} {place}") for pattern in MAY_DIFFER)
        ]
    return changes


def _rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff"))))


def _differences(earlier, now, *place):
    if isinstance(earlier, list) and isinstance(now, list):
        earlier, now = _by_name(earlier), _by_name(now)
    if isinstance(earlier, dict) and isinstance(now, dict):
        for key, value in earlier.items():
            yield from _differences(value, now.get(key, "(nothing)"), *place, key)
    elif earlier != now:
        yield ".".join(place), f"{earlier!r} is now {now!r}"


def _by_name(rows):
    """Rows go by their id, or an event's time, so that one more does not shift the others."""
    for key in ("id", "at"):
        names = [str(row[key]) for row in rows if isinstance(row, dict) and key in row]
        if rows and len(set(names)) == len(rows):
            break
    else:
        names = map(str, range(len(rows)))
    return dict(zip(names, rows, strict=True)) | {"length": len(rows)}
