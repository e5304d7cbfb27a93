"""Ambiguity as a number, and the ranking by it."""

from wordfield._progress import silent
from wordfield.model._vocabulary_senses import most_ambiguous, polysemy


def test_more_and_more_even_senses_score_higher(world):
    seal, bat, oxygen, once = (
        polysemy(world, w, silent) for w in ("seal", "bat", "oxygen", "once")
    )
    assert 1 > seal > bat > oxygen > once == 0


def test_the_ranking_agrees_with_single_queries(planted_model):
    steps = []
    ranking = planted_model.most_ambiguous(5, steps.append)
    assert len(ranking) == 5 and steps
    assert ranking == sorted(ranking, key=lambda item: -item[1])
    assert all(score == planted_model.polysemy(word) for word, score in ranking)


def test_a_homonym_ranks_above_a_word_that_goes_with_any_topic(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 30, "bat") + passages(1, 30, "bat")
    texts += [text for t in range(12) for text in passages(t, 5, "thing")]
    assert most_ambiguous(embedded(texts), 1, silent)[0][0] == "bat"


def test_nothing_is_ranked_where_every_word_is_rare(passages, embedded):
    assert most_ambiguous(embedded(passages(0, 9) + passages(1, 9)), 5, silent) == []
