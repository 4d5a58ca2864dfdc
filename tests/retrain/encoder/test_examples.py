from talentloop.retrain.encoder.examples import BATCH, Example, contests


def test_a_text_on_both_sides_is_no_negative():
    examples = [Example("q", ["a"], ["a", "b", "b"]), Example("q", ["a"], ["a"]), Example("q", [], ["b"])]
    assert list(contests(examples, epochs=1, max_steps=9, seed=0)) == [[("q", ["a", "b"])]]


def test_the_work_is_capped_however_much_feedback_there_is():
    examples = [Example(str(number), ["a"], ["b"]) for number in range(1000)]
    assert [len(batch) for batch in contests(examples, epochs=3, max_steps=2, seed=0)] == [BATCH, BATCH]
