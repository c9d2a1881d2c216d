from lexsense import Corpus, KbEMF, MixtureSenses, count_pairs
from research.datasets import corpora, pseudowords


def test_merged_english_words_are_parted_and_outscore_words_with_one_meaning():
    def fit_vectors(text):
        return KbEMF(dim=48, gamma=0).fit(count_pairs(text, min_count=10)).vectors_

    corpus = Corpus.from_files(corpora.nltk_text(small=True))
    made = pseudowords.make(corpus, fit_vectors(corpus), pseudowords.one_meaning(corpus, 24))
    estimator = MixtureSenses(focus=made.words, min_count=None, steps=60)
    scores = made.scores(estimator.fit(made.corpus, fit_vectors(made.corpus)).model_)
    merged, single = (scores[scores["kind"] == kind] for kind in ("merged", "one meaning"))
    assert merged["accuracy"].mean() > 85 and merged["ari"].mean() > 0.4
    assert merged["separation"].median() > single["separation"].quantile(0.75)
