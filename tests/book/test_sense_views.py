import pytest
import torch

from book.views.sense_views import one_more_word
from lexsense import MixtureSenses, NamedSenses


@pytest.mark.parametrize("kind", [MixtureSenses, NamedSenses])
def test_a_typed_word_borrows_the_convolution_and_still_parts(kind, corpus, vectors):
    fitted = kind(focus=["anchor"], n_senses=2, steps=40, min_count=None).fit(corpus, vectors)
    model = one_more_word(fitted, "apple").fit(corpus, vectors).model_
    taught, borrowed = (m.network.convolution.state_dict() for m in (fitted.model_, model))
    torch.testing.assert_close(borrowed, taught, rtol=0, atol=0)
    uses = [(1, [f"{topic}1", "apple", f"{topic}2"]) for topic in ("fruit", "tech")]
    assert sorted(model.predict_proba(uses).argmax(axis=1)) == [0, 1]
