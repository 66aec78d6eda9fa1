"""Publishing to an MQTT broker, on threads of its own, so that logging never waits for it.

Only the present state is sent, retained, and all of it again after each connection. So nothing
piles up while the broker is down.
"""

import hashlib
import os
import platform
import re
import ssl
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import UNKNOWN

from ..diary.battery import latest_battery
from ..diary.pets import same_name, title_of
from ..diary.store import Diary
from .watcher import Label, Watcher

PASSWORD_VARIABLE = "COLLARKIT_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_EVERY_S = 30
_FRESH_LABEL_S = 30
_FRESH_MINUTE_S = 900  # three of a collar's wakings
_CLOSING_S = 10


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None
    prefix: str  # Home Assistant's, for discovery


def read_broker(url: str, authority: Path | None, prefix: str) -> Broker:
    try:
        parts = urlsplit(url.strip() if "://" in url else f"mqtt://{url.strip()}")
        port = parts.port or _PORTS[parts.scheme]
        if parts.scheme not in _PORTS or parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError
        if not (host := (parts.hostname or "").encode("idna").decode()):
            raise ValueError
    except (KeyError, ValueError) as error:  # not quoted, since it may hold the password
        raise CollarError(
            "--mqtt takes mqtt://USER@HOST:PORT, or mqtts:// for TLS. Put the password in "
            f"{PASSWORD_VARIABLE}."
        ) from error
    if not re.fullmatch(r"[^+#/\s]+(/[^+#/\s]+)*", prefix):
        raise CollarError("--mqtt-prefix cannot hold + or # or spaces. Copy Home Assistant's.")
    if authority and parts.scheme != "mqtts":
        raise CollarError("--mqtt-ca is for TLS. Begin the address with mqtts://.")
    password = unquote(parts.password) if parts.password else os.environ.get(PASSWORD_VARIABLE)
    if password and not parts.username:
        raise CollarError("The broker's password needs a user. Give mqtt://USER@HOST.")
    try:
        tls = ssl.create_default_context(cafile=authority) if parts.scheme == "mqtts" else None
    except ssl.SSLError as error:
        raise CollarError(f"{authority} is not a certificate. Give a PEM file.") from error
    return Broker(host, port, parts.username and unquote(parts.username), password, tls, prefix)


class Publisher(Watcher):
    """Sends each pet's state as it changes.

    With `once`, the sensors get no availability topic, as they would nearly always be unavailable.
    """

    def __init__(
        self,
        broker: Broker,
        diary_path: Path,
        boards: list[str],
        say: Callable[[str], None],
        *,
        once: bool,
    ) -> None:
        self._broker, self._diary_path, self._say = broker, diary_path, say
        self._name = f"the MQTT broker at {broker.host}:{broker.port}"
        # This id is the same from run to run, but differs between two `log`s that share a broker.
        log_id = hashlib.sha256(repr((platform.node(), sorted(boards))).encode()).hexdigest()[:8]
        self._own_topic = f"collarkit/log-{log_id}/status"
        self._status = None if once else self._own_topic
        self._labels: dict[str, tuple[float, str]] = {}  # for each pet that was met
        self._sent: dict[str, str] = {}
        self._told = ""
        self._changed, self._ending, self._answered = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._publish_changes, daemon=True)

        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_connect_fail = self._connected, self._failed
        client.on_disconnect, client.on_message = self._dropped, self._received
        client.reconnect_delay_set(1, 30)
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls)
        if self._status:
            client.will_set(self._status, "offline", retain=True)

    def __enter__(self) -> Self:
        self._client.connect_async(self._broker.host, self._broker.port)
        self._client.loop_start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._status and self._labels and not self._answered.wait(_CLOSING_S):
            self._trouble("it does not answer")
        self._ending.set()
        self._changed.set()
        self._thread.join(2 * _CLOSING_S)
        self._client.disconnect()

    def logged(self, pet: str) -> None:
        self._labels.setdefault(pet, (0, UNKNOWN))
        self._changed.set()

    def label(self, pet: str, label: Label) -> None:
        _, before = self._labels.get(pet, (0, None))
        self._labels[pet] = time.time(), label.name
        if label.name != before:
            self._changed.set()

    def _tell(self, text: str) -> None:
        if text != self._told:
            self._told = text
            self._say(text)
        self._answered.set()

    def _trouble(self, reason: object) -> None:
        self._tell(f"Cannot publish to {self._name}: {reason}. The diary is not affected.")

    def _connected(
        self, client: Client, _: object, __: object, code: ReasonCode, *___: object
    ) -> None:
        if code.is_failure:
            self._trouble(f"{str(code).lower()}. Check the user and the password")
            return
        self._sent = {}
        client.subscribe(f"{self._broker.prefix}/status")
        self._tell(f"Publishing to {self._name}.")
        self._changed.set()

    def _failed(self, *_: object) -> None:
        error = sys.exception()  # paho calls this while handling it
        if isinstance(error, ssl.SSLCertVerificationError):
            self._trouble(f"{error.verify_message.rstrip('.')}. Check its name, or give --mqtt-ca")
        else:
            self._trouble(getattr(error, "strerror", None) or error)

    def _dropped(self, *_: object) -> None:
        if not self._ending.is_set() and not self._told.startswith("Cannot"):
            self._trouble("it closed the connection")

    def _received(self, _: Client, __: object, message: MQTTMessage) -> None:
        if message.payload == b"online":  # Home Assistant has started
            self._sent = {}
            self._changed.set()

    def _activity(self, diary: Diary, pet: str, now_s: float) -> str:
        heard_s, label = self._labels[pet]
        if now_s - heard_s < _FRESH_LABEL_S:
            return label
        ended_s, label = diary.latest_minute(pet, now_s) or (0, UNKNOWN)
        return label if now_s - ended_s < _FRESH_MINUTE_S else UNKNOWN

    def _publish(self) -> None:
        from ..diary.days import recent_days  # numpy, which the start of `log` need not wait for
        from ..diary.home_assistant import messages

        now_s, sent = time.time(), self._sent
        state = {self._status: "online"} if self._status else {}
        with Diary(self._diary_path) as diary:
            for pet in list(self._labels):
                if not (found := same_name(diary, pet)):  # it has been renamed meanwhile
                    continue
                days, activity = recent_days(diary, pet, now_s), self._activity(diary, pet, now_s)
                title, prefix = title_of(*found), self._broker.prefix
                battery = latest_battery(diary, found[0])
                state |= messages(days, title, activity, now_s, prefix, self._status, battery)
        for topic, payload in state.items():
            if sent.get(topic) != payload:
                self._client.publish(topic, payload, retain=True)
                sent[topic] = payload

    def _publish_changes(self) -> None:
        ending = False
        while not ending:
            self._changed.wait(_EVERY_S)
            self._changed.clear()
            ending = self._ending.is_set()
            try:
                if self._labels and self._client.is_connected():
                    self._publish()
            except CollarError as error:
                self._tell(str(error))
        self._sign_off()

    def _sign_off(self) -> None:
        """Says `offline`, and waits for the acknowledgement, which covers all earlier messages."""
        if self._client.is_connected():
            sent = self._client.publish(self._own_topic, "offline", qos=1, retain=True)
            if not sent.rc:
                sent.wait_for_publish(_CLOSING_S)
