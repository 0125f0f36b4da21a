import json
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml
from made_up_files import SAMPLES, inspect_log, lm_eval_log, promptfoo_log
from world import ANSWERS, CLASSES, E, edit, run, save

import releaserecord
from releaserecord.record.metrics import METRICS

WITHOUT_PANGO = """
import cffi
def refuse(self, name, flags=0): raise OSError("cannot load library")
cffi.FFI.dlopen = refuse
"""


def process(words, before="", after=""):
    code = (
        f"import sys\n{before}\nfrom releaserecord.cli.main import main\ntry: main()\nfinally:\n    {after or 'pass'}"
    )
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )


def test_help_loads_no_heavy_library():
    done = process(["--help"], after="print(*sys.modules, file=sys.stderr)")
    assert done.returncode == 0 and "threshold" in done.stdout
    assert not {"duckdb", "scipy", "weasyprint", "pyhanko", "numpy"} & set(done.stderr.split())


def test_only_writing_a_document_needs_pango(tmp_path, office):
    bundle, folder = save(tmp_path, ANSWERS), office.copy("half", tmp_path)
    approve = [
        "approve",
        folder,
        "--role",
        "safety",
        "--key",
        office.key("safety"),
        "--trust",
        office.trust,
        "--decision",
        "approve",
    ]
    for words in (["check", bundle], approve, ["verify", folder, "--trust", office.trust]):
        assert process(words, WITHOUT_PANGO).returncode == 0
    done = process(["build", bundle, "--key", office.key("ci"), "--out", tmp_path / "r"], WITHOUT_PANGO)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "Pango" in done.stderr and "nstall" in done.stderr


def test_a_refusal_is_shown_though_weasyprint_was_loading_and_failed(tmp_path, office):
    words = ["build", tmp_path / "absent.yaml", "--key", office.key("ci"), "--out", tmp_path / "r"]
    done = process(words, WITHOUT_PANGO)
    assert (done.returncode, done.stdout) == (3, "")
    assert "absent.yaml" in done.stderr and "Pango" not in done.stderr


def test_exit_codes_and_streams(tmp_path, office):
    passed = run("check", save(tmp_path, ANSWERS))
    assert (passed.code, passed.err, passed.out.split()[0]) == (0, "", "PASS")
    assert run("check", save(tmp_path, edit(ANSWERS, {E + "gates.0.at_most": "2%"}))).code == 4
    assert [run("check", "--no-such-option").code, run("explain", "no-such-code").code] == [2, 2]
    assert run("check", tmp_path / "absent.yaml").code == 3
    ran = run(
        "build", tmp_path / "bundle.json", "--out", office.folder / "plain", RELEASERECORD_KEY=str(office.key("ci"))
    )
    assert (ran.code, "output-exists" in ran.err) == (3, True)
    assert run("verify", office.folder / "approved", RELEASERECORD_TRUST=str(office.trust)).code == 0


def test_users_text_stays_text_in_the_terminal_and_in_markdown(tmp_path):
    bundle = save(tmp_path, edit(ANSWERS, {"release.system": "[red]x[/red] \x1b[2J <b> | @team 😀"}))
    assert "[red]x[/red] [U+001B][2J <b> | @team 😀" in run("check", bundle).out
    markdown = run("check", bundle, "--format", "markdown").out
    assert markdown.startswith("## Pass: \\[red\\]x") and "<b>" not in markdown and "@team" not in markdown
    assert "| pass | Error rate | 1.0% (4/400) |" in markdown
    refusal = run("check", save(tmp_path, edit(ANSWERS, {"queue.owner": "TBD"})), "--format", "markdown")
    assert (refusal.code, refusal.out.splitlines()[0]) == (3, "## Refused")


def test_the_schemas_are_current_and_describe_every_key(pytestconfig):
    generator = {"__file__": "", "__name__": ""}
    exec((pytestconfig.rootpath / "scripts/schemas.py").read_text(), generator)
    for name, text in generator["generated"]().items():
        assert run("schema", name.partition(".")[0]).out == text, "run `make schemas`"
        schema = json.loads(text)
        assert all(
            "description" in key or "description" in schema["$defs"][key["$ref"].rpartition("/")[2]]
            for model in [schema, *schema.get("$defs", {}).values()]
            for key in model["properties"].values()
        )
    validator = jsonschema.Draft202012Validator(schema := run("schema").json)
    example = yaml.safe_load((pytestconfig.rootpath / "releaserecord/example/router/bundle.yaml").read_text())
    for bundle in (
        ANSWERS,
        CLASSES,
        json.loads(json.dumps(example, default=str)),
        releaserecord.check(ANSWERS).bundle.to_json(),
    ):
        validator.validate(bundle)
    assert not validator.is_valid(edit(ANSWERS, {"release.ownr": "x"}))
    assert schema["$defs"]["Gate"]["properties"]["metric"]["enum"] == list(METRICS)


HUMAN = {
    "split": "held_out",
    "sampling": "random",
    "at_least": "0.5",
    "at_most": "99%",
    "share": "90%",
    "within": "1h",
    "route": "review",
    "capacity": "unmeasured",
    "chosen_on": "autumn",
    "abstention": "never",
    "positive_class": "spam",
    "sent_to_people": "none",
    "filter": "strict",
    "provider": "shy",
    "k": "2",
}


def table(name, header, *rows):
    def write(folder):
        (folder / name).write_text(
            "\n".join([header, *(row.format(n * len(rows) + i) for n in range(20) for i, row in enumerate(rows))])
        )

    return name, write


