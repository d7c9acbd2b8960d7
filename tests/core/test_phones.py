import pytest
from hypothesis import given
from hypothesis import strategies as st

from svsprep.core.errors import SvsprepError
from svsprep.core.ipa import ipa_features
from svsprep.core.phones import PhoneSet, syllabify
from svsprep.core.records import Phone

PHONES = PhoneSet({letter: letter for letter in "aiktrmjh"} | {"A": "ãː", "K": "kʰ", "Y": "aɪ", "C": "t͡ʃ"})


def timed(labels):
    return [Phone(index, index + 1, label) for index, label in enumerate(labels)]


@pytest.mark.parametrize("expected", ["ka.ma", "kam.ti", "mi.tra", "mit.tra", "a.i", "kjat", "ar.ji"])
def test_syllables_start_at_one_consonant_or_a_rising_cluster(expected):
    assert ".".join(s.text for s in syllabify(timed(expected.replace(".", "")), PHONES)) == expected


def test_a_hum_carries_the_note_of_a_word_with_no_vowel():
    assert syllabify(timed("hm"), PHONES)[0].vowel.label == "m"


@given(st.lists(st.sampled_from(PHONES.labels), min_size=1))
def test_syllables_keep_every_phone_and_have_one_vowel_each(labels):
    syllables = syllabify(timed(labels), PHONES)
    assert [phone.label for syllable in syllables for phone in syllable.phones] == labels
    assert len(syllables) == max(1, sum(map(PHONES.is_vowel, labels)))


def test_features_follow_the_ipa():
    assert PHONES.has("A", "nasalised") and PHONES.has("A", "long")
    assert PHONES.has("K", "aspirated") and PHONES.has("C", "affricate")
    assert (PHONES.features("Y")[0] == PHONES.features("a")[0]).all()
    assert (PHONES.features("Y")[2] == ipa_features("ɪ")[2]).all()
    assert [PHONES.nearest(label, "aikt") for label in "AK"] == ["a", "k"]


@pytest.mark.parametrize("ipa", ["", "ː", "k3", "K"])
def test_what_is_not_ipa_is_refused(ipa):
    with pytest.raises(SvsprepError, match="IPA"):
        ipa_features(ipa)
