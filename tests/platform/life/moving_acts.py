"""Archiving the project, and moving it."""

from tests.platform.lifecycle.support import all_shown, differences, import_and_match
from tests.platform.support import run_steps
from tests.support.project_files import delete, export_of


class MovingActs:
    def archive_for_a_while(self):
        before, desk = self.exported(), self.desks[self.pick(sorted(self.desks))]
        self.api.api.patch(self.api.path, archived=True)
        assert desk.api.call("POST", desk.path + "assignments/", {"count": 1}).status_code == 409
        assert self.exported() == before
        self.api.api.patch(self.api.path, archived=False)

    def move(self):
        """The copy must equal the project, whose life goes on after the copy's deletion."""
        run_steps()
        copy = import_and_match(self.api.api, export_of(self.api))
        old, new = (all_shown(each, ["jsonl"], ["labels/", "names/"]) for each in (self.api, copy))
        assert not (changes := differences(old, new)), changes
        delete(copy)
