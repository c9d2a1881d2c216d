"""The book as a whole: its chapters, and the way from text to senses."""

from matplotlib.figure import Figure

from book.diagrams.canvas import Canvas


def chapter_map() -> Figure:
    canvas, box = Canvas(10, 5.4), {}
    rows = {
        "I. Word vectors": ("data", 0.7, ["Counts", "Skip-gram", "Evaluation"]),
        "II. Adding a lexicon": ("lexicon", 2.1, ["The trace", "KbEMF", "Retrofitting"]),
        "III. Word senses": (
            "learned", 3.5, ["Senses", "HAGCNM", "Training", "Mixture", "Drift", "Named senses"],
        ),
        "IV. Evidence and practice": ("computed", 4.9, ["Scorecard", "Your corpus"]),
    }  # fmt: skip
    for (part, (role, y, names)), first in zip(rows.items(), (2, 3, 0, 2)):
        canvas.text(0.15, y - 0.6 * (first == 0), part, ha="left", weight="bold")
        for place, name in enumerate(names, first):
            number = len(box) + 1
            box[number] = canvas.box(0.85 + 1.63 * place, y, str(number), role, name, width=1.25)
    for numbers in ([1, 2, 3], [4, 5, 6], [7, 8, 9, 10, 11], [6, 12], [9, 13], [10, 14]):
        canvas.chain(*map(box.get, numbers))
    canvas.arrow(box[3], box[4])
    canvas.arrow(box[3].side("bottom"), box[7].side("top"), bend=0.02)
    return canvas.figure


def pipeline() -> Figure:
    canvas = Canvas(10, 2.9)
    canvas.chain(
        canvas.box(0.6, 0.7, "Text"),
        canvas.box(2.4, 0.7, "Counts $X$", note="words × contexts"),
        vectors := canvas.box(5.2, 0.7, "Word vectors $W$", "learned", "one for each word"),
        senses := canvas.box(8.4, 0.7, "Sense vectors", "learned", "several for each word"),
    )
    links = canvas.box(2.4, 2.2, "WordNet's links $S$", "lexicon", "words × words")
    canvas.arrow(links, vectors, "lexicon")
    canvas.text(5.3, 1.6, "KbEMF", weight="bold")
    canvas.text(senses.x, 1.6, "HAGCNM, or our model", weight="bold")
    return canvas.figure
