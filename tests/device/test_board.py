"""What touches a real board's modules, under the real interpreter with stand-ins for those."""

import re
import socket
import urllib.error
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

from collarkit.emulation.simulated import load_program, motion_bytes
from collarkit.link import ble
from collarkit.link.connection import Connection
from collarkit.link.usb import UsbTransport
from collarkit_codegen.targets.micropython.mpy_export import export_files
from collarkit_device.saved import save
from collarkit_device.today import Today
from support.classroom import changed
from support.collar import ARCHIE, MOTION_HZ, SIMPLE, bouts
from support.micropython import exported, read_until, repl_board, run_rig

ODD = SIMPLE.model_copy(update={"classes": [*SIMPLE.classes[:2], "<b>&{0}", "jump"]})


def test_the_radio_through_aioble():
    assert run_rig(exported(SIMPLE, ARCHIE), "radio.py", ble.TO_COLLAR, ble.FROM_COLLAR) == "done\n"


def test_the_button_the_leds_and_a_held_bus():
    assert run_rig(exported(SIMPLE, ARCHIE), "panel.py") == "done\n"


@pytest.mark.parametrize("file_system", ["lfs", "fat"])
def test_a_power_cut_at_any_change_to_flash_loses_a_minute_at_most(file_system):
    said = run_rig(
        exported(SIMPLE, ARCHIE), "cuts.py", file_system, 1000, options=["-X", "heapsize=16M"]
    )
    cuts, most_erases = map(int, said.split()[-2:])
    assert cuts > 20
    assert most_erases <= 250  # FAT by itself would erase its directory 2,000 times


@pytest.mark.parametrize(
    ("processor", "fault", "most_ms"),
    [("RP2040", "unplugged", 70), ("RP2040", "unread", 60), ("ESP32S2", "unplugged", 500)],
)
def test_a_computer_that_has_gone_does_not_hold_up_the_collar(processor, fault, most_ms, tmp_path):
    said = run_rig(exported(SIMPLE, ARCHIE), "cable.py", tmp_path, processor, fault)
    waited_ms, answers_again = said.split()
    assert int(waited_ms) <= most_ms
    assert answers_again == "True"


def test_an_rp2040_tells_its_resets_apart():
    # The power, the pin, `machine.reset`, the watchdog, and Ctrl-C before a soft reset.
    assert run_rig(exported(SIMPLE, ARCHIE), "resets.py").split() == ["1", "3", "5", "4", "5"]


@pytest.mark.parametrize("name", ["Pico", "Pico W"])
def test_a_pico_sleeps_and_powers_its_radio_down_only_when_that_is_safe(name):
    assert (
        run_rig(exported(SIMPLE, ARCHIE), "power.py", f"Raspberry Pi {name} with RP2040")
        == "done\n"
    )


def example(tmp_path, name, *changes, model=SIMPLE):
    export_files(model, tmp_path / "disk", ARCHIE)
    text = (tmp_path / "disk/examples" / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "disk/main.py").write_text(text)
    return tmp_path / "disk"


def test_the_sound_example_beeps_once_and_ctrl_c_gets_in(tmp_path):
    (tmp_path / "motion").write_bytes(motion_bytes(bouts(("jump", 10)), MOTION_HZ))
    play = f"import machine; machine.imu.play(open({str(tmp_path / 'motion')!r}, 'rb'))"
    play += "; machine.sounds = type('', (), {'append': lambda _, duty: print('duty', duty)})()"
    with repl_board(example(tmp_path, "jump_sound.py"), before=play) as port:
        transport = UsbTransport(port)
        assert read_until(transport, b"duty 0").count(b"duty 2000") == 1
        transport.write(b"\x03")
        assert b"KeyboardInterrupt" in read_until(transport, b">>> ")
        transport.close()


