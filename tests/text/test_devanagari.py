import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lyrics import HINDI, offered

from svsprep.core.errors import InputError
from svsprep.text.hindi import MOST_DEVANAGARI
from svsprep.text.rules import read_variants, vary
from svsprep.text.sounds import to_phones, to_sounds

SPOKEN = """
दिल d i l, प्यार p y aa r, न n a, जिसका j i s k aa, राज्य r aa j y a, अन्त a n t, धड़कन dh a dxq k a n,
धड़कनें dh a dxq k a n ee~, मैं m ei~, में m ee~, हूँ h uu~, हैं h ei~, नहीं n a h ii~, अंग a ng g, आँख aa~ kh,
ज्ञान g y aa n, अतः a t a h, दुःख d u kh, कहना k ei h n aa, कहा k a h aa, रहा r a h aa, शहर sh ei h ei r,
यह y ee, वह w oo, आँखें aa~ kh ee~, साँस s aa~ s, बाँहों b aa~ h oo~, सुबह s u b a h,
मुझको m u jh k oo, तुझसे t u jh s ee, तुमने t u m n ee, अपना a p n aa, सपने s a p n ee, सनम s a n a m,
समझ s a m a jh, समझा s a m jh aa, हमसफ़र h a m s a f a r, दिलबर d i l b a r, इश्क़ i sh kq, वक़्त w a kq t,
दर्द d a r d, मोहब्बत m oo h a b b a t, इंतज़ार i n t a z aa r, ज़िंदगी z i n d a g ii, बरसात b a r s aa t,
आसमान aa s m aa n, हँसना h a~ s n aa, कृपा k r i p aa, भैया bh a i y aa, बडा b a dxq aa, पढना p a dxhq n aa,
ॐ oo m, संसार s a n s aa r, कंबल k a m b a l, क्यों k y oo~, तुम्हें t u m h ee~, गए g a ee, एवं ee w a m, तरह t a r a h
"""


@pytest.mark.parametrize("entry", [entry.strip() for entry in SPOKEN.split(",")])
def test_common_song_words(entry):
    word, phones = entry.split(" ", 1)
    assert offered(word)[0] == phones


@pytest.mark.parametrize(
    "spellings",
    [
        ("हूँ", "हूं"),
        ("अन्त", "अंत"),
        ("अङ्ग", "अंग"),
        ("\u095bरा", "ज\u093cरा", "ज\u093c\u093cरा"),
        ("बड़ी", "बडी\u093c"),
        ("क्षमा", "क्\u200dषमा", "क्\u200cषमा"),
        ("हैं", "हंै", "हैंं"),
        ("मोर", "माेर"),
        ("आज", "अाज", "आऽऽज"),
        ("नमः", "नम:"),
    ],
)
def test_every_spelling_gives_one_result(spellings):
    assert len({HINDI.pronounce(spelling) for spelling in spellings}) == 1
    assert offered(spellings[0])


@pytest.mark.parametrize(
    ("word", "variant"),
    [
        ("दिल", "d i l a"),
        ("अपना", "a p a n aa"),
        ("कवि", "k a w ii"),
        ("मैं", "m ei n"),
        ("जिंदगी", "z i n d a g ii"),
        ("फिल्म", "f i l m"),
        ("ढूँढे", "dxh uu nx dxh ee"),
        ("कहना", "k a h n aa"),
        ("यततः", "y a t a t a h a"),
        ("मुनिः", "m u n i h i"),
        ("गुणैः", "g u nx ei h i"),
        ("दुःख", "d u h kh a"),
        ("समवेतान्", "s a m a w ee t aa n"),
        ("कर्मफलहेतुः", "k a r m a ph a l a h ee t u h u"),
    ],
)
def test_sung_variants(word, variant):
    assert variant in offered(word)[1:]


CONSONANTS = {"क": "k", "त": "t", "म": "m", "र": "r", "ल": "l", "स": "s", "ज": "j", "फ": "ph", "ह": "h", "ढ": "dxh"}
VOWELS = {"": "a", "ा": "aa", "ि": "i", "ु": "u", "े": "ee"}


@given(st.lists(st.tuples(st.sampled_from(list(CONSONANTS)), st.sampled_from(list(VOWELS))), min_size=1, max_size=9))
def test_every_word_offers_every_schwa(syllables):
    word = "".join(map("".join, syllables))
    literal = " ".join(f"{CONSONANTS[consonant]} {VOWELS[vowel]}" for consonant, vowel in syllables)
    found = offered(word)
    assert literal in [phones.replace("dxhq", "dxh") for phones in found]
    assert len(set(found)) == len(found) <= MOST_DEVANAGARI


@given(st.text(st.characters(min_codepoint=0x900, max_codepoint=0x97F), max_size=8))
def test_any_letters_give_real_phones_or_nothing(word):
    found = HINDI.pronounce(word)
    assert all(p.phones and p.cost >= 0 and set(p.phones) <= set(HINDI.phone_set.labels) for p in found)
    assert found == HINDI.pronounce(unicodedata.normalize("NFD", word))


def test_every_phone_has_features():
    assert all(HINDI.phone_set.is_vowel(label) == (label[0] in "aeiou") for label in HINDI.phone_set.labels)
    assert HINDI.phone_set.has("aa~", "nasalised")


def test_a_language_can_go_to_a_worker():
    copy = pickle.loads(pickle.dumps(HINDI))
    assert (copy.fingerprint, copy.pronounce("दिल")) == (HINDI.fingerprint, HINDI.pronounce("दिल"))


def test_a_users_own_rule(tmp_path):
    path = tmp_path / "variants.tsv"
    path.write_text("b for w\teach\t0.8\tw > b / # _ V\n", encoding="utf-8")
    found = vary({to_sounds(["w", "a", "n", "w", "aa", "s"]): 0.0}, read_variants(path), 8)
    assert [("".join(to_phones(sounds)), cost) for sounds, cost in found] == [("wanwaas", 0), ("banwaas", 0.8)]


@pytest.mark.parametrize("row", ["x\teach\t1\tw > zz", "x\teach\tcheap\tw > b", "x\teach\t1\tw b"])
def test_a_bad_rule_is_named_with_its_line(tmp_path, row):
    path = tmp_path / "variants.tsv"
    path.write_text(f"# comment\n{row}\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_variants(path)
