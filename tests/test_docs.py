"""The manual's examples. Those that make their own input are run; the others must at least parse."""

import ast
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from spinefairbench_harness.cli import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "spinefairbench_metric/README.md", *sorted(ROOT.glob("docs/*.md"))]
QUICK = {"README.md", "audit.md", "scoring.md", "sharing.md"}
MAKES_ITS_INPUT = re.compile(r"\A(cat >|spinefairbench prepare --phantoms)|phantoms=|metric_path")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"^```(sh|bash|python)\n(.*?)^```", page.read_text(), re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


@each_page
def test_examples_use_flags_and_names_that_exist(page):
    for language, code in blocks(page):
        if language == "python":
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("spinefairbench"):
                    public = __import__(node.module).__all__
                    assert "." not in node.module, f"{node.module} is internal"
                    assert {alias.name for alias in node.names} <= set(public)
        else:
            for line in re.findall(r"^spinefairbench (.*)", code.replace("\\\n", " "), re.M):
                words = shlex.split(re.split(r" [>|&]", line)[0], comments=True)
                assert build_parser(words[0]).parse_args(words).main


def runnable():
    for page in PAGES:
        for number, (language, code) in enumerate(blocks(page), 1):
            if MAKES_ITS_INPUT.search(code):
                marks = () if page.name in QUICK else pytest.mark.slow
                yield pytest.param(language, code, id=f"{page.relative_to(ROOT)}-{number}", marks=marks)


@pytest.mark.parametrize(("language", "code"), list(runnable()))
def test_examples_run(language, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if language == "python":
        exec(code, {"__name__": "__main__"})
        return
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", code], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
