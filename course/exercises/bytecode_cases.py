"""Small programs, each with something that a careless analysis or pass gets wrong."""

import random
from functools import cache

from course import bytecode, mini
from course.bytecode import Code, Function
from course.terms import Term, name

MINI_TEXTS = [
    "print()",
    "x = 1\nx = 2\nprint(x)",
    "x = 1\nprint(x, end='')\nx = 1",
    "x = 1\nx = 1\nprint(x)\nx = x + 1",
    "a, b = 1, -0.0\nc, d = a, b\na, c = c + 1, a\nword = 'x'\nflag = True\nprint(a, d)",
    "def hello() -> int:\n    print('hello')\n    return 1\nx = hello()",
    "def half(n: int) -> int:\n    return 1 // n\nhalf(1)\nprint(1)\nx = half(0)",
    "n = 0\ndef bump() -> int:\n    global n\n    n += 1\n    return n\nx = bump()\nprint(n)",
    "def f(a: int, b: float, c: bool):\n    a = 1\n    print(b)\nf(1, 2.0, True)",
    "u: int\nx = 0\nif u > 0:\n    x = u\n    y = 1\nprint(x)",
    "u: int\nif u > 0:\n    x, y = 1, 2\nelse:\n    x, z = 3, 4\nprint(x)",
    "def f(n: int) -> int:\n    while n > 9:\n        last = n\n        n //= 10\n    return n\n"
    "print(f(365))",
    "x = 0\nfor i in range(3):\n    print(x)\n    x = i + 5",
    "x = 0\nfor i in range(5):\n    if i == 1:\n        x = 7\n        continue\n"
    "    if i == 3:\n        break\n    print(x)\n    x = 8\nprint(x)",
    "xs = [1]\nspare = [2]\nx = xs.pop()\nn = len(xs)\nprint(xs)\nx = xs[0]",
    "n: int\nxs = [n, 2, 3]\nxs[1] = 4\nunused = [0] * -n\nprint(xs)",
    "for i in range(2):\n    for j in range(2):\n        x = j\n    print(i)",
]

# What the lowering never makes, but a pass may.
BYTECODE_BODIES = [
    "lit int $0 1; lit int %1 2; lit int %1 3; bind int %1; print",
    "lit int a 1; neg int b a; add int c a a; bind int a; bind int b; bind int c; print",
    "lit int step 0; sign int unused step",
    "lit int x 1; lit bool go True; jmpt go L1; add int y never x; label L1; bind int x; print",
    "jmp L2; label L1; bind int x; print; ret void; label L2; lit int x 1; lit int y 2; jmp L1",
]


def unused_result(op: str, types: tuple[str, ...]) -> str:
    """A program that applies an operator to its inputs, and never reads the result."""
    inputs = dict(zip("ab", types, strict=False))
    term = "a ** 2" if op == "**" else Term(op, tuple(map(name, inputs)))
    declarations = "".join(f"{each}: {kind}\n" for each, kind in inputs.items())
    return f"import math\n{declarations}unused = {term}"


@cache
def samples() -> list[Code]:
    texts = [*MINI_TEXTS, *(unused_result(*key) for key in mini.OPERATORS)]
    mains = [f"function <main>() -> void; {body}; ret void" for body in BYTECODE_BODIES]
    return [
        *(bytecode.lower(mini.parse(text)) for text in texts),
        *(bytecode.parse(text.replace(";", "\n")) for text in mains),
    ]


@cache
def functions() -> list[Function]:
    """Those of the samples, and some longer ones with loops of many kinds. The smallest first."""
    names = ["gcd", "collatz", "triples", "fizzbuzz", "primes"]
    codes = [*samples(), *(bytecode.lower(mini.example(each)) for each in names)]
    return sorted((function for code in codes for function in code), key=len)


@cache
def mazes() -> list[Function]:
    """Functions whose blocks jump anywhere. Some have loops with two ways in, or with none out."""
    found = []
    for seed in range(40):
        chance, count = random.Random(seed), 2 + seed % 6
        lines = ["function maze(bool go, int a) -> int", "lit int b 1", "lit int c 1"]
        for number in range(count):
            x, y, z = chance.choices("abc", k=3)
            work = chance.choice([f"add int {x} {y} {z}", f"set int {x} {y}", f"lit int {x} 1"])
            first, second = chance.choices(range(count + 1), k=2)
            lines += [f"label L{number}", work, f"jmpt go L{first}", f"jmp L{second}"]
        lines += [f"label L{count}", "set int $0 c", "ret int"]
        found.append(
            bytecode.parse("\n".join([*lines, "function <main>() -> void", "ret void"]))["maze"]
        )
    return sorted(found, key=len)
