"""Children by way of subprocess and multiprocessing."""

import multiprocessing
import subprocess


def square(number):
    return number * number


print(subprocess.run(["/usr/bin/tr", "a-z", "A-Z"], input=b"piped", capture_output=True, check=True).stdout)
with multiprocessing.Pool(2) as pool:
    print(sum(pool.map(square, range(100))))
