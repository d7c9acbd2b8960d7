"""The manual's Python runs, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

from projects import demo_songs

from svsprep import api
from svsprep.api.arguments import takes_paths
from svsprep.core.audio import read_audio

ROOT = Path(__file__).parents[2]


def test_the_examples_of_the_api_page_run_in_order(tmp_path_factory, tmp_path, monkeypatch):
    shutil.copytree(demo_songs(tmp_path_factory)[0].audio.parent, tmp_path / "songs")
    (tmp_path / "score.txt").write_text("0\n\nदिल\nSa Re", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL):
        exec(example.replace("minutes=30", "steps=2").replace("False)", "False, jobs=1)"), {"__name__": "__main__"})
    assert read_audio(tmp_path / "song.wav").duration == 2.25
    assert {"labels", "higher.wav", "alaap.mid"} <= {path.name for path in tmp_path.iterdir()}


def test_every_function_is_on_that_page_and_takes_strings():
    page, functions = (ROOT / "docs/api.md").read_text("utf-8"), [name for name in api.__all__ if name.islower()]
    assert [name for name in functions if f"{name}(" not in page] == []
    assert {getattr(api, name).__code__ for name in functions} == {takes_paths(lambda: None).__code__}


def test_a_list_of_files_may_be_one_name(tmp_path_factory, tmp_path):
    mix = str(demo_songs(tmp_path_factory)[0].audio)
    assert api.separate(mix, str(tmp_path), method="hpss").written["song-1"][0] == tmp_path / "song-1.vocals.flac"


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_to_files_and_headings_that_exist():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("svsprep/weights/*/*.md")]
    links = [
        (page, *link) for page in pages for link in re.findall(r"]\(([^:#)]*)#?([\w-]*)\)", page.read_text("utf-8"))
    ]
    assert links
    for page, file, heading in links:
        target = page.parent / file if file else page
        assert target.exists() and (not heading or heading in headings(target)), (page.name, file, heading)
