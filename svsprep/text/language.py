"""A language: its phones, and how its words may sound."""

import re
from pathlib import Path

from svsprep.core.files import file_digest
from svsprep.core.sheet import Pronunciation
from svsprep.text import devanagari, rules, sounds
from svsprep.text.lexicon import read_phone_set
from svsprep.text.tables import HINDI_FOLDER, read_rows


class Language:
    def __init__(self, lexicon: Path | None, phones: Path | None) -> None:
        self.phone_set = read_phone_set(phones) if phones else sounds.PHONE_SET
        self.fingerprint = "".join(file_digest(p)[:16] for p in (lexicon, phones, HINDI_FOLDER / "variants.tsv") if p)
        self._hindi = phones is None
        self._entries: dict[str, tuple[Pronunciation, ...]] = {}
        for _, (word, labels) in read_rows(lexicon) if lexicon else ():
            self._entries[word] = (*self._entries.get(word, ()), Pronunciation(tuple(labels.split())))
        self._rules = rules.read_rules(HINDI_FOLDER / "rules.tsv")
        self._variants = rules.read_variants(HINDI_FOLDER / "variants.tsv")

    def pronounce(self, word: str) -> tuple[Pronunciation, ...]:
        if word in self._entries or not self._hindi:
            return self._entries.get(word, ())
        letters = devanagari.spell_out(devanagari.normalise(word))
        if not letters:
            return ()
        vowel, consonant = f"[{sounds.VOWELS}]", f"[{sounds.CONSONANTS}]"
        text = letters.replace("ə", "अ")[::-1]
        text = re.sub(f"^अ(?={consonant}.*{vowel})(?![यरव]{consonant})", "ə", text)
        text = re.sub(f"({vowel}{consonant})अ(?={consonant}{vowel})", r"\1ə", text)[::-1]
        text = re.sub("ं$|(?<=[आईऊएऐओऔ])ं(?![गजडदब])", "ँ", text)
        costs: dict[tuple[str, ...], float] = {}
        found = rules.vary(rules.rewrite(f"#{text}#", self._rules), self._variants, 8)
        for variant, cost in sorted(found.items(), key=lambda item: item[1]):
            costs.setdefault(sounds.to_phones(variant[1:-1]), cost)
        return tuple(Pronunciation(phones, cost) for phones, cost in costs.items())


def load_language(lexicon: Path | None = None, phones: Path | None = None) -> Language:
    return Language(lexicon, phones)
