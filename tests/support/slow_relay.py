"""A TCP relay that delays each direction, as a browser's link does."""

import contextlib
import queue
import random
import socket
import threading
import time


def carry(source, sink, delay_s, jitter_s):
    in_flight = queue.Queue()

    def deliver():
        with contextlib.suppress(OSError):
            for due, data in iter(in_flight.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    rng = random.Random(1)
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            in_flight.put((time.monotonic() + delay_s + jitter_s * rng.expovariate(1), data))
    in_flight.put(None)


@contextlib.contextmanager
def slow_relay(port, delay_ms, jitter_ms=0, source="127.0.0.1"):
    """Gives a port on loopback that leads to `port`, from the address `source`."""
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        stack.callback(listener.shutdown, socket.SHUT_RDWR)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    near = stack.enter_context(listener.accept()[0])
                    far = stack.enter_context(socket.create_connection(("127.0.0.1", port), source_address=(source, 0)))
                    for one, other in (near, far), (far, near):
                        one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        threading.Thread(target=carry, args=(one, other, delay_ms / 1000, jitter_ms / 1000),
                                         daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
