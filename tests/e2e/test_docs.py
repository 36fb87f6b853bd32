"""The docs hold for the product as it is."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import KITH, ROOT, kith

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_reference_page_is_current():
    assert (ROOT / "docs/commands.md").read_text() == kith("manual", "markdown").stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_console_examples_print_what_they_show(page, tmp_path):
    """After `$ ` and `> ` comes the command, and then its output. `...` stands for any text."""
    environment = {**os.environ, "PATH": f"{Path(KITH).parent}:{os.environ['PATH']}"}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, shown = re.fullmatch(r"(.*\n(?:> .*\n)*)((?s:.*))", example).groups()
        shell = ["bash", "-e", "-o", "pipefail", "-c", command.replace("\n> ", "\n")]
        done = subprocess.run(
            shell, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0, command + done.stderr
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.fullmatch(pattern, " ".join(done.stdout.split())), command + done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_commands_options_and_links_exist(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        for name, rest in re.findall(r"(?:^|[|;&] *|build/)kith (\w+)([^|#;&]*)", line):
            described = kith(name, "--help").stdout
            for option in re.findall(r" (--[a-z-]+)", rest):
                assert re.search(rf"{option}\s", described), line
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
