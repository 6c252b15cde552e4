"""The wheel, the Makefile's torch, and replicas behind the shipped nginx configuration."""

import os
import resource
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx

from tests.support import ROOT, program
from tools.server import free_port, serving
from vitrail.app.limits import MAX_REQUESTS_IN_FLIGHT


def test_the_wheel_runs_beside_a_users_own_app_and_model(french, tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for name in ("model", "app", "artifacts"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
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
    subprocess.run([command, "notebooks", "--out", "class"], cwd=home, env=os.environ | variables, check=True)
    assert len(list(home.glob("class/**/*.ipynb"))) == 6
    with serving(command=(command,), variables=variables, folder=home) as server:
        assert len(server.client.get("/models").json()["models"]) == 8
        assert server.client.get("/trace", params={"text": "Go.", "model": "tutorial-attention@10"}).is_success
        assert server.client.get("/web/views/step.js").is_success


def test_make_installs_torch_again_only_when_another_build_is_asked_for(tmp_path):
    def torch_installs(*variables):
        clean = {"PATH": os.environ["PATH"]}
        command = [program("make"), "--dry-run", f"VENV={tmp_path}", *variables, "serve"]
        lines = subprocess.check_output(command, cwd=ROOT, env=clean, text=True).splitlines()
        for line in lines:
            if line.startswith(("echo", "touch")):  # what make records of an installation
                subprocess.run(line, shell=True, check=True)
        return [line for line in lines if "pip install" in line and "torch==" in line]

    [cpu] = torch_installs()
    assert ("+cpu" in cpu) == (sys.platform == "linux")
    assert torch_installs() == []
    [gpu] = torch_installs("TORCH_WHEELS=")
    assert ("--force-reinstall" in gpu, "cpu" in gpu) == (True, False)
    assert torch_installs() == torch_installs("TORCH_WHEELS=") == []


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
