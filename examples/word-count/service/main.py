import sys


def count(text: str) -> int:
    return len(text.split())


print(count(sys.stdin.read()))
