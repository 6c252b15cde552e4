"""The wheel, the Makefile's venv, and replicas behind the shipped nginx configuration."""

import os
import re
import resource
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.support import ROOT, program
from tools.server import free_port, serving
from vitrail.app.limits import MAX_REQUESTS_IN_FLIGHT

PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, torch has no +cpu build")


def test_the_wheel_runs_beside_a_users_own_app_and_model(french, tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    source.mkdir()
    for name in ("model", "app", "artifacts", "pyproject.toml", "README.md", "LICENSE"):
        (ROOT / name).copy_into(source)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, source], check=True
    )
    home.mkdir()
    for name in ("app.py", "model.py"):
        (home / name).write_text("raise SystemExit('the wrong module was imported')")

    variables = {"PYTHONPATH": f"{home}{os.pathsep}{site}"}
    where = "from vitrail import model, app, artifacts; print(model, app, artifacts)"
    assert (
        subprocess.check_output([sys.executable, "-c", where], cwd=home, env=os.environ | variables, text=True).count(
            str(site)
        )
        == 3
    )
    assert list(site.glob("vitrail/model/engines/shipped/*/step.onnx"))
    command = str(site / "bin/vitrail")
    assert (
        subprocess.check_output([command, "translate", "I am cold."], cwd=home, env=os.environ | variables, text=True)
        == french("I am cold.") + "\n"
    )
    subprocess.run([command, "trace", "Go.", "--html", "go.html"], cwd=home, env=os.environ | variables, check=True)
    assert "function savedTrace" in (home / "go.html").read_text()
    subprocess.run([command, "notebooks", "--out", "class"], cwd=home, env=os.environ | variables, check=True)
    assert len(list(home.glob("class/**/*.ipynb"))) == 6
    with serving(command=(command,), variables=variables, folder=home) as server:
        assert len(server.client.get("/models").json()["models"]) == 8
        assert server.client.get("/trace", params={"text": "Go.", "model": "tutorial-attention@10"}).is_success
        assert server.client.get("/web/views/step.js").is_success


@pytest.fixture
def make(tmp_path):
    """Runs make with a stand-in pip, which lacks the CPU build if told so. Gives the run, and each torch asked for."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "pyvenv.cfg").write_text(f"version = {PYTHON_VERSION}.1\n")
    pip, asked = tmp_path / "bin/pip", tmp_path / "asked"
    pip.write_text(f'#!/bin/sh\necho "$*" >> {asked}\ncase "$*" in *+cpu*) test -z "$OFFLINE" ;; esac\n')
    pip.chmod(0o755)

    def run(*variables):
        asked.write_text("")
        command = [program("make"), f"VENV={tmp_path}", *variables, tmp_path / "installed"]
        done = subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
        return done, ["cpu" if build else "pypi" for build in re.findall(r"torch==[\d.]+(\+cpu)?", asked.read_text())]

    return run


@on_linux
def test_make_installs_torch_again_only_when_another_build_is_asked_for(make):
    runs = [make(*variables) for variables in ([], [], ["TORCH_WHEELS="], [], ["TORCH_WHEELS="])]
    assert [builds for _, builds in runs] == [["cpu"], [], ["pypi"], [], []]
    assert {(done.returncode, done.stderr) for done, _ in runs} == {(0, "")}


@on_linux
def test_without_the_cpu_build_make_says_so_and_takes_pypis_once(make):
    done, builds = make("OFFLINE=1")
    [line] = done.stderr.splitlines()
    assert (done.returncode, builds, "CUDA" in line) == (0, ["cpu", "pypi"], True)
    assert make("OFFLINE=1")[1] == make()[1] == []


@on_linux
def test_make_never_swaps_wheels_that_were_asked_for(make):
    done, builds = make("OFFLINE=1", "TORCH_WHEELS=wheels/cpu")
    assert (done.returncode, builds) == (2, ["cpu"])
    assert make("TORCH_WHEELS=wheels/cpu")[1] == ["cpu"]


def test_make_refuses_a_venv_of_another_python_and_names_a_missing_one(make, tmp_path):
    (tmp_path / "pyvenv.cfg").write_text("version = 3.11.7\n")
    done, builds = make()
    assert (done.returncode, builds, "has Python 3.11" in done.stderr) == (2, [], True)
    for name in ("pyvenv.cfg", "bin/pip"):
        (tmp_path / name).unlink()
    done, builds = make("PYTHON=python0")
    assert (done.returncode, builds, "There is no python0" in done.stderr) == (2, [], True)


def test_the_image_and_the_package_ask_for_the_same_python_as_make():
    assert set(re.findall(r"FROM python:([\d.]+)", (ROOT / "Dockerfile").read_text())) == {PYTHON_VERSION}
    assert f'requires-python = ">={PYTHON_VERSION}"' in (ROOT / "pyproject.toml").read_text()


@contextmanager
def proxying(folder, *ports):
    """The shipped configuration, before replicas on loopback. All that nginx logs goes to `folder / "log"`."""
    nginx, port = program("nginx"), free_port()
    before, line = (ROOT / "deploy/nginx.conf").read_text().replace("/tmp/", f"{folder}/").split("server replica:8000")
    options, after = line.split("\n", 1)
    replicas = "".join(f"server 127.0.0.1:{each}{options}\n" for each in ports)
    (folder / "nginx.conf").write_text(before + replicas + after.replace("listen 8080", f"listen 127.0.0.1:{port}"))
    command = [nginx, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
    with (
        (folder / "log").open("a") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as proxy,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        try:
            while not (folder / "nginx.pid").exists():  # it is written once the port is open
                assert proxy.poll() is None, (folder / "log").read_text()
                time.sleep(0.02)
            yield client
        finally:
            proxy.terminate()


def test_no_request_is_lost_when_a_replica_is_killed_behind_nginx(french, tmp_path):
    with serving() as doomed, serving() as survivor:
        ports, under_way = [each.client.base_url.port for each in (doomed, survivor)], threading.Event()
        with proxying(tmp_path, *ports) as client, ThreadPoolExecutor(8) as pool:

            def translate(number):
                if number == 60:
                    under_way.set()
                return client.post("/translate", json={"text": f"I have {number} red apples."}).json()["translation"]

            replies = pool.map(translate, range(200))
            assert under_way.wait(60)
            doomed.process.kill()
            assert list(replies) == [french(f"I have {number} red apples.") for number in range(200)]
        assert all("/translate 200" in each.log.read_text() for each in (doomed, survivor))


def test_nginx_passes_on_all_that_two_replicas_take_and_logs_an_overflow_without_its_text(tmp_path):
    most = 2 * MAX_REQUESTS_IN_FLIGHT
    files, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, 3 * most), ceiling))
    with ExitStack() as stack:
        silent_replica = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        silent_replica.settimeout(30)
        client = stack.enter_context(proxying(tmp_path, silent_replica.getsockname()[1]))
        for _ in range(most):
            caller = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port)))
            caller.sendall(b"GET /trace?text=zebrasecret HTTP/1.1\r\nHost: x\r\n\r\n")
            stack.enter_context(silent_replica.accept()[0])
        reply = client.post("/libretranslate/translate?q=zebrasecret")
        assert (reply.status_code, reply.headers["retry-after"], list(reply.json())) == (503, "2", ["error"])
    log = (tmp_path / "log").read_text()
    assert ("503 limit=REJECTED" in log, "zebrasecret" in log) == (True, False)
