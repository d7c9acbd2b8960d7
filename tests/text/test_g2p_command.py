import json
import subprocess
import sys

from lyrics import offered
from typer.testing import CliRunner

from svsprep.cli.main import app
from svsprep.text.language import load_language


def g2p(*arguments, input=None):
    return CliRunner().invoke(app, ["g2p", *map(str, arguments)], input=input)


def test_words_print_in_the_common_label_set():
    assert g2p("दिल", "मैं").stdout == "दिल\td i l\nमैं\tm ei mq\n"


def test_devanagari_is_read_without_loading_numpy():
    code = "import sys; from svsprep.api import g2p; list(g2p([chr(0x915)])); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_standard_input_and_top():
    assert g2p("--top", 2, input="\ufeffदिल\r\n\r\n".encode()).stdout == "दिल\td i l\nदिल\td i l a\n"


def test_json():
    assert json.loads(g2p("--json", "दिल").stdout) == [{"word": "दिल", "phones": ["d", "i", "l"], "cost": 0}]


def test_an_unknown_word_is_named_and_the_rest_go_on():
    result = g2p("ਦਿਲ", "दिल")
    assert (result.exit_code, result.stdout) == (1, "दिल\td i l\n")
    assert "ਦਿਲ" in result.stderr


def test_the_lexicon_of_a_folder_reads_back(tmp_path):
    (tmp_path / "one.txt").write_text("[Chorus]\nमैं दिल x2", encoding="utf-8")
    (tmp_path / "two.lrc").write_text("[00:01.00]दिल", encoding="utf-8")
    output = tmp_path / "songs.dict"
    assert g2p("--songs", tmp_path, "-o", output).exit_code == 0
    rows = output.read_text(encoding="utf-8").splitlines()
    assert rows == [f"{word}\t{phones}" for word in ("दिल", "मैं") for phones in offered(word)]
    assert offered("मैं", language=load_language(output)) == offered("मैं")


def test_no_file_is_overwritten(tmp_path):
    output = tmp_path / "mine.tsv"
    output.write_text("mine", encoding="utf-8")
    for spelling in (output, tmp_path / "new" / ".." / "mine.tsv"):
        assert "exists already" in str(g2p("दिल", "-o", spelling).exception)
    assert output.read_text(encoding="utf-8") == "mine"
