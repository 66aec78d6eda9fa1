"""Runs Home Assistant's own core, recorder and MQTT integration, with no web server.

usage: PYTHON home_assistant.py FOLDER BROKER_PORT USER PASSWORD

PYTHON is one that has Home Assistant installed. For each line on standard input, this prints a line
of JSON with each sensor's state, and the sum that the long-term statistics would store for it.
"""

import asyncio
import json
import sys
from datetime import UTC, datetime
from inspect import signature
from pathlib import Path
from types import MappingProxyType

from homeassistant import bootstrap, config_entries, loader
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.util import session_scope
from homeassistant.components.sensor.recorder import compile_statistics, validate_statistics
from homeassistant.core import HomeAssistant
from homeassistant.helpers.recorder import async_initialize_recorder
from homeassistant.setup import async_setup_component

BEGAN = datetime.now(UTC)


async def started(folder, port, user, password):
    Path(folder, "configuration.yaml").touch()
    hass = HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    # MQTT depends on these, but only for its settings page.
    hass.config.components.update(["http", "file_upload", "websocket_api"])
    async_initialize_recorder(hass)
    assert await async_setup_component(hass, "recorder", {"recorder": {"commit_interval": 0}})
    login = {"username": user, "password": password, "protocol": "5"}
    broker = config_entries.ConfigEntry(
        domain="mqtt",
        title="The test's broker",
        source="user",
        data={"broker": "127.0.0.1", "port": int(port), **login},
        discovery_keys=MappingProxyType({}),
        minor_version=1,
        options={},
        subentries_data=None,
        unique_id=None,
        version=2,
    )
    await hass.config_entries.async_add(broker)
    await hass.async_start()
    return hass


def statistics(hass):
    with session_scope(hass=hass, read_only=True) as session:
        arguments = hass, session, BEGAN, datetime.now(UTC), {}
        compiled = compile_statistics(*arguments[: len(signature(compile_statistics).parameters)])
    sums = {one["meta"]["statistic_id"]: one["stat"].get("sum") for one in compiled.platform_stats}
    return {"sums": sums, "faults": list(validate_statistics(hass, {}))}


async def main():
    hass = await started(*sys.argv[1:])
    while await asyncio.to_thread(sys.stdin.readline):
        recorder = get_instance(hass)
        states = {state.entity_id: state.state for state in hass.states.async_all()}
        await recorder.async_block_till_done()
        found = await recorder.async_add_executor_job(statistics, hass)
        print(json.dumps({"states": states, **found}), flush=True)
    await hass.async_stop()


asyncio.run(main())
