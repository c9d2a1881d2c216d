"""Diagrams of our sense models."""

from matplotlib.figure import Figure

from book.diagrams.canvas import Canvas


def split_window() -> Figure:
    """One half of a window chooses a sense, and the sense predicts the other half."""
    canvas = Canvas(10, 5.7)
    words, halves = ["ripe", "orchard", "picked", "apple", "baked", "sweet", "pie"], "ABA BAB"
    roles = ["focus" if half == " " else "data" for half in halves]
    canvas.text(5, 0.2, "A coin toss puts each context word in half A or half B", small=True)
    window = canvas.words(5, 0.7, words, roles, step=1.3)
    for shape, half in zip(window, halves):
        canvas.text(shape.x, 1.1, half, weight="bold")

    def dealt(x: float, name: str) -> tuple:
        own = ", ".join(word for word, half in zip(words, halves) if half == name)
        return canvas.box(x, 2, f"Half {name}: weighted mean $c_{name}$", note=own)

    first, second = dealt(1.6, "A"), dealt(8.4, "B")
    senses = canvas.box(5, 2, r"Senses $s_1, \ldots, s_n$", "learned", "base vector + offsets")
    choose = canvas.box(
        2.6, 3.5, r"Choose: $P(j \mid A)$", "computed", "which sense is nearest to half A?"
    )
    predict = canvas.box(
        6.5, 3.5, "Predict: $f_j(B)$", "computed", "does sense $j$ make half B likely?"
    )
    prior = canvas.box(0.9, 4.75, "Prior $b_j$", "learned")
    negatives = canvas.box(8.85, 4.75, "Negative samples", note="random words")
    loss = canvas.box(
        4.55,
        5,
        r"Loss: $-\log\,\Sigma_j\; P(j \mid A)\, f_j(B)$",
        "focus",
        "then A and B swap roles",
    )
    canvas.arrow(window[3], senses)
    for step, inputs in {
        choose: (first, senses, prior),
        predict: (second, senses, negatives),
    }.items():
        for shape in inputs:
            canvas.arrow(shape, step)
        canvas.arrow(step, loss)
    return canvas.figure
