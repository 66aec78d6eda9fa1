"""Asking a collar about its cell."""

from ..diary.battery import Battery
from .connection import Connection, Refused
from .messages import Garbled
from .minutes import Status

_MOST_MV = 10_000


def ask_battery(connection: Connection, status: Status) -> Battery:
    """A collar with no divider refuses the request, as the first firmware does."""
    try:
        reply = connection.request("battery")
    except Refused:
        return Battery(status.utc_s, status.uptime_s)
    if reply.number("cell_mv") > _MOST_MV:
        raise Garbled("battery")
    is_flat = bool(reply.number("is_flat"))
    return Battery(status.utc_s, status.uptime_s, reply.number("cell_mv"), is_flat)
