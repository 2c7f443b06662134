"""The manual's nginx example, as written there, with TLS, a path prefix, sign-in and a large upload."""

import filecmp
import re
import socket
import subprocess
import tomllib
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.web.browsing import assert_accessible, drop, screenshots, settle, tab
from tests.web.client import PASSWORD
from tests.web.servers import Server, free_port, program
from tests.workspace.helpers import wait_for

MANUAL = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text("utf-8")
LARGE = 200_000_000


def example(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, upstream_port):
    port, certificate = (
        free_port(),
        ["-out", folder / "lab.pem", "-keyout", folder / "lab.key", "-subj", "/CN=localhost"],
    )
    subprocess.run(
        [program("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048", *certificate],
        check=True,
        capture_output=True,
    )
    site = (
        example("nginx")
        .replace("443", f"127.0.0.1:{port}")
        .replace(":8050", f":{upstream_port}")
        .replace("/etc/ssl", str(folder))
    )
    scratch = "".join(f"{name}_temp_path {folder};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    )
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen([program("nginx"), "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for(lambda: listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_sign_in_and_a_large_upload_through_nginx(tmp_path, browser):
    prefix, port = tomllib.loads(example("toml"))["prefix"], free_port()
    server = Server(tmp_path / "home", port=port)
    (server.folder / "config.toml").write_text(example("toml"))
    server.home.accounts.add("head", PASSWORD)
    with (tmp_path / "large.csv").open("wb") as large:
        large.seek(LARGE - 3)
        large.write(b"end")

    with server, nginx(tmp_path, port) as url, tab(browser, server, url=url) as page:
        page.goto(f"{prefix}runs")
        page.get_by_label("Name").fill("head")
        page.get_by_label("Password").fill(PASSWORD)
        screenshots(page, "sign-in")
        assert_accessible(page)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Runs")
        [cookie] = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, prefix)

        page.get_by_role("link", name="Datasets").click()
        settle(page)
        drop(page, page.locator(".upload").first.get_attribute("data-store"), tmp_path / "large.csv")
        [arrived] = server.folder.glob("uploads/*/*/file/large.csv")
        assert filecmp.cmp(arrived, tmp_path / "large.csv", shallow=False)
        arrived.unlink()

        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in")
