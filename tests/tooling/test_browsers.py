import subprocess

import pytest

from scripts.support.programs import ROOT, find_program


def test_the_check_names_what_the_oldest_browsers_lack_and_nothing_else(tmp_path):
    if not (ROOT / "node_modules" / "esbuild").exists():
        pytest.skip("the Node.js packages are not installed")
    for name, content in {
        "new.js": "[2, 1].toSorted(); AbortSignal.any([]); document.body.showPopover();",
        "syntax.js": "export const sets = /[a--b]/v;",
        "old.js": "[1].at(-1); const own = { toSorted() {} }; own.toSorted();",
        "new.css": "a:has(b) { color: color-mix(in srgb, red, blue); padding-block: 0 }",
    }.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    command = [find_program("node"), "scripts/browsers.js", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    found = {line.split()[-1] for line in done.stdout.splitlines()}
    assert found == {"toSorted", "any", "showPopover", "new", ":has", "color-mix"}
    assert done.returncode == 1
    assert "old.js" not in done.stdout
