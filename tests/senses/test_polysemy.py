"""Ambiguity as a number, and the ranking by it."""


def test_more_and_more_even_senses_score_higher(world):
    seal, bat, oxygen, once = map(world.polysemy, ("seal", "bat", "oxygen", "once"))
    assert 1 > seal > bat > oxygen > once == 0


def test_the_ranking_agrees_with_single_queries(planted_model):
    ranking = planted_model.most_ambiguous(5)
    assert len(ranking) == 5
    assert ranking == sorted(ranking, key=lambda item: -item[1])
    assert all(score == planted_model.polysemy(word) for word, score in ranking)


def test_a_ranking_that_has_to_find_the_senses_reports_its_progress(world):
    steps, unstored = [], type(world)(world.corpus, world.vectors, {}, world.edits)
    assert unstored.most_ambiguous(1, steps.append)[0] == ("seal", world.polysemy("seal"))
    assert steps[-1].done == steps[-1].total == len(steps)


def test_planted_homonyms_head_the_ranking(passages, embedded):
    texts = [text for t in range(4) for text in passages(t, 110)]
    texts += passages(0, 30, "bat") + passages(1, 30, "bat")
    texts += passages(2, 20, "rare") + passages(3, 20, "rare")
    assert embedded(texts).most_ambiguous(1, None)[0][0] == "bat"


def test_nothing_is_ranked_where_every_word_is_rare(passages, embedded):
    assert embedded(passages(0, 9) + passages(1, 9)).most_ambiguous(5, None) == []
