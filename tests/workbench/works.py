"""Jobs for worker processes, which import this module and so should find it light."""

import os
import sys
import threading

import numpy as np

from explorer.errors import InputError


def pid(progress):
    print("stray output")
    return os.getpid()


def until_stopped(progress):
    while True:
        progress(0.5, "Working", os.getpid())
        threading.Event().wait(0.01)


def deaf(progress):
    progress(0.5, "Working", os.getpid())
    threading.Event().wait()


def refuse(progress):
    raise InputError("No such column.")


def unpicklable(progress):
    return threading.Lock()


def die(progress):
    os._exit(3)


def load():
    sys.loads = getattr(sys, "loads", 0) + 1
    return np.arange(3.0)


def count_loads(data, progress):
    data.column("lazy")
    return sys.loads, data.once("token", lambda: os.urandom(8))