def test_the_watchdog_runs_with_the_collar_and_stops_at_ctrl_c(tmp_path):
    report = "print('watchdog', __import__('machine').watchdog_runs(), end='.')"
    change = ("collar.on_event = on_event", f"collar.on_label = lambda *_: {report}")
    disk = example(tmp_path, "jump_sound.py", change)
    with repl_board(disk) as port, closing(UsbTransport(port)) as transport:
        read_until(transport, b"watchdog True.")
        transport.write(b"\x03")
        read_until(transport, b">>> ")
        transport.write(report.encode() + b"\r")
        read_until(transport, b"watchdog False.")


def test_an_error_in_a_makers_code_does_not_stop_the_collar(tmp_path):
    fault = ("collar.on_event = on_event", "collar.on_label = lambda *_: 1 // 0")
    disk = example(tmp_path, "jump_sound.py", fault)
    with repl_board(disk) as port, Connection(UsbTransport(port)) as connection:
        read_until(connection.transport, b"ZeroDivisionError")
        assert connection.hello().model_id == SIMPLE.id


@pytest.fixture
def page_disk(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        number = spare.getsockname()[1]
    changes = [("PORT = 80", f"PORT = {number}"), ("JOINING_S = 20", "JOINING_S = 1")]
    disk = example(tmp_path, "today_page.py", *changes, model=ODD)
    Path(disk / "examples/today_page.html").rename(disk / "today_page.html")
    (disk / "collar_data").mkdir()
    Today(str(disk / "collar_data"), load_program(disk / "lib/collar_model.py").model).add(
        [0, 0, 180, 0, 0, 0, 0, 4]
    )
    # It starts with no network, so that nothing is said before a test is listening.
    (disk / "no_network").touch()
    return disk


def page_address(disk, connection):
    """Brings the network up. The board gives the address once its server has started."""
    connection.request("hello", tries=60)
    (disk / "no_network").unlink()
    said = b""
    while not (found := re.search(rb"are at (http://127.0.0.1:\d+/\w+)\r", said)):
        said += read_until(connection.transport, b"\n")
        assert b"Traceback" not in said
    return found[1].decode()


def get(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(address, timeout=60) as reply:
        return reply.read().decode()


def test_the_page_example_gives_todays_totals_only_at_its_secret_address(page_disk):
    board = repl_board(page_disk, before="import network, ntptime")
    with board as port, Connection(UsbTransport(port)) as connection:
        address = page_address(page_disk, connection)
        page = get(address)
        for wrong in (address.rpartition("/")[0], address[:-1], address + "0"):
            with pytest.raises(urllib.error.HTTPError, match="404"):
                get(wrong)
    assert "<th>&lt;b>&amp;{0}</th><td>3 min</td>" in page
    assert "<th>jump</th><td>4</td>" in page


def test_the_lesson_serves_its_totals_to_a_phone(page_disk, tmp_path):
    disk = tmp_path / "lesson"
    export_files(None, disk, None, classroom=True)
    (disk / "today_page.py").write_text((page_disk / "main.py").read_text())
    (disk / "examples/today_page.html").rename(disk / "today_page.html")
    main = disk / "main.py"
    main.write_text(changed("import today_page", "today_page.serve")(main.read_text()))
    (disk / "collar_data").mkdir()
    totals = {"names": ["resting", "walking", "playing"], "counters": [0, 120, 0, 0], "date": 0}
    save(str(disk / "collar_data/today.json"), totals)
    addresses = set()
    for _ in range(2):
        (disk / "no_network").touch()
        board = repl_board(disk, before="import network, ntptime")
        with board as port, Connection(UsbTransport(port)) as connection:
            addresses.add(address := page_address(disk, connection))
            assert "<th>walking</th><td>2 min</td>" in get(address)
            assert connection.hello().firmware == "micropython-lesson"
    assert len(addresses) == 1


def test_the_page_example_comes_back_with_the_network(page_disk):
    board = repl_board(page_disk, before="import network, ntptime")
    with board as port, Connection(UsbTransport(port)) as connection:
        address = page_address(page_disk, connection)
        (page_disk / "no_network").touch()
        assert b"Traceback" not in read_until(connection.transport, b"Wi-Fi is lost")
        assert page_address(page_disk, connection) == address
        assert "3 min" in get(address)
