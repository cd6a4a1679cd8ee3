"""The templates of ci/ work in another repository with the installed program. Their shell steps run here, against a stand-in for the server."""

import http.server
import json
import os
import re
import subprocess
import threading

import pytest
import yaml

from repositories import QUIET_GPU, SLOWDOWN, Repository, verdicts
from support import SOURCE, header

ACTION = yaml.safe_load((SOURCE / "ci/github/action.yml").read_text())
GITLAB = yaml.safe_load((SOURCE / "ci/gitlab.yml").read_text())
FLAGS = "--require-gpu\n--memory-limit 64"


class Comments(http.server.BaseHTTPRequestHandler):
    """The requests that GitHub and GitLab document for the comments of one pull request."""

    def answer(self):
        comments, routes = self.server.comments, self.server.routes
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        found = re.fullmatch(routes.get(self.command, ""), self.path)
        if not found or self.headers["Authorization"] != "Bearer secret":
            return self.send_error(403)
        number = int(found[1]) if found.groups() else len(comments)
        if self.command != "GET":
            comments[number:number + 1] = [{"id": number, **body}]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(comments[100 * number - 100:100 * number] if self.command == "GET" else {}).encode())

    do_GET = do_POST = do_PATCH = do_PUT = answer


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = [{"id": number, "body": "A person's"} for number in range(120)]
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def studio(tmp_path):
    studio = Repository(tmp_path / "studio", ["blur", "scan"])
    studio.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return studio


def shell(script, installed, studio, variables):
    environment = {**os.environ, **QUIET_GPU, "PATH": f"{installed}/bin:{os.environ['PATH']}", "no_proxy": "127.0.0.1", **variables}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=studio.folder, env=environment).returncode


def test_the_github_action(installed, studio, server, tmp_path):
    listed = "/repos/team/game/issues/7/comments"
    server.routes = {"GET": listed + r"\?per_page=100&page=(\d+)", "POST": listed, "PATCH": r"/repos/team/game/issues/comments/(\d+)"}
    (tmp_path / "event.json").write_text('{"pull_request": {"number": 7}}')

    def job(base="", **inputs):
        """Returns the exit code of each step that ran, and the folder."""
        defaults = {name: each.get("default") for name, each in ACTION["inputs"].items()}
        inputs = {**defaults, "scenarios": "bench/*.json", "flags": FLAGS, "token": "secret", "store": str(tmp_path / "store"), **inputs}
        values = {f"inputs.{name}": value for name, value in inputs.items()}
        runner = {"RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md",
                  "GITHUB_BASE_REF": base, "GITHUB_API_URL": server.url, "GITHUB_REPOSITORY": "team/game", "GITHUB_SHA": "1a2b",
                  "GITHUB_EVENT_PATH": tmp_path / "event.json"}
        (tmp_path / "summary.md").write_text("")
        codes = []
        for step in ACTION["runs"]["steps"][:2 if base else 1]:
            own = {name: values[value.strip("${} ")] for name, value in step["env"].items()}
            codes.append(shell(step["run"], installed, studio, {**runner, **own}))
            values["steps.measure.outputs.folder"] = (tmp_path / "output").read_text().splitlines()[-1].removeprefix("folder=")
        return codes, tmp_path / values["steps.measure.outputs.folder"]

    codes, folder = job(accept="true")
    assert codes == [0] and header(folder / "scan")["labels"] == {"commit": "1a2b"} and "accepted" in (tmp_path / "summary.md").read_text()
    studio.edit("scan", *SLOWDOWN)
    codes, folder = job(filter="wide|$(touch injected); x")
    assert codes == [1] and verdicts(folder / "gate") == {"blur/wide": "unchanged", "scan/wide": "regressed"}
    assert not (studio.folder / "injected").exists() and len(server.comments) == 120

    assert job("main")[0] == [1, 0] and "scan/wide: frame +3.0%" in server.comments[120]["body"]
    assert (tmp_path / "summary.md").read_text().strip() in server.comments[120]["body"]
    assert job("main", build="exit 1")[0] == [2, 0] and "did not finish" in server.comments[120]["body"]
    assert job("main", filter="narrow", token="a fork's")[0] == [0, 0] and len(server.comments) == 121
    assert job("main", filter="narrow", name="second GPU")[0] == [0, 0] and "unchanged" in server.comments[121]["body"]


def test_the_gitlab_template(installed, studio, server, tmp_path):
    listed = "/projects/3/merge_requests/7/notes"
    server.routes = {"GET": listed + r"\?per_page=100&page=(\d+)", "POST": listed, "PUT": listed + r"/(\d+)"}

    def job(name, **own):
        steps = {**GITLAB[GITLAB[name]["extends"]], **GITLAB[name]}
        variables = {**steps["variables"], "PYROBENCH_FLAGS": FLAGS.replace("\n", " "), "PYROBENCH_STORE": tmp_path / "store", "CI_JOB_NAME": name,
                     "CI_API_V4_URL": server.url, "CI_COMMIT_REF_NAME": "main", **own}
        code = shell("\n".join(steps["before_script"] + steps["script"]), installed, studio, variables)
        assert shell("\n".join(steps.get("after_script", [])), installed, studio, variables) == 0
        report = studio.folder / steps["artifacts"]["reports"]["junit"]
        failures = report.exists() and report.read_text().count("<failure")
        studio.git("clean", "-dffx")
        return code, failures

    assert job("pyrobench-nightly", PYROBENCH_ACCEPT="true") == (0, False)
    studio.edit("scan", *SLOWDOWN)
    studio.commit("Tidy the scan")
    assert job("pyrobench-nightly") == (1, 1)
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": studio.first, "CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7",
               "PYROBENCH_TOKEN": "secret"}
    assert job("pyrobench-merge-request", **request) == (1, 1) and "regressed" in server.comments[120]["body"]
    assert job("pyrobench-merge-request", **request, PYROBENCH_FILTER="narrow") == (0, 0)
    assert ["unchanged" in each["body"] for each in server.comments[120:]] == [True]


def test_the_shell_steps_pass_shellcheck(installed):
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    scripts += ["\n".join(GITLAB[".pyrobench"]["before_script"] + job["script"] + job.get("after_script", []))
                for job in GITLAB.values() if "script" in job]
    scripts += re.findall(r"^RUN (.*?[^\\])$", (SOURCE / "ci/Containerfile").read_text(), re.M | re.S)
    scripts.append((installed / "share/bash-completion/completions/pyrobench").read_text())
    assert len(scripts) == 6
    for script in scripts:
        assert subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, text=True).returncode == 0
