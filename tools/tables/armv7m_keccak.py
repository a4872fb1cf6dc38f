"""Keccak-f[1600] in Armv7-M assembly. It is generated because its rotations are worked out here.

A lane is two words, of its even and its odd bits, so that rotating a lane rotates each word. No
rotation is an instruction of its own: a word's true value is its register rotated left by some
*lag*, known here, and an instruction that combines two words turns one by their difference.
"""

from dataclasses import dataclass

from tools.tables import BANNER
from tools.tables.keccak import round_constants

ROW = ["r0", "r1", "r2", "r3", "r4"]
SCRATCH = "r5"
KEPT = ["r6", "r7", "r8", "r9", "r10", "r11", "r12", "lr"]  # eight of theta's ten words
STATES = (0, 200)  # offsets in the frame; rounds go from one state to the other and back
SPILLED, NEXT_CONSTANT, LANES, FRAME = 400, 408, 412, 420

Place = tuple[int, int, int]  # x, y, and 0 for the even bits or 1 for the odd


@dataclass(frozen=True)
class Word:
    register: str
    lag: int


def _turned(word: Word, lag: int) -> str:
    """The word as a second operand, brought to the given lag."""
    turn = (lag - word.lag) % 32
    return f"{word.register}, ror #{turn}" if turn else word.register


def _offset(place: Place) -> int:
    x, y, half = place
    return 8 * (x + 5 * y) + 4 * half


def _source(place: Place) -> tuple[Place, int]:
    """The word that rho and pi move to `place`, and how far they rotate it."""
    x, y, half = place
    origin, lane, rho = ((x + 3 * y) % 5, x), (1, 0), 0
    for t in range(24):
        if lane == origin:
            rho = (t + 1) * (t + 2) // 2 % 64
        lane = (lane[1], (2 * lane[0] + 3 * lane[1]) % 5)
    return (*origin, half ^ rho % 2), (rho + 1 - half) // 2


# Theta's words have no lag, so every round leaves each word with the lag of its own rotation.
PLACES = [(x, y, half) for y in range(5) for x in range(5) for half in range(2)]
LAGS = {place: _source(place)[1] for place in PLACES}


def _theta(state: int) -> tuple[list[str], dict[tuple[int, int], str | int]]:
    """Theta's ten words, each in a register or at an offset in the frame."""
    code: list[str] = []
    free = [*KEPT, *ROW, SCRATCH]
    parity: dict[tuple[int, int], Word] = {}
    for x in range(5):
        for half in range(2):
            places = sorted(((x, y, half) for y in range(5)), key=LAGS.__getitem__)
            total = Word(free.pop(0), LAGS[places[0]])
            words = [Word(r, LAGS[p]) for r, p in zip(free, places[1:], strict=False)]
            for word, place in zip([total, *words], places, strict=True):
                code.append(f"ldr {word.register}, [sp, #{state + _offset(place)}]")
            code += [
                f"eor {total.register}, {total.register}, {_turned(w, total.lag)}" for w in words
            ]
            if total.lag:
                code.append(f"ror {total.register}, {total.register}, #{32 - total.lag}")
            parity[x, half] = Word(total.register, 0)

    # Each parity feeds two of theta's words, which links all ten in one cycle. Going round it,
    # a result can overwrite the parity that it is the second to use.
    effects: dict[tuple[int, int], str | int] = {}
    code.append(f"mov {SCRATCH}, {parity[0, 0].register}")
    left = (0, 0)
    for step in range(10):
        x, half = (left[0] + 1) % 5, left[1]
        right = ((x + 1) % 5, 1 - half)
        rotated = Word(SCRATCH if step == 9 else parity[right].register, 1 - half)
        target = parity[left].register
        code.append(f"eor {target}, {target}, {_turned(rotated, 0)}")
        effects[x, half], left = target, right
    for slot, key in enumerate(key for key, where in effects.items() if where not in KEPT):
        code.append(f"str {effects[key]}, [sp, #{SPILLED + 4 * slot}]")
        effects[key] = SPILLED + 4 * slot
    return code, effects


def _half_row(
    y: int, half: int, states: tuple[int, ...], effects: dict[tuple[int, int], str | int]
) -> list[str]:
    """Theta, rho, pi and chi for five words."""
    sources = [_source((x, y, half))[0] for x in range(5)]
    code = [f"ldr {r}, [sp, #{states[0] + _offset(s)}]" for r, s in zip(ROW, sources, strict=True)]
    # Words whose part of theta is in memory go first, so that its load follows the others.
    for x in sorted(range(5), key=lambda x: isinstance(effects[sources[x][::2]], str)):
        effect = effects[sources[x][::2]]
        if isinstance(effect, int):
            code.append(f"ldr {SCRATCH}, [sp, #{effect}]")
            effect = SCRATCH
        code.append(f"eor {ROW[x]}, {effect}, {_turned(Word(ROW[x], LAGS[sources[x]]), 0)}")
    b = [Word(ROW[x], LAGS[x, y, half]) for x in range(5)]
    for x in (1, 2, 3, 4, 0):
        this, after, last = b[x], b[(x + 1) % 5], b[(x + 2) % 5]
        code.append(f"bic {SCRATCH}, {last.register}, {_turned(after, last.lag)}")
        code.append(f"eor {SCRATCH}, {this.register}, {_turned(Word(SCRATCH, last.lag), this.lag)}")
        if (x, y) == (0, 0):  # iota
            code += [f"ldr r1, [sp, #{NEXT_CONSTANT}]", "ldr r2, [r1], #4"]
            code += [f"str r1, [sp, #{NEXT_CONSTANT}]", f"eor {SCRATCH}, {SCRATCH}, r2"]
        code.append(f"str {SCRATCH}, [sp, #{states[1] + _offset((x, y, half))}]")
    return code


