import pytest
import torch
from voices import tiny_config, write_toy_set

from svsprep import api


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tiny networks gain nothing from more, and lose much on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def toy_set(tmp_path_factory):
    lexicon = tmp_path_factory.mktemp("lexicon") / "mine.tsv"
    lexicon.write_text("सा\ts aa\n", encoding="utf-8")
    return write_toy_set(tmp_path_factory.mktemp("set"), lexicon=lexicon)


@pytest.fixture(scope="module")
def voice_folder(toy_set, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    config = tiny_config(folder, 160, "[model.diffusion]\nmature_steps = 200")
    return api.train(toy_set, folder / "voice", config=config).voice
