"""Files that could be misread without a word, each with its right value; and the flags for them."""

import shlex

import pandas
import pytest

from drift_explorer import InputError, audit, recovery, run, split
from drift_explorer_tui.cli import commands
from tests.core.test_reading import rising
from tests.core.test_sources import codes


def hits(write, cells, condition):
    rows = "".join(f'u{index},"{cell}"\n' for index, cell in enumerate(cells.split(";")))
    result = audit(write(f"unit,x\n{rows}"), found=f"x{condition}")
    return sorted(int(cell.key["unit"][1:]) for cell in result.cells if cell.metrics["found"].value)


@pytest.mark.parametrize(
    ("cells", "condition", "rows"),
    [
        ("F;A;N;f", "=F", [0, 3]),
        ("F;N", "=F", [0]),
        ("T;Y;X", "=yes", []),
        ("Y;N;yes;TRUE;0", "=true", [0, 2, 3]),
        ("yes;maybe;True", "=true", [0, 2]),
        ("1;0", "=true", [0]),
        ("1.1;1.10;1.2", "=1.10", [1]),
        ("007;7;8", "=7", [1]),
        ("0.5;1;2", "=.50", [0]),
        ("3.0;3;x", "=3", [0, 1]),
        ("12345678901234567;12345678901234568", "=12345678901234568", [1]),
        ("a>b;a", "=a>b", [0]),
        ("1;5;10", ">=5", [1, 2]),
        ("1;5;10", " < 5", [0]),
        ("10%;60%", ">50%", [1]),
        ("2024-01-31 23:00;2024-02-01 01:00", "<=2024-01-31", [0]),
        ("v1.9;v1.10", ">v1.9", [1]),
        ("  ok Accepted;Wrong", "~accepted", [0]),
        ("a;b;c", "!=a", [1, 2]),
    ],
)
def test_conditions(cells, condition, rows, write):
    assert hits(write, cells, condition) == rows


def test_a_column_of_exactly_that_name_wins_over_a_condition(write):
    log = write("unit,p,p<0.05,a>\nx,0.01,0,5\ny,0.5,0,6\n")
    assert audit(log, found="p<0.05").summary["found"].value == 0
    assert audit(log, found="p<0.04").summary["found"].value == 1
    assert audit(log, found="a>=5").summary["found"].value == 1


def test_a_condition_as_a_score_leaves_out_what_is_missing(write):
    log = write("round,item,verdict\n1,a,ok\n1,b,bad\n2,a,ok\n2,b,OK!\n2,c,\n")
    assert split(log, score="verdict~ok", rescore="none").summary["naive_total"].value == 0.5


@pytest.mark.parametrize(
    "labels",
    [
        "Mon 27/01/2025;Mon 03/02/2025;Mon 10/02/2025",
        "epoch 0.25;epoch 0.5;epoch 1",
        "epoch 1.9;epoch 1.10;epoch 1.11",
        "1.2.10;1.3.0;1.10.1",
        "1.2.12;1.3.10;2.1.11",
        "11:00 AM;12:00 PM;1:00 PM",
        "2024-10-27 02:30 GMT+2;2024-10-27 02:10 GMT+1;2024-10-27 09:00 GMT+1",
        "Week 9;Week 10;Week 52",
    ],
)
def test_labels_in_their_order(labels, write):
    assert split(write(rising(labels))).summary["naive_total"].value == 2


@pytest.mark.parametrize(
    "labels", ["run-10;run-2;run-9", "v1.10;v1.2;v1.9", "Q1 2025;Q3 2024;Q4 2024", "W3;W1;W2"]
)
def test_what_is_certain_is_sorted(labels, write):
    assert split(write(rising(labels))).summary["naive_total"].value == -1


