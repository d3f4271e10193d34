import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.errors import InputError
from helpers.tokens import read_posts

POSTS = ["Rye, at last", "我爱熊猫", "NA"]


@pytest.fixture
def read(tmp_path):
    def read(name, saved, **options):
        (tmp_path / name).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        return read_posts(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.txt", "Rye, at last\n我爱熊猫\nNA"),
        ("a.TXT", "\ufeffRye, at last  \r\n\r\n我爱熊猫\r\nNA\r\n"),
        ("a.csv", 'id,text\n1,"Rye, at last"\n2,我爱熊猫\n3,NA\n'),
        ("a.csv", "\ufeffsep=;\r\nid; Text \r\n1;Rye, at last\r\n;\r\n2;我爱熊猫\r\n3;NA\r\n"),
        ("a.csv", 'Posts,\n\n内容,赞\n"Rye, at last",1\n我爱熊猫,2\nNA\n'),
        ("a.tsv", "text\tlikes\nRye, at last\t1\n我爱熊猫\t2\nNA\t3\n"),
        ("a.csv", 'text\n"Rye, at last"\n我爱熊猫\nNA\n'),
        ("a.csv", "```csv\r\ntext\r\nRye, at last\r\n我爱熊猫\r\nNA\r\n```\r\n"),
        ("a.txt", "\n```\nRye, at last\n我爱熊猫\nNA\n```"),
        ("a.csv", "Text\r\nRye, at last\r\n我爱熊猫\r\nNA\r\n"),
    ],
)
def test_files_as_people_save_them_give_the_same_posts(read, name, saved):
    assert read(name, saved) == POSTS


def test_a_column_and_an_encoding_can_be_named(read):
    assert read("a.csv", "说明,text\n我爱熊猫,x\n".encode("gbk"), column="说明", encoding="gbk") == ["我爱熊猫"]


@pytest.mark.parametrize(
    ("name", "saved", "words"),
    [
        ("a.csv", "id,note\n1,hi\n", "column="),
        ("a.csv", "post,body\na,b\n", "distinct names"),
        ("a.csv", "id,text\n1,Rye, at last\n", "line 2 has more cells"),
        ("a.csv", 'id,text\n1,ok\n2,"open\n3,next\n', "line 3 do not pair"),
        ("a.txt", "我爱熊猫".encode("gbk"), "as UTF-8"),
        ("a.txt", "hello".encode("utf-16-le"), "as UTF-8"),
        ("a.txt", "\n\n", "no posts"),
        ("a.xlsx", b"PK", "Save it as"),
        ("a.txt", b"a" * 20_000_001, "limit of 20 MB"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, saved, words):
    with pytest.raises(InputError, match=words):
        read(name, saved)


def test_a_misspelt_encoding_is_named(read):
    with pytest.raises(InputError, match="no encoding called 'chinese-gb'"):
        read("a.txt", "hello", encoding="chinese-gb")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*mine\.csv"):
        read_posts(tmp_path / "mine.csv")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('a熊,;"\n\t =', max_size=12).map("x{}x".format), min_size=1), st.sampled_from(",;\t"))
def test_any_posts_survive_a_spreadsheets_export(read, posts, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("id", "text"), *enumerate(posts)])
    assert read("a.csv", saved.getvalue()) == posts
