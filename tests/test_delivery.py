"""The wheel, and replicas behind the shipped nginx configuration."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support import ROOT, program
from tools.server import free_port, serving, wait_until_healthy


def test_the_wheel_runs_beside_a_users_own_app_and_model(tmp_path):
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
    command = str(site / "bin/vitrail")
    assert (
        subprocess.check_output([command, "translate", "I am cold."], cwd=home, env=os.environ | variables, text=True)
        == "J'ai froid.\n"
    )
    with serving(command=(command,), variables=variables, folder=home) as server:
        assert len(server.client.get("/models").json()["models"]) == 6
        assert server.client.get("/trace", params={"text": "Go.", "model": "tutorial-attention@10"}).is_success
        assert server.client.get("/web/views/step.js").is_success


def test_no_request_is_lost_when_a_replica_is_killed_behind_nginx(tmp_path):
    nginx, port = program("nginx"), free_port()
    with serving() as doomed, serving() as survivor:
        before, line = (ROOT / "deploy/nginx.conf").read_text().split("server replica:8000")
        options, after = line.split("\n", 1)
        replicas = "".join(f"server {each.url.removeprefix('http://')}{options}\n" for each in (doomed, survivor))
        config = (
            (before + replicas + after)
            .replace("listen 8080", f"listen 127.0.0.1:{port}")
            .replace("/tmp/", f"{tmp_path}/")
        )
        (tmp_path / "nginx.conf").write_text(config)
        url, under_way = f"http://127.0.0.1:{port}", threading.Event()
        with (
            subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", "daemon off;"]) as proxy,
            httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
            ThreadPoolExecutor(8) as pool,
        ):

            def translate(number):
                if number == 60:
                    under_way.set()
                return client.post("/translate", json={"text": f"I have {number} red apples."}).json()["translation"]

            try:
                assert wait_until_healthy(url, proxy)
                replies = pool.map(translate, range(200))
                assert under_way.wait(60)
                doomed.process.kill()
                assert all("pomme" in reply for reply in replies)
            finally:
                proxy.terminate()
        assert all("/translate 200" in each.log.read_text() for each in (doomed, survivor))