@pytest.mark.parametrize(
    ("name", "write", "expected", "dimensions"),
    [
        (
            *table(
                "a.csv",
                "Ticket ID;Gold;Predicted;Confidence;Lang;Text",
                "{0};spam;spam;0,9;en;t{0}",
                "{0};ham;spam;0,8;de;t{0}",
                "{0};ham;TIMEOUT;;de;t{0}",
            ),
            {"eligible": 60, "tp": 20, "fp": 20, "errored": 20},
            ["Lang"],
        ),
        (
            *table(
                "b.jsonl",
                "",
                '{{"id": {0}, "result": {{"grade": "pass"}}}}',
                '{{"id": {0}, "result": {{"grade": "fail"}}}}',
            ),
            {"right": 20, "wrong": 20},
            [],
        ),
        (*table("c.csv", "query_id,rank,relevant", "q{0},1,1"), {"eligible": 20, "right": 20}, []),
        (*table("d.csv", "txn,is_spam,spam_probability", "t{0},1,0.9{0}", "t{0},0,0.1{0}"), {"tp": 20, "tn": 20}, []),
        ("log.eval", lambda folder: inspect_log(folder, "log.eval", ["C", "I"]), {"right": 1, "wrong": 1}, []),
        ("log.json", lambda folder: inspect_log(folder, "log.json", ["C", None]), {"right": 1, "errored": 1}, []),
        (SAMPLES, lm_eval_log, {"right": 1, "wrong": 2}, []),
        ("out.json", lambda folder: promptfoo_log(folder, "out.json"), {"eligible": 6, "errored": 1}, []),
    ],
    ids=["classes", "answers", "ranking", "cutoff", "inspect", "inspect json", "lm-eval", "promptfoo"],
)
def test_init_leaves_only_human_decisions(tmp_path, name, write, expected, dimensions):
    write(tmp_path)
    bundle = tmp_path / "elsewhere" / "bundle.yaml"
    assert run("init", bundle, "--from", tmp_path / name).code == 0
    assert {problem["code"] for problem in run("check", bundle, "--format", "json").json["problems"]} <= {
        "placeholder",
        "missing-slices",
    }
    assert not re.search(r"(owner|unit|wrong_answer|escalation|at_least|at_most): (?!TODO|…)", bundle.read_text())
    unnamed = {"kind": "classes", "label": "is_spam", "classes": "[0, 1]", "positive_class": "1"}
    decided = HUMAN | (unnamed if name == "d.csv" else {})
    decided["size"] = expected.get("eligible", sum(expected.values()))  # for a log that may not be whole
    text = bundle.read_text().replace(" costs: TODO", " no_costs: Made up.")
    bundle.write_text(re.sub(r"(\w+): TODO", lambda found: f"{found[1]}: {decided.get(found[1], 3)}", text))
    result = releaserecord.check(bundle).evaluations["main"]
    assert ({key: getattr(result.counts, key) for key in expected}, list(result.slices)) == (expected, dimensions)
    assert run("init", bundle).code == 3


@pytest.mark.parametrize(
    ("header", "row", "proposed"),
    [
        ("task_id,trial,passed", "t{group},{run},1", {"group": "task_id", "id": "trial", "outcome": "passed"}),
        ("id,epoch,correct", "{group},{run},1", {"group": "id", "id": "epoch", "outcome": "correct"}),
        ("id,question,correct", "{n},Why {group},1", {"group": "question", "id": "id", "outcome": "correct"}),
        ("ticket_id,model_id,correct", "{twice},m{run},1", {"id": "ticket_id", "outcome": "correct"}),
        ("lang,correct,N", "l{n},1,{run}0", {"count": "TODO", "outcome": "correct"}),
        ("id,n,correct", "{n},{run},1", {"id": "id", "outcome": "correct"}),
        ("a.label,a.prediction,a.abstained", "x,y,0", {k: f"a.{k}" for k in ("label", "prediction", "abstained")}),
    ],
)
def test_init_does_not_take_repeats_or_counts_for_single_requests(tmp_path, header, row, proposed):
    rows = [row.format(n=n, group=n // 5, run=n % 5, twice=max(n, 1)) for n in range(60)]
    save(tmp_path, {}, rows="\n".join([header, *rows]))
    assert run("init", tmp_path, "--from", tmp_path / "rows.csv").code == 0
    assert yaml.safe_load((tmp_path / "bundle.yaml").read_text())["evaluations"]["main"]["rows"]["columns"] == proposed


def test_init_proposes_no_prompt_or_answer_as_a_slice(tmp_path):
    rows = [[n, 1, f"PIN {n % 2}", f"where is order {n % 2} right now", f"kind {n % 2}"] for n in range(60)]
    save(tmp_path, {}, rows=[["id", "correct", "model_answer", "asked", "question_type"], *rows])
    assert run("init", tmp_path, "--from", tmp_path / "rows.csv").code == 0
    assert "slices: [question_type]" in (tmp_path / "bundle.yaml").read_text()


def test_a_bare_init_is_refused_until_it_is_filled_in(tmp_path):
    assert run("init", tmp_path).code == 0
    ran = run("check", tmp_path / "bundle.yaml", "--format", "json")
    assert (ran.code, ran.json["verdict"]) == (3, "refused")
    assert set(ran.json["problems"][0]) == {"code", "file", "line", "field", "message", "help"}
