import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.reading import _limits

LINE = st.lists(st.text("abé17", min_size=1, max_size=5), min_size=1, max_size=4).map(" ".join)
TIMES = "00:00:01,200 --> 00:00:03,900"


@pytest.mark.parametrize("web", [False, True])
@given(
    cues=st.lists(st.lists(LINE, min_size=1, max_size=3), min_size=1, max_size=5),
    tag=st.sampled_from(["{}", "<i>{}</i>", '<font color="red">{}</font>', "{{\\an8}}{}"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_every_spoken_word_is_read_on_its_line(web, cues, tag, newline, tmp_path_factory, lines_of):
    lines, expected = ["WEBVTT", ""] * web, []
    for number, cue in enumerate(cues, 1):
        lines += [str(number), TIMES.replace(",", ".") if web else TIMES]
        for line in cue:
            lines.append(tag.format(line))
            expected += [f"{word}:{len(lines)}" for word in line.split()]
        lines.append("")
    path = tmp_path_factory.getbasetemp() / ("a.vtt" if web else "a.srt")
    path.write_bytes(newline.join(lines).encode("utf-8-sig"))
    assert lines_of(path) == " ".join(expected)


def test_sounds_and_names_are_not_spoken(words_of, left_out):
    text = f"1\n{TIMES}\n[door slams]\n- ANN: Go (if you must).\n(sighs)\n\n2\n{TIMES}\nx < y\n\nso"
    assert words_of("a.srt", text) == "go if you must x y so"
    assert left_out("a.srt", text) == {"stage": 2, "speakers": 1}
    assert words_of("a.srt", text, include="stage").startswith("door slams go if you must sighs")


def test_webvtts_blocks_and_voices(write, tokens):
    text = """WEBVTT - a talk
Kind: captions

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.500 align:start
<v.loud Ann Lee>Salt &amp; <c.red>vine</c>gar</v> <v Bo><ruby>漢<rt>かん</rt></ruby>

NOTE unchecked
still a note

00:04.000 --> 00:06.000
<v Bo>yes <00:04.600>please
"""
    corpus = wf.read(write("a.vtt", text))
    assert tokens(corpus) == ["salt", "vinegar", "漢", "yes", "please"]
    assert corpus.metadata["speaker"] == ["Ann Lee", "Bo"]


def test_scrolling_captions_are_read_once(words_of):
    cues = [
        " \nbees<00:01.100><c> dance</c>",
        "bees dance\n ",
        "bees dance\nall<00:02.100><c> day</c>",
    ]
    text = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    assert words_of("a.vtt", text) == "bees dance all day"


def test_what_is_refused(words_of, monkeypatch):
    with pytest.raises(wf.WordfieldError, match=r"a\.srt: it has no line of times"):
        words_of("a.srt", "just words")
    monkeypatch.setattr(_limits.PARSED, "most", 10)
    with pytest.raises(wf.WordfieldError, match="limit for one document"):
        words_of("a.srt", f"1\n{TIMES}\nwords")


def cues(*texts):
    return "WEBVTT\n\n" + "".join(
        f"00:{k:02}.500 --> 00:59.000\n{t}\n\n" for k, t in enumerate(texts)
    )


def test_a_name_in_capitals_is_no_speech_in_any_script(words_of):
    film = cues("JOSÉ: sí\n- ИВАН (за кадром): да", "(СМЕХ) so", "Look: rain", "and", "snow")
    assert words_of("a.vtt", film) == "sí да so look rain and snow"


def test_a_transcripts_names_are_its_speakers(write, tokens):
    zoom = cues("Ann Lee (she/her): Note: tea", "Ann Lee (she/her): now", "bo's iPhone: yes", "hm")
    corpus = wf.read(write("GMT20210314-091500_Recording.transcript.vtt", zoom))
    assert tokens(corpus) == ["note", "tea", "now", "yes", "hm"]
    assert corpus.metadata["speaker"] == ["Ann Lee (she/her)", "bo's iPhone", None]
    assert corpus.metadata["date"] == ["2021-03-14"] * 3
    assert corpus.passages([3])[0].place == "00:02"
    by_turns = wf.read(write("a.vtt", cues(*["Ann: one", "two", "王明：three", "four"] * 3)))
    assert tokens(by_turns) == ["one", "two", "three", "four"] * 3
    assert by_turns.metadata["speaker"] == ["Ann", "王明"] * 3
    shared = wf.read(write("a.vtt", cues("ZOË: one", "- ИВАН: two\n- LI: three")))
    assert shared.metadata["speaker"] == ["ZOË", "ИВАН", "LI"]
