"""What a supervisor does with names, logins and class lists. A part of `Acts`."""

from tests.platform.life.rules import STUDENTS


class PeopleActs:
    def mend_name_and_login(self):
        """Their work follows the login. Both are then changed back."""
        who = self.pick(STUDENTS)
        path, before = f"{self.api.path}members/{self.members[who]}/", self.sources()
        self.api.api.patch(path, username="mended", name=self.pick(["张伟", "李娜"]))
        assert self.sources() == ["mended" if source == who else source for source in before]
        self.api.api.patch(path, username=who, name="")

    def paste_list_again(self):
        listed = "\n".join(STUDENTS).upper()
        again = self.api.post("members/", people=listed, quota=10**6 + self.pick(range(3)))
        assert {row["username"]: row["id"] for row in again} == self.members

    def sources(self):
        return [row["provenance"]["source"] for row in self.exported()]
