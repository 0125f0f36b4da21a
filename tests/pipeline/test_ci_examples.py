"""The CI examples' commands are run as they are written, job by job."""

import shutil

import pytest
import yaml
from ci_platforms import COMMENT, ROLES, GitHub, GitLab
from tools import tool
from world import NO_REVIEW, UNSLICED, E, counts, edit, run

APPROVED = dict.fromkeys(ROLES, "approved")
TRUST = """
issuers: [ci.crt]
approvers: {product: [product.crt], safety: [safety.crt]}
archive: archive
standards: {support-router: {e: [{metric: selective_risk, at_most: 2.5%}]}}
"""


def git(folder, *words):
    return tool("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *words, cwd=folder)


def push(releases):
    git(releases, "add", ".")
    git(releases, "commit", "-m", "A change by compliance")
    git(releases, "push", "origin", "HEAD")


def clone(pipeline):
    git(pipeline.folder, "clone", "releases.git", "compliance")
    return pipeline.folder / "compliance"


def register(pipeline):
    """The register as CSV, from what has been pushed."""
    trust = clone(pipeline) / "trust.yaml"
    assert run("archive", "report", "--trust", trust, "--out", pipeline.folder / "register.csv").code == 0
    return (pipeline.folder / "register.csv").read_text()


def commits(pipeline):
    return git(pipeline.folder / "releases.git", "log", "--format=%s").stdout.splitlines()


def start(platform, folder, office, wrong):
    """A team's checkout with this many wrong answers, and a repository with an empty archive."""
    tool("jq", "--version")
    pipeline = platform(folder, office.folder)
    git(folder, "init", "--bare", "releases.git")
    releases = clone(pipeline)
    (releases / "archive").mkdir()
    (releases / "archive/.gitkeep").touch()
    (releases / "trust.yaml").write_text(TRUST)
    for name in ("ci", *ROLES):
        shutil.copy(office.folder / f"{name}.crt", releases)
    push(releases)
    shutil.rmtree(releases)

    checkout = folder / "checkout"
    checkout.mkdir()
    release = {"release.system": "support-router", "release.artifacts": [{"path": "router.model"}]}
    bundle = edit(UNSLICED, release | {E + "counts": counts(1000, 400, wrong), "queue": NO_REVIEW})
    (checkout / "bundle.yaml").write_text(yaml.safe_dump(bundle))
    (checkout / "router.model").write_text("made-up weights")
    (checkout / "deploy").write_text('#!/bin/sh\n[ -z "$RELEASERECORD_KEY" ] && touch "$DEPLOYED"\n')
    (checkout / "deploy").chmod(0o755)
    return pipeline


@pytest.fixture(scope="module", params=[GitHub, GitLab])
def platform(request):
    return request.param


@pytest.fixture(scope="module")
def collected(platform, tmp_path_factory, office):
    pipeline = start(platform, tmp_path_factory.mktemp("ci"), office, wrong=2)
    assert pipeline.release_jobs() == ["build", "sign-off", "collect", "deploy", "note"]
    assert pipeline.job("check") == 0
    assert pipeline.job("build") == 0
    for role in ROLES:
        assert pipeline.job("sign-off", role, APPROVED) == 0
    assert pipeline.job("collect") == 0
    return pipeline


@pytest.fixture
def pipeline(platform, collected, tmp_path):
    """A copy of a run that has got as far as the deploy job."""
    return platform(shutil.copytree(collected.folder, tmp_path / "run"), collected.keys)


def test_a_cleared_release_is_deployed_and_noted(pipeline):
    assert pipeline.job("deploy") == 0
    assert (pipeline.folder / "deployed").exists()
    assert pipeline.job("note") == 0
    assert commits(pipeline)[:3] == ["Note a deployment", "Add the sign-offs", "Add an attempt"]
    listed = register(pipeline)
    assert "live" in listed.lower()
    assert "product-deputy; product-lead" in listed and "safety-deputy; safety-lead" in listed
    assert "[shortened" in listed
    assert COMMENT.replace('"', '""') in listed


def test_a_failed_attempt_is_archived_and_stops_the_run(platform, tmp_path, office):
    pipeline = start(platform, tmp_path, office, wrong=40)
    assert pipeline.job("build") == 4
    assert commits(pipeline)[0] == "Add an attempt"
    assert "fail" in register(pipeline).lower()


@pytest.mark.parametrize("reviews", [{"product": "approved", "safety": "rejected"}, {"product": "approved"}])
def test_nothing_is_signed_without_that_roles_approval(pipeline, reviews):
    assert pipeline.job("sign-off", "safety", reviews) == 1


def test_a_rejection_in_the_archive_stops_the_deployment(pipeline, office):
    releases = clone(pipeline)
    record = next(pipeline.folder.glob("artifacts/collect*/**/record.pdf")).parent
    copy = shutil.copytree(record, pipeline.folder / "rejected")
    assert office.approve(copy, "safety", "reject", "It leaks addresses.").code == 0
    assert run("archive", "add", copy, "--trust", releases / "trust.yaml", "--key", office.key("ci")).code == 0
    push(releases)
    assert pipeline.job("deploy") == 4
    assert not (pipeline.folder / "deployed").exists()


def test_github_puts_no_text_into_a_script():
    for job in GitHub.file["jobs"].values():
        assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_github_uses_no_action_that_needs_node_20():
    first_with_node_24 = {"actions/checkout": 5, "actions/upload-artifact": 6, "actions/download-artifact": 7}
    for job in GitHub.file["jobs"].values():
        for action, version in (step["uses"].split("@v") for step in job["steps"] if "uses" in step):
            assert int(version) >= first_with_node_24[action]


def test_every_gitlab_job_that_pushes_waits_its_turn():
    jobs = [GitLab.file[stage] for stage in GitLab.file["stages"]]
    groups = [job.get("resource_group") for job in jobs if "git -C releases push --quiet" in job["script"]]
    assert groups == ["archive"] * 3
