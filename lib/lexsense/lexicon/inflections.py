"""The inflected forms of WordNet's nouns and verbs."""

import re
from collections import Counter, defaultdict

from lexsense.lexicon.wordnet import reader


def wordnet_forms() -> dict[str, str]:
    """From each form to its word, for `TokenRule`, as in {"mice": "mouse", "banks": "bank"}.

    Without its sentence a form can have several readings. It gets the one that WordNet's tagged
    texts have most often, which may be itself: "saw" goes to "see", but "evening" stays.
    """
    wordnet = reader()
    uses: Counter[tuple[str, str]] = Counter()
    with wordnet.open("cntlist.rev") as lines:
        for key, _, count in map(str.split, lines):
            word, _, sense = key.partition("%")
            uses[word, " nvara"[int(sense[0])]] += int(count)
    readings: dict[str, list[tuple[str, str]]] = defaultdict(list)
    lemmas = {part: {w for w in wordnet.all_lemma_names(part) if w.isalpha()} for part in "nvar"}
    for part, words in lemmas.items():
        for word in words:
            readings[word].append((word, part))
    for part, name in (("n", "noun"), ("v", "verb")):
        with wordnet.open(f"{name}.exc") as lines:
            irregular = {form: words for form, *words in map(str.split, lines)}
        regular = [(form, word) for word in lemmas[part] for form in _regular(word, part)]
        pairs = [(form, word) for form, word in regular if form not in irregular]
        pairs += [(form, word) for form, words in irregular.items() for word in words]
        for form, word in sorted(pairs):
            if word in lemmas[part] and form.isalpha():
                readings[form].append((word, part))
    commonest = {form: max(own, key=uses.__getitem__)[0] for form, own in sorted(readings.items())}
    return {form: word for form, word in commonest.items() if word != form}


def _regular(word: str, part: str) -> list[str]:
    if part == "n" and len(word) <= 2:  # or "his" would be a plural
        return []
    stem = re.sub(r"(?<=[^aeiou])y$", "i", word)
    forms = [f"{stem}es"] if stem != word or re.search(r"([sxzo]|[cs]h)$", word) else []
    forms += [f"{word}s"] * (not re.search(r"([sxz]|sh|[^aeiou]y)$", word))
    if part == "n":
        return forms + [f"{word[:-3]}men"] * word.endswith("man")
    silent_e = re.sub(r"(?<=\w[^eo])e$", "", word)
    return [*forms, f"{stem.removesuffix('e')}ed", f"{silent_e}ing"]
