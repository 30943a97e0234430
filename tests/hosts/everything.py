"""Threads, a signal, files and a child."""

import os
import signal
import sys
import threading

signal.signal(signal.SIGUSR1, lambda *_: print("signalled"))


def write(number):
    with open(f"part{number}", "w", encoding="ascii") as file:
        print(sum(i**0.5 * number for i in range(1000)), file=file)


threads = [threading.Thread(target=write, args=(number,)) for number in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

child = os.fork()
if not child:
    os.kill(os.getppid(), signal.SIGUSR1)
    os.execv("/usr/bin/sort", ["sort", "-rn", "part0", "part1", "part2"])
print(os.waitpid(child, 0), [(entry.name, entry.stat()) for entry in os.scandir()], file=sys.stderr)
