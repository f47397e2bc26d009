"""app.py LIBRARY: a round trip through the exported functions alone, with no macro."""

from __future__ import annotations

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p

STATEMENT_ARRAY = 0
STATEMENT_OBJECTS = 1
Describe = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
Kernel = ctypes.CFUNCTYPE(None, c_void_p)


class Type(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("self_name", c_char_p),
        ("size", c_size_t),
        ("alignment", c_size_t),
        ("describe", Describe),
    )


class Site(ctypes.Structure):
    _fields_ = (
        ("statement", c_int),
        ("flags", c_uint),
        ("element_size", c_size_t),
        ("element_alignment", c_size_t),
        ("may_hold_pointers", c_int),
        ("line", c_int),
        ("file", c_char_p),
        ("text", c_char_p),
    )


class Item(ctypes.Structure):
    _fields_ = (("next", c_void_p), ("count", c_int), ("values", POINTER(c_int)))


ferry = ctypes.CDLL(sys.argv[1])
ferry.ferry_declare.argtypes = (c_void_p, POINTER(Site), c_void_p, POINTER(Type), c_int64, c_int64)
ferry.ferry_upload.argtypes = (POINTER(c_void_p), POINTER(Type), c_void_p, c_size_t, c_void_p)
ferry.ferry_device_address.restype = c_void_p
ferry.ferry_error.restype = c_char_p
ferry.ferry_sim_launch.argtypes = (Kernel, c_void_p)
ferry.ferry_sim_owns.argtypes = (c_void_p,)

INT_LAYOUT = (ctypes.sizeof(c_int), ctypes.alignment(c_int))
ITEM_LAYOUT = (ctypes.sizeof(Item), ctypes.alignment(Item))
VALUES = Site(STATEMENT_ARRAY, 0, *INT_LAYOUT, 0, 1, b"app.py", b"self->values")
NEXT = Site(STATEMENT_OBJECTS, 0, *ITEM_LAYOUT, 1, 2, b"app.py", b"self->next")


def describe_item(walk: int, item: int) -> None:
    count = Item.from_address(item).count
    if ferry.ferry_declare(walk, VALUES, item + Item.values.offset, None, count, 0) == 0:
        ferry.ferry_declare(walk, NEXT, item + Item.next.offset, ITEM, 1, 0)


ITEM = Type(b"Item", b"self", *ITEM_LAYOUT, Describe(describe_item))


def double_values(address: int) -> None:
    while ferry.ferry_sim_owns(address):
        item = Item.from_address(address)
        for i in range(item.count if ferry.ferry_sim_owns(item.values) else 0):
            item.values[i] *= 2
        address = item.next


def must(status: int) -> None:
    if status != 0:
        sys.exit(ferry.ferry_error().decode())


def main() -> None:
    tail = Item(None, 1, (c_int * 1)(3))
    head = Item(ctypes.addressof(tail), 2, (c_int * 2)(1, 2))
    copy = c_void_p()
    must(ferry.ferry_upload(byref(copy), ITEM, byref(head), 1, None))
    on_device = ferry.ferry_device_address(copy, byref(head))
    must(ferry.ferry_sim_launch(Kernel(double_values), on_device))
    must(ferry.ferry_pull(copy, 0))
    ferry.ferry_free(copy)
    print(head.values[0], head.values[1], tail.values[0])


if __name__ == "__main__":
    main()
