"""Train the model of silent schwas and nasal vowels, and list the words of the training lists.

python recipes/train_schwa.py DATA_FOLDER svsprep/weights/hindi-text
"""

import json
import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from svsprep.core.files import write_text
from svsprep.text.devanagari import normalise, spell_out
from svsprep.text.schwa import CHOICES, features, places
from svsprep.text.sounds import CONSONANTS, NASAL, SILENT, VISARGA, VOCALIC_R, VOWELS
from svsprep.text.tables import read_rows

SMALLEST_WEIGHT = 0.08
PATTERNS = dict.fromkeys(CONSONANTS, "[CN]") | dict.fromkeys(VOWELS, "V~?")
PATTERNS |= {"ह": "h", "य": "C?", SILENT: "(V|ᵊ|)", NASAL: "(~?N|~)", VISARGA: "h?V?", VOCALIC_R: "CV"}


def shape(ipa: str) -> str:
    """V for a vowel, ~ for its nasality, N for a nasal consonant, h for itself and C for other consonants."""
    kinds = (
        dict.fromkeys("əʌaɑɪiʊueoɛæɔ", "V")
        | dict.fromkeys("mnɳɲŋ", "N")
        | {"ɦ": "h", "h": "h", "\u0303": "~", "ᵊ": "ᵊ"}
    )
    phones = (unicodedata.normalize("NFD", phone) for phone in ipa.split())
    return "".join(kinds.get(p[0], "C") + "".join(kinds[mark] for mark in "\u0303ᵊ" if mark in p[1:]) for p in phones)


def spoken(letters: str, ipa: str) -> str | None:
    """The letters with each place decided as in the IPA, if the two can be matched."""
    pattern = "".join(PATTERNS[letter] for letter in letters)
    match = re.fullmatch(re.sub(r"(\(V\|ᵊ\|\))(?!\(~)", r"\1~?", pattern), shape(ipa))
    if not match:
        return None
    decided = list(letters)
    for place, heard in zip(places(letters), reversed(match.groups()), strict=True):
        # A light schwa counts as spoken after a cluster (राज्य), where a singer cannot leave it out.
        sounded = heard in ("V", "N", "~N") or (heard == "ᵊ" and letters[place - 2] in CONSONANTS)
        decided[place] = CHOICES[letters[place]][sounded]
    return "".join(decided)


def main(data: Path, output: Path) -> None:
    entries = [(spell_out(normalise(word)), ipa) for _, (word, ipa) in read_rows(data / "words/wikipron-train.tsv")]
    dictionary = {letters for letters, _ in entries} - {""}
    words = {spell_out(normalise(cells[0])) for _, cells in read_rows(data / "words/dakshina-train.tsv")} - {""}
    words |= dictionary
    targets: dict[str, str] = {}
    for letters, ipa in entries:
        if letters and (target := spoken(letters, ipa)):
            # Of several pronunciations, the one with the fewest schwas: the others are sung variants of it.
            targets[letters] = max(target, targets.get(letters, target), key=lambda sounds: sounds.count(SILENT))
    rows, labels = [], []
    for letters, target in targets.items():
        for place in places(letters):
            rows.append(dict.fromkeys(features(letters, place, target[place + 1 :], words), 1))
            labels.append(target[place] == CHOICES[letters[place]][1])
    print(f"{len(targets)} words, {len(rows)} places", file=sys.stderr)
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    model = LogisticRegression(C=10, solver="liblinear", fit_intercept=False, random_state=0)
    weights = zip(vectoriser.feature_names_, model.fit(matrix, labels).coef_[0].round(2), strict=True)
    kept = {name: weight for name, weight in weights if abs(weight) >= SMALLEST_WEIGHT}
    write_text(output / "schwa.json", json.dumps(kept, ensure_ascii=False, indent=0) + "\n")
    write_text(output / "dictionary-words.txt", "\n".join(sorted(dictionary)) + "\n")
    write_text(output / "other-words.txt", "\n".join(sorted(words - dictionary)) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