def _round(states: tuple[int, ...]) -> list[str]:
    code, effects = _theta(states[0])
    for y in (1, 2, 3, 4, 0):  # row 0 is last, and leaves the next constant's address in r1
        for half in range(2):
            code += _half_row(y, half, states, effects)
    return code


def _exchange(shift: int) -> list[str]:
    """Swap the bit of a bit's index that chooses r2 or r3 with the one worth `shift`."""
    if shift == 16:
        return ["lsr r4, r2, #16", "bfi r2, r3, #16, #16", "bfi r3, r4, #0, #16"]
    mask = sum(1 << bit for bit in range(32) if not bit & shift)
    return [
        f"eor r4, r3, r2, lsr #{shift}",
        f"and r4, r4, #0x{mask:08X}",
        "eor r3, r3, r4",
        f"eor r2, r2, r4, lsl #{shift}",
    ]


def _function() -> list[str]:
    shifts = (16, 8, 4, 2, 1)
    return [
        *("push {r4-r11, lr}", f"sub sp, sp, #{FRAME}", f"str r0, [sp, #{LANES}]"),
        "/* Interleave the lanes into the frame, and give each word its lag. */",
        *("mov r1, sp", "movw r5, #:lower16:lags", "movt r5, #:upper16:lags", "add r8, r0, #200"),
        *("1:", "ldrd r2, r3, [r0], #8", "ldrb r6, [r5], #1", "ldrb r7, [r5], #1"),
        *(line for shift in shifts for line in _exchange(shift)),
        *("ror r2, r2, r6", "ror r3, r3, r7", "str r2, [r1], #4", "str r3, [r1], #4"),
        *("cmp r0, r8", "bne 1b", "add r5, r5, #2", f"str r5, [sp, #{NEXT_CONSTANT}]"),
        "/* Two rounds a turn. The constants are followed by two zeros, which none of them is. */",
        *("2:", *_round(STATES), *_round(STATES[::-1])),
        *("ldrd r2, r3, [r1]", "orrs r2, r2, r3", "bne 2b"),
        "/* Undo the lags and the interleaving, and wipe both states. */",
        *(f"ldr r0, [sp, #{LANES}]", "mov r1, sp", "mov r9, #0"),
        *("movw r5, #:lower16:lags", "movt r5, #:upper16:lags", "add r8, r0, #200"),
        *("3:", "ldrd r2, r3, [r1], #8", "ldrb r6, [r5], #1", "ldrb r7, [r5], #1"),
        *("neg r6, r6", "neg r7, r7", "ror r2, r2, r6", "ror r3, r3, r7"),
        *(line for shift in shifts[::-1] for line in _exchange(shift)),
        *("str r2, [r0], #4", "str r3, [r0], #4"),
        *(f"str r9, [r1, #{offset}]" for offset in (-8, -4, 192, 196)),
        *("cmp r0, r8", "bne 3b", f"strd r9, r9, [sp, #{SPILLED}]"),
        *(f"add sp, sp, #{FRAME}", "pop {r4-r11, pc}"),
    ]


def files() -> dict[str, str]:
    name = "pqo_keccak_permute_armv7m"
    words = [
        sum((constant >> (2 * bit + half) & 1) << bit for bit in range(32))
        for constant in round_constants()
        for half in range(2)
    ]
    lines = [
        *(".syntax unified", ".thumb", f'.section .rodata.{name}, "a"', ".balign 4", "lags:"),
        ".byte " + ", ".join(str(LAGS[place]) for place in PLACES) + ", 0, 0",
        *(
            f".word 0x{even:08X}, 0x{odd:08X}"
            for even, odd in zip(words[::2], words[1::2], strict=True)
        ),
        ".word 0, 0",
        *(f'.section .text.{name}, "ax"', f".global {name}", f".type {name}, %function"),
        *(".balign 4", f"{name}:", *_function(), f".size {name}, . - {name}"),
    ]
    text = "".join(f"{line}\n" if line.endswith(":") else f"    {line}\n" for line in lines)
    return {"csrc/arch/armv7m/keccak.S": BANNER + text}
