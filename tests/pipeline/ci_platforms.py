"""Runs the jobs of the CI examples. Only installing, artifacts and the approvals API are stand-ins."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from tools import tool

EXAMPLES = Path(__file__).parents[2] / "docs" / "ci"
ROLES = ("product", "safety")
PEOPLE = ("lead", "deputy")
TOKEN = "made-up-token"
COMMENT = '--fine; $(touch injected) `touch injected` "quoted"'
LONG_COMMENT = COMMENT + " More." * 150
# Answers from the file that is named after the end of the address, so a wrong address fails.
API = '#!/bin/bash\naddress=${!#}\ncat "$ANSWERS/${address##*/}"\n'


@dataclass
class Run:
    """One run of a pipeline. `folder` holds the team's `checkout`, the bare `releases.git` and the `artifacts`."""

    folder: Path
    keys: Path

    def job(self, name, role="", reviews=None):
        """Runs a job in a new workspace. `reviews` says what each role's reviewer chose in the browser."""
        work = Path(tempfile.mkdtemp(dir=self.folder))
        api = Path(tempfile.mkdtemp(dir=self.folder))
        for client in ("gh", "curl"):
            (api / client).write_text(API)
            (api / client).chmod(0o755)
        for address, answer in self.answers(role, reviews or {}).items():
            (api / address).write_text(json.dumps(answer))
        machine = {
            "PATH": os.pathsep.join([str(api), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "ANSWERS": str(api),
            "DEPLOYED": str(self.folder / "deployed"),
        }
        return self.steps(name, role, work, machine)

    def secrets(self, environment):
        secrets = {"RELEASES_URL": str(self.folder / "releases.git")}
        key = {"issuer": "ci", "product": "product", "safety": "safety"}.get(environment)
        if key:
            secrets["RELEASERECORD_KEY"] = (self.keys / f"{key}.pem").read_text()
        return secrets

    def shell(self, script, work, variables):
        options = {"cwd": work, "env": os.environ | variables, "stdin": subprocess.DEVNULL}
        done = tool("bash", "-eo", "pipefail", "-c", script, check=False, **options)
        said = done.stdout + done.stderr
        print(said)
        assert "PRIVATE KEY" not in said and TOKEN not in said
        assert not (work / "injected").exists()
        return done.returncode


def copy_into(source, folder):
    if source.is_dir():
        shutil.copytree(source, folder, dirs_exist_ok=True)
    elif source.exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder)


class GitHub(Run):
    file = yaml.safe_load((EXAMPLES / "github.yml").read_text())

    def release_jobs(self):
        """The jobs that follow `build`, each of which needs the one before it to succeed."""
        following = {job.get("needs"): name for name, job in self.file["jobs"].items() if "if" not in job}
        order = ["build"]
        while order[-1] in following:
            order.append(following[order[-1]])
        return order

    def answers(self, role, reviews):
        return {
            "approvals": [
                {
                    "state": state,
                    "comment": LONG_COMMENT,
                    "user": {"login": f"{name}-{person}"},
                    "environments": [{"name": name}],
                }
                for name, state in reviews.items()
                for person in PEOPLE
            ]
        }

    def steps(self, name, role, work, machine):
        job = self.file["jobs"][name]
        context = {"matrix.role": role, "github.token": TOKEN, "vars.TOOL_SOURCE": "unused"}

        def filled(text):
            return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context[found[1]], str(text))

        context |= {f"secrets.{key}": text for key, text in self.secrets(filled(job.get("environment"))).items()}
        machine |= {"GITHUB_REPOSITORY": "team/router", "GITHUB_RUN_ID": "7", "GITHUB_STEP_SUMMARY": "summary.md"}
        for step in job["steps"]:
            if "uses" in step:
                self.action(step["uses"], {key: filled(text) for key, text in step["with"].items()}, work)
            elif step["name"] != "Install":
                written = self.file["env"] | job.get("env", {}) | step.get("env", {})
                code = self.shell(step["run"], work, machine | {key: filled(text) for key, text in written.items()})
                if code:
                    return code
        return 0

    def action(self, uses, given, work):
        artifacts = self.folder / "artifacts"
        if uses.startswith("actions/checkout@"):
            copy_into(self.folder / "checkout", work)
        elif uses.startswith("actions/upload-artifact@"):
            copy_into(work / given["path"], artifacts / given["name"])
        else:
            assert uses.startswith("actions/download-artifact@")
            for artifact in artifacts.glob(given.get("pattern") or given["name"]):
                copy_into(artifact, work / given["path"])


class GitLab(Run):
    file = yaml.safe_load((EXAMPLES / "gitlab.yml").read_text())

    def release_jobs(self):
        """Each stage has one job, of the same name, and needs the stage before it to succeed."""
        assert all(self.file[stage]["stage"] == stage for stage in self.file["stages"])
        return [stage for stage in self.file["stages"] if self.file[stage]["rules"] == self.file[".release"]["rules"]]

    def answers(self, role, reviews):
        approvals = [
            {"status": reviews[role], "comment": comment, "user": {"username": f"{role}-{person}"}}
            for person, comment in zip(PEOPLE, (LONG_COMMENT, None), strict=True)
            if role in reviews
        ]
        listed = [{"id": 42, "deployable": {"id": 9}}, {"id": 41, "deployable": {"id": 8}}]
        return {
            f"deployments?environment={role}&order_by=id&sort=desc": listed,
            "41": {"user": {"username": "starter"}, "approvals": approvals},
        }

    def steps(self, name, role, work, machine):
        job = self.file[name]
        environment = job.get("environment", "")
        if isinstance(environment, dict):
            environment = environment["name"]
        copy_into(self.folder / "checkout", work)
        for earlier in job.get("dependencies", []):
            copy_into(self.folder / "artifacts" / earlier, work)
        machine |= {"CI_API_V4_URL": "unused", "CI_PROJECT_ID": "1", "CI_PROJECT_PATH": "team/router"}
        machine |= {"CI_PIPELINE_ID": "7", "CI_JOB_ID": "8", "API_TOKEN": TOKEN, "ROLE": role}
        variables = machine | self.file["variables"] | self.secrets(environment.replace("$ROLE", role))
        code = self.shell("\n".join(job["script"]), work, variables)
        for path in job.get("artifacts", {}).get("paths", []):
            copy_into(work / path, self.folder / "artifacts" / name / path)
        return code
