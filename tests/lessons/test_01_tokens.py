import re

import pytest

from helpers.tokens import bpe


def test_the_model_cannot_spell_backwards(lesson):
    assert lesson.output("backwards").count("yrrebwarts") == 1  # Python's own


def test_common_words_are_one_token_and_rare_forms_are_several(lesson):
    assert "' strawberry'" in lesson.output("decode")
    assert lesson.value("helpers.tokens.count(' strawberry', 'smollm2')") == 1
    assert [line.count(",") + 1 for line in lesson.output("word-forms").splitlines()] == [1, 3, 4, 3]


def test_special_token_text_is_refused_by_encode_and_plain_otherwise(lesson):
    assert "disallowed special token" in lesson.output("special-token")
    assert lesson.output("ordinary").startswith("10 ")


def test_a_cut_can_fall_inside_a_character(lesson):
    assert lesson.output("split-characters").startswith("9 tokens")
    assert lesson.output("broken-cut") == "'我爱�'"


def test_merges_shrink_the_text(lesson):
    assert lesson.output("pairs").startswith("[(('h', 'e'), 4)")
    sizes = [int(size) for size in re.findall(r"(\d+) tokens left", lesson.output("train"))]
    assert sizes == sorted(set(sizes), reverse=True)
    assert {"she", "lls"} <= set(lesson.value("pieces"))


def test_the_steppers_suggestions_work(lesson):
    learned = {"".join(step.merged) for step in bpe.train(lesson.value("tongue_twister"), 40)[1:]}
    assert "she" in learned
    assert "sea" not in learned
    assert {"熊猫", "竹子"} <= set(bpe.train("熊猫吃竹子，熊猫爱竹子", 40)[-1].tokens)


def test_chinese_gains_most_from_bigger_vocabularies(lesson):
    gain = lesson.value("(counts['r50k_base'] / counts['o200k_base']).to_dict()")
    assert max(gain, key=gain.get) == "Chinese"
    assert gain["Chinese"] == pytest.approx(3, abs=0.3)
    assert gain["English"] == 1
    assert gain["numbers"] <= 1 < gain["code"]


def test_output_costs_about_six_times_input(lesson):
    ratios = lesson.value("[helpers.tokens.price(m).output / helpers.tokens.price(m).input for m in models]")
    assert ratios == pytest.approx([6, 6, 6], abs=0.3)


def test_the_rule_of_thumb_fails_outside_english(lesson):
    error = lesson.value("errors['error %'].to_dict()")
    assert abs(error["English"]) < 15
    assert error["Chinese"] > 60
    assert error["numbers"] == error["emoji"] == error["Russian"] == -100


def test_most_of_a_short_prompt_is_framing(lesson):
    own, billed = map(int, re.findall(r": +(\d+)", lesson.output("usage")))
    assert billed > 2 * own


def test_only_the_models_own_tokenizer_matches_usage(lesson):
    openai, for_gpt, own, counted, reported = map(int, re.findall(r": +(\d+)", lesson.output("own-vocabulary")))
    assert (openai, own) == (2, 9)
    assert counted == reported != for_gpt
    assert "an estimate" in lesson.output("unknown-model")


def test_the_learners_table_picks_a_post_for_the_model(lesson):
    assert lesson.value("len(table)") == 10
    post, title = map(int, re.findall(r"(\d+) tokens:", lesson.output("use-price-posts")))
    assert 0 < title < post