@pytest.mark.parametrize(
    "labels",
    [
        "Week 51;Week 52;Week 1",
        "M11;M12;M1",
        "Q3;Q4;Q1",
        "e1 s9;e2 s1;e1 s5",
        "10 PM;11 PM;1 AM",
        "b;c;a",
    ],
)
def test_what_is_not_certain_stops_until_an_order_is_given(labels, write):
    log = write(rising(labels))
    with pytest.raises(InputError, match="--order"):
        split(log)
    assert split(log, order="file").summary["naive_total"].value == 2
    assert split(log, order=labels.split(";")[::-1]).summary["naive_total"].value == -2
    with pytest.raises(InputError, match="--order lacks"):
        split(log, order=labels.split(";")[:2])


def test_in_the_files_order_a_round_needs_no_column(write):
    log = write("commit,score,status\nc0,1,keep\n9a,5,drop\n17,,keep\nb4,3,keep\n")
    result = split(log, order="file", rescore="none", where="status=keep")
    assert (result.summary["naive_total"].value, result.cells[0].key) == (2, {"round": 2})


@pytest.mark.parametrize("first", [40_001, 1_000_000_001, 1_736_035_200_000])
def test_numbers_that_become_dates_say_so(first, write):
    log = write(f"period,unit,found\n{first},a,1\n{first + 1},b,0\n")
    assert "numbers_as_dates" in codes(audit(log))
    result = audit(log, dates="none")
    assert result.input["periods"] == [str(first), str(first + 1)]
    assert "numbers_as_dates" not in codes(result)


@pytest.mark.parametrize("decimal", ["point", "comma"])
@pytest.mark.parametrize("cell", ["0_5", "1_2", "2024_01", "0_125", "1e1_0", "-1_00"])
def test_an_underscore_between_digits_is_not_skipped(cell, decimal, write):
    log = write(f"baseline,policy,oracle\n9,5,1\n{cell},5,1\n")
    with pytest.raises(InputError, match=f"{cell}.* is not a number"):
        recovery(log, decimal=decimal)


@pytest.mark.parametrize(("cell", "value"), [("1_000", 1000), ("12_345_678.5", 12345678.5)])
def test_underscores_may_group_thousands(cell, value, write):
    result = recovery(write(f"baseline,policy,oracle\n{cell},5,1\n{cell},5,1\n"))
    assert result.cells[0].metrics["gain"].value == value - 5


WESTERN = "Tromsø Coruña £5 Århus Straße Zürich São_Paulo Genève Île œuf 5€ Þór ¿Qué? Peñón ½ µg Ñ"


@pytest.mark.parametrize(
    ("units", "encoding"),
    [
        *((unit, "cp1252") for unit in WESTERN.split()),
        ("Север Юг Восток", "cp1251"),
        ("北京 上海 广州 深圳", "gbk"),
        ("東京 大阪 名古屋", "cp932"),
    ],
)
def test_an_encoding_is_found_and_said(units, encoding, write):
    rows = "".join(f"{unit},1\n" for unit in units.split())
    result = audit(write(f"unit,found\nOslo,1\n{rows}", encoding=encoding))
    assert {cell.key["unit"] for cell in result.cells} == {"Oslo", *units.split()}
    assert "encoding_guessed" in codes(result)


def test_an_encoding_may_be_named_and_may_show_late(write):
    result = audit(write("unit,found\nŁódź,1\n", encoding="cp1250"), encoding="cp1250")
    assert (result.cells[0].key["unit"], "encoding_guessed" in codes(result)) == ("Łódź", False)
    late = write("unit,found\n" + "a,1\n" * 400_000 + "Genève,1\n", encoding="cp1252")
    assert audit(late).cell(unit="Genève").n == 1
    with pytest.raises(InputError, match="name of an encoding"):
        audit(late, encoding="rot13")


def test_an_object_column_is_exact():
    scores = pandas.Series([1] * 3000 + [0.5], dtype=object)
    log = pandas.DataFrame({"baseline": 2, "policy": scores, "oracle": 0})
    assert recovery(log).cells[0].metrics["recovery"].value == pytest.approx(3001.5 / 6002, 1e-12)


