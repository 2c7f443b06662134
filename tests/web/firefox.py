"""An ordinary Firefox, driven through Marionette. Playwright drives only a build of its own."""

import json
import subprocess
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.web.servers import free_port, program
from tests.workspace.helpers import wait_for

PREFERENCES = {
    # It resolves no names and starts no service of its own, so it reaches loopback alone.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",
    "ui.prefersReducedMotion": 1,
    "webgl.disabled": True,  # as on many remote desktops
}
# Marionette can give files only to an input that is in the page.
_WATCH = """
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
    console.error = (...parts) => problems.push(parts.join(" "));
    const click = HTMLInputElement.prototype.click;
    HTMLInputElement.prototype.click = function () {
        if (this.type === "file") document.body.append(this);
        else click.call(this);
    };
"""


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)

    def visit(self, url):
        self.driver.navigate(url)
        self.run(_WATCH)

    @property
    def problems(self):
        return self.run("return window.problems")

    def find(self, selector, text=""):
        """The first such element with this text, once it shows and no callback is under way."""
        script = """
            const [selector, text] = arguments;
            if (document.querySelector('[data-dash-is-loading="true"], .dash-graph--pending')) return null;
            const matches = (found) => found.checkVisibility() && !found.disabled && found.textContent.includes(text);
            return [...document.querySelectorAll(selector)].find(matches);
        """
        return wait_for(lambda: self.run(script, selector, text))

    def click(self, selector, text=""):
        found = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'center'})", found)
        found.click()

    def upload(self, box_id, file):
        self.click(f'[data-store="{box_id}"] .upload-target')
        self.driver.find_elements(By.CSS_SELECTOR, "body > input[type=file]")[-1].send_keys(str(file))
        self.find(f'[data-store="{box_id}"] li[data-state="done"]', file.name)

    def downloaded(self, name, selector, text=""):
        """The content of the file that a click saves. Firefox keeps it empty until it is whole."""
        self.click(selector, text)
        return wait_for(lambda: (self.downloads / name).exists() and (self.downloads / name).read_bytes())


@contextmanager
def firefox(folder):
    path, port = program("firefox-esr", "firefox", setting="CPGDASH_FIREFOX"), free_port()
    profile, downloads, log_path = folder / "profile", folder / "downloads", folder / "firefox.log"
    for each in (profile, downloads):
        each.mkdir()
    preferences = PREFERENCES | {"marionette.port": port, "browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with log_path.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            wait_for(lambda: f"Listening on port {port}" in log_path.read_text())
            driver = Marionette(port=port)
            driver.start_session()
            driver.set_window_rect(width=1366, height=860)
            yield Firefox(driver, downloads)
            driver.delete_session()
        finally:
            process.terminate()
