"""How to start each browser headless, with WebGPU on a software adapter and no use of the network.

Each function takes the program and an empty folder for its profile, and gives the command line.
`proxy` is the test's own server. All requests that are not for localhost go to it, and it refuses them.
"""

import json
import os

CHROMIUM_FLAGS = """--headless --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --disable-gpu-watchdog
    --enable-logging=stderr --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --disable-quic --disable-breakpad --disable-domain-reliability --no-pings""".split()

FIREFOX_PREFERENCES = {
    "dom.webgpu.enabled": True,
    "dom.webgpu.wgpu-backend": "vulkan",
    "gfx.webgpu.ignore-blocklist": True,
    "devtools.console.stdout.content": True,
    "dom.max_script_run_time": 0,
    # The rest turn off updates, telemetry and other background requests.
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.search.update": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.type": 1,
    "network.trr.mode": 5,
    "termsofuse.bypassNotification": True,
    "toolkit.telemetry.enabled": False,
}


def chromium(program, profile, proxy):
    host, port = proxy
    # Chromium does not start as root with its sandbox on.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    offline = [f"--proxy-server={host}:{port}", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"]
    return [program, *CHROMIUM_FLAGS, *as_root, *offline, f"--user-data-dir={profile}"]


def firefox(program, profile, proxy):
    preferences = dict(FIREFOX_PREFERENCES)
    for scheme in ["http", "ssl"]:
        preferences[f"network.proxy.{scheme}"], preferences[f"network.proxy.{scheme}_port"] = proxy
    with open(os.path.join(profile, "user.js"), "w") as file:
        for name, value in preferences.items():
            print(f"user_pref({json.dumps(name)}, {json.dumps(value)});", file=file)
    return [program, "--headless", "--no-remote", "--profile", profile]