def test_a_quote_in_a_tsv_swallows_no_row(write):
    rows = 'unit\tfound\tnote\n"a"\t1\t"big pipe\nb\t0\ty\nb\t1\tz 5"\nc\t0\t"x" y\n'
    assert {cell.key["unit"]: cell.n for cell in audit(write(rows)).cells} == {
        "a": 1,
        "b": 2,
        "c": 1,
    }
    with pytest.raises(InputError, match="may swallow"):
        audit(write(rows + "d\t1\n"))
    assert (
        audit(write('unit\tfound\tnote\na\t1\t"two\nlines"\nb\t0\t"a\tb"\n')).input["rows_used"]
        == 2
    )


@pytest.mark.parametrize(
    ("rows", "visits", "warns"),
    [
        ("1,Light,100,3\n1,Average,100,9", 200, True),
        ("1,a,100,3\n1,b,50,5\n1,Average,75,4", 150, False),
        ("1,a,100,3\n1,b,50,5\n1,Total,900,8", 1050, True),
        (
            "1,a,10,1\n1,All - with rail,40,3\n1,b,30,2\n2,a,5,1\n2,b,5,1\n2,All - with rail,10,2",
            50,
            False,
        ),
        ("1,a,10,1\n1,b,10,1\n1,All Saints,10,1", 30, True),
        ("1,a,10,1\n1,b,10,1\n1,a Total,7,1", 27, True),
        ("1,a,10,1\n2,b,10,1\nTotal,,20,2", 20, False),
    ],
)
def test_a_total_needs_its_label_and_its_numbers(rows, visits, warns, write):
    result = audit(write(f"period,unit,visits,found\n{rows}\n"))
    assert (result.summary["visits"].value, "odd_label" in codes(result)) == (visits, warns)


def test_a_list_that_could_be_one_number_is_said():
    assert "list_or_number" in codes(run("inspection", days="1,500", runs=2, rule="greedy"))
    assert "list_or_number" not in codes(run("inspection", days="1,50", runs=2, rule="greedy"))


def test_rows_with_no_score_are_no_duplicates(write):
    log = write("round,score\n3,0.8\n2,\n2,\n1,0.7\n1,\n")
    assert split(log, rescore="none").summary["naive_total"].value == pytest.approx(0.1)


READINGS = "period,plan,score,live\n1,b,60,no\n1,c,70,yes\n2,b,50,no\n2,c,62,no\n2,a,68,yes\n"


@pytest.mark.parametrize("deployed", ["c,a", ["C", "a"], "live", "live=yes"])
def test_the_ways_to_say_what_was_deployed(deployed, write):
    summary = split(write(READINGS), deployed=deployed).summary
    assert [summary[f"{term}_total"].value for term in ("environment", "learning")] == [-8, 6]


def test_the_deployed_plan_is_inferred_only_where_one_is_new(write):
    with pytest.raises(InputError, match="--deployed a,b,c"):
        split(write(READINGS))
    result = split("log.csv", where="plan!=b")
    assert (result.input["plans"], "deployed_inferred" in codes(result)) == (["c", "a"], True)
    for listed, says in (("c,a,b", "3 plans for 2"), ("a,c", "not scored in 1"), ("c,z", "no row")):
        with pytest.raises(InputError, match=says):
            split("log.csv", deployed=listed)


@pytest.mark.parametrize("flags", [{}, {"score": "val_acuracy"}])
def test_a_missing_column_gets_a_few_names_and_a_command_that_works(flags, write, capsys):
    others = ",".join(f"other_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    log = write(f"{others},date,val_accuracy\n{',' * 26}2024-01-01,1\n{',' * 26}2024-01-02,2\n")
    with pytest.raises(InputError) as refusal:
        split(log, **flags)
    message, _, command = str(refusal.value).partition(" Try: ")
    assert message.count("other_") <= 6
    assert commands.run(shlex.split(command)[1:]) == 0
    assert "the score moved +1" in " ".join(capsys.readouterr().out.split())
