"""`log --mqtt` against a real Mosquitto, which each test starts on loopback."""

import getpass
import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from collarkit.diary.home_assistant import _ACTIVITY, slug
from collarkit.emulation.direct import START_S, DirectTransport
from collarkit.link.mqtt import Publisher, read_broker
from collarkit.link.watcher import Label
from support.collar import ARCHIE, MOTION_HZ, bouts, diary_totals, start
from support.diaries import ODD_CLASS, ODD_PET, wait_for, write

HOST, PASSWORD = "127.0.0.1", "p@ss/w:rd"
NOW_S = START_S + 600  # midnight in no time zone


class Mosquitto:
    def __init__(self, folder):
        self.folder, self.process = folder, None
        with socket.socket() as plain, socket.socket() as tls:
            plain.bind((HOST, 0)), tls.bind((HOST, 0))
            self.port, self.tls_port = plain.getsockname()[1], tls.getsockname()[1]
        self.url, self.certificate = f"mqtt://owner@{HOST}:{self.port}", folder / "cert.pem"
        for command in (
            f"mosquitto_passwd -c -b passwords owner {PASSWORD}",
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
            f"-out cert.pem -subj /CN=test -addext subjectAltName=IP:{HOST}",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        (folder / "conf").write_text(
            f"user {getpass.getuser()}\npassword_file passwords\nlistener {self.port} {HOST}\n"
            f"listener {self.tls_port} {HOST}\ncertfile cert.pem\nkeyfile key.pem\n"
        )

    def start(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Install mosquitto."
        self.process = subprocess.Popen(
            [program, "-c", "conf"], cwd=self.folder, stderr=subprocess.PIPE
        )
        assert any(b"running" in line for line in self.process.stderr)

    def stop(self):
        if self.process:
            with self.process:
                self.process.kill()

    @contextmanager
    def home_assistant(self):
        """Yields a client, and the latest payload of each topic."""
        seen, client = {}, Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("owner", PASSWORD)
        client.on_message = lambda _, __, m: seen.__setitem__(m.topic, m.payload.decode())
        client.connect(HOST, self.port)
        client.subscribe("#")
        client.loop_start()
        try:
            yield client, seen
        finally:
            client.disconnect()


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.setenv("COLLARKIT_MQTT_PASSWORD", PASSWORD)
    mosquitto = Mosquitto(tmp_path)
    yield mosquitto
    mosquitto.stop()


@pytest.fixture
def log(collarkit, monkeypatch):
    """Collects three minutes of walking from an emulated collar, whose cell is low."""
    nano = start(collar=ARCHIE.model_copy(update={"battery_pin": "A2"}))
    nano.set_cell(3680)
    nano.play(bouts(("walking", 10)), MOTION_HZ)
    nano.run(181)
    monkeypatch.setattr("collarkit.link.logger.UsbTransport", lambda _: DirectTransport(nano))
    monkeypatch.setattr(time, "time", lambda: START_S + nano.seconds)

    def run(*options):
        said = collarkit("log", "--once", "--port", "p", "--diary", "d", "--pet", "tom", *options)
        assert sum(diary_totals("d").values()) == 180
        assert PASSWORD not in said.out
        return said.out

    return run


def sensors(seen):
    """Each discovered sensor's value, by its device's name and its own."""
    found = {}
    for topic, payload in seen.copy().items():
        if topic.endswith("/config"):
            config = json.loads(payload)
            assert re.fullmatch(r"homeassistant/(binary_)?sensor/[a-zA-Z0-9_-]+/config", topic)
            assert config["unique_id"] == topic.split("/")[2]
            assert config["device"]["identifiers"]
            assert config["value_template"].startswith("{{ value_json.value ")
            available = seen.get(config.get("availability_topic"), "online") == "online"
            state = json.loads(seen.get(config["state_topic"], "{}"))
            value = str(state.get("value")) if available else "unavailable"
            found[config["device"]["name"], config["name"]] = value
    return found


def test_once_over_tls_with_a_password(broker, log):
    broker.start()
    url = f"mqtts://owner@{HOST}:{broker.tls_port}"
    assert "Publishing to" in log("--mqtt", url, "--mqtt-ca", broker.certificate)
    with broker.home_assistant() as (_, seen):
        wait_for(lambda: sensors(seen).get(("tom", "Activity")) == "walking")
        wait_for(lambda: sensors(seen).get(("tom", "walking today")) in ("2.9", "3.0"))
        wait_for(lambda: sensors(seen).get(("tom", "Time since charge")) == "0.1")
        names = ("Battery", "Battery voltage", "Battery low")
        battery = [sensors(seen)["tom", name] for name in names]
        assert battery == ["15", "3.68", "ON"]
        config = json.loads(seen["homeassistant/sensor/collarkit-tom-minutes-walking/config"])
    kind = [config[key] for key in ("device_class", "unit_of_measurement", "state_class")]
    assert kind == ["duration", "min", "total"]
    assert seen["collarkit/tom/activity"] == "walking"


def test_a_broker_that_is_down_or_refuses_or_is_not_trusted_costs_no_minutes(broker, log):
    assert "Connection refused" in log("--mqtt", broker.url)
    broker.start()
    assert "Check the user and the password" in log("--mqtt", broker.url.replace("@", ":no@"))
    assert "give --mqtt-ca" in log("--mqtt", f"mqtts://owner@{HOST}:{broker.tls_port}")
    assert "closed the connection" in log("--mqtt", f"mqtt://owner@{HOST}:{broker.tls_port}")


def test_it_catches_up_when_the_broker_or_home_assistant_starts(broker, tmp_path, monkeypatch):
    path, said = tmp_path / "d", []
    monkeypatch.setattr(time, "time", lambda: NOW_S)
    write(path, NOW_S - 86_400, ("playing", 5), pet=ODD_PET)
    write(path, NOW_S - 120, (ODD_CLASS, 2), pet=ODD_PET, events={"bark": 2})
    names = "Activity", f"{ODD_CLASS} today", "playing today", "bark count today"

    def shows(seen, *values):
        wait_for(lambda: tuple(sensors(seen).get((ODD_PET, name)) for name in names) == values)

    settings = read_broker(broker.url, None, "homeassistant")
    with Publisher(settings, path, ["p"], said.append, once=False) as publisher:
        publisher.logged(ODD_PET)
        wait_for(lambda: said)
        for _ in range(2):  # and it has forgotten everything the second time
            broker.stop(), broker.start()
            with broker.home_assistant() as (_, seen):
                shows(seen, ODD_CLASS, "2.0", "0.0", "4")
        with broker.home_assistant() as (client, seen):
            publisher.label(ODD_PET, Label("eating", 1, ()))
            shows(seen, "eating", "2.0", "0.0", "4")
            monkeypatch.setattr(time, "time", lambda: NOW_S + 86_400)
            seen.clear()
            client.publish("homeassistant/status", "online")
            shows(seen, "unknown", "0.0", "0.0", "0")
            wait_for(lambda: sensors(seen).get((ODD_PET, f"{ODD_CLASS} yesterday")) == "2.0")
    with broker.home_assistant() as (_, seen):
        shows(seen, *["unavailable"] * 4)


@pytest.fixture
def home_assistant(request, broker, tmp_path):
    """A function that gives the real Home Assistant's states and statistics."""
    if not (python := request.config.getoption("--home-assistant")):
        pytest.skip("Give --home-assistant.")
    broker.start()
    script = Path(__file__).parents[1] / "support" / "home_assistant.py"
    words = [python, "-I", script, tmp_path, str(broker.port), "owner", PASSWORD]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as real:

        def look():
            print(file=real.stdin, flush=True)
            return json.loads(real.stdout.readline())

        look()
        yield look


def test_the_real_home_assistant_adds_up_daily_collections(
    broker, home_assistant, tmp_path, monkeypatch
):
    path, real_time = tmp_path / "d", time.time
    today_s = round(datetime.combine(date.today(), datetime.min.time()).timestamp())
    monkeypatch.setitem(_ACTIVITY, "expire_after", 8)

    def publish():
        with Publisher(
            read_broker(broker.url, None, "homeassistant"), path, [], print, once=True
        ) as p:
            p.logged("Tom")

    def shows(name, value):
        wait_for(lambda: home_assistant()["states"].get(f"sensor.tom_{name}") == value)

    # `log --once` runs at 21:00, and so misses each day's last 20 minutes of play.
    for back, minutes in ((5, 0), (4, 100), (3, 95), (2, 120)):
        day_s = today_s - back * 86_400
        write(path, day_s - 7200, ("playing", 20))
        write(path, day_s + 15 * 3600, ("playing", minutes), ("resting", 360 - minutes))
        monkeypatch.setattr(time, "time", lambda day_s=day_s: day_s + 21 * 3600)
        publish()
        shows("playing_today", f"{minutes}.0")
    shows("playing_yesterday", "115.0")
    shows("activity", "unknown")  # since that was days ago
    found = home_assistant()
    assert found["sums"]["sensor.tom_playing_today"] == 100 + 95 + 120
    assert found["sums"]["sensor.tom_playing_yesterday"] == 20 + 120 + 115
    assert found["faults"] == []

    monkeypatch.setattr(time, "time", real_time)
    write(path, round(time.time()) - 60, ("eating", 1))
    publish()
    shows("activity", "eating")
    shows("activity", "unavailable")


def test_names_never_share_a_topic():
    names = ["tom", "Tom", "tom ", "t/m", "t+m", "t_m", "猫", "犬", "#", slug("Tom")]
    assert len(set(map(slug, names))) == len(names)
    assert all(re.fullmatch("[a-z0-9_]+", slug(name)) for name in names)


def test_a_bad_address_is_refused_without_quoting_it(collarkit, broker):
    place, user = f"{HOST}:{broker.port}", f"u:secret@{HOST}:{broker.port}"
    for options, message in (
        ([f"http://{user}"], "--mqtt takes"),
        ([f"mqtt://{user}/topic"], "--mqtt takes"),
        ([f"mqtt://{user}x"], "--mqtt takes"),
        ([place], "needs a user"),
        ([user, "--mqtt-prefix", "a/#"], "cannot hold"),
        ([user, "--mqtt-ca", __file__], "for TLS"),
        ([f"mqtts://{user}", "--mqtt-ca", __file__], "not a certificate"),
    ):
        said = collarkit.fails("log", "--once", "--port", "x", "--diary", "d", "--mqtt", *options)
        assert message in said
        assert "secret" not in said
    assert not Path("d").exists()
