"""Build C for a Cortex-M0 or an ATmega328P, and run it on an emulator."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import unicorn
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from unicorn import arm_const

_FLASH, _RAM, _SIZE = 0x0, 0x2000_0000, 0x10_0000
_STACK, _CALLER = _RAM + _SIZE, _FLASH + 0x100
_PAINT = b"\xa5"
_ROWS_TO_COUNT = 10  # Counting is slow.
_BYTES_OF_ROWS = 16_000  # in one program for the ATmega328P, which has 32 kB
_AVR_START = """
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>
static void put(const char *text) {
    while (*text) { loop_until_bit_is_set(UCSR0A, UDRE0); UDR0 = *text++; }
}
"""
_AVR_STREAM = """
#include "%(stem)s.h"
static const %(prefix)s_sample rows[][%(width)d] PROGMEM = {%(rows)s};
static %(prefix)s_state state;
int main(void) {
    %(prefix)s_sample sample[%(width)d];
    char digits[12];
    UCSR0B = 1 << TXEN0;
    %(prefix)s_init(&state);
    for (unsigned row = 0; row < sizeof rows / sizeof sample; row++) {
        memcpy_P(sample, rows[row], sizeof sample);
        if (%(prefix)s_push(&state, sample))
            put(utoa(row, digits, 10)), put("="), put(ltoa(state.result, digits, 10)), put("\\n");
    }
    sleep_mode();
}
"""
_AVR_MAIN = """
int32_t %(entry)s(const int16_t *x);
static const int16_t rows[][%(width)d] PROGMEM = {%(rows)s};
int main(void) {
    int16_t x[%(width)d];
    char digits[12];
    UCSR0B = 1 << TXEN0;
    for (unsigned row = 0; row < sizeof rows / sizeof x; row++) {
        memcpy_P(x, rows[row], sizeof x);
        put("="), put(ltoa(%(entry)s(x), digits, 10)), put("\\n");
    }
    sleep_mode(); /* With interrupts off, this ends the emulator. */
}
"""


def _run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout + done.stderr


@dataclass(frozen=True)
class Run:
    results: np.ndarray  # [row]
    ram: int  # bytes of variables and of stack, without the row itself
    instructions: float  # for a row
    stores: list[int]  # the instructions so far, at each store of a 16-bit value

    def instructions_of_last(self, values: int) -> int:
        """Those that the last few values take."""
        return self.stores[-1] - [0, *self.stores][-1 - min(values, len(self.stores))]


class CortexM0:
    """One source file, linked with the library code that it calls and with no start-up code."""

    def __init__(self, source: Path, entry: str, *flags: str) -> None:
        program = source.with_suffix(".elf")
        target = "-Os", "-mcpu=cortex-m0", "-nostartfiles", f"-Wl,-e,{entry}"
        _run("arm-none-eabi-gcc", *target, *flags, source, "-lm", "-o", program)
        with program.open("rb") as file:
            elf = ELFFile(file)
            sections = [section for section in elf.iter_sections() if section["sh_flags"] & SH_FLAGS.SHF_ALLOC]
            self._contents = [(s["sh_addr"], s.data()) for s in sections if s["sh_type"] != "SHT_NOBITS"]
            self._variables = sum(s["sh_size"] for s in sections if s["sh_flags"] & SH_FLAGS.SHF_WRITE)
            self._addresses = {s.name: s["st_value"] for s in elf.get_section_by_name(".symtab").iter_symbols()}
        self._entry = entry
        self.flash = sum(len(content) for _, content in self._contents)

    def _chip(self) -> unicorn.Uc:
        chip = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        chip.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M0)
        chip.mem_map(_FLASH, _SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        chip.mem_map(_RAM, _SIZE)
        chip.mem_write(_RAM, _PAINT * _SIZE)
        for address, content in self._contents:
            chip.mem_write(address, content)
        return chip

    def _call(self, chip: unicorn.Uc, function: str, *arguments: int) -> int:
        for register, argument in zip((arm_const.UC_ARM_REG_R0, arm_const.UC_ARM_REG_R1), arguments, strict=False):
            chip.reg_write(register, argument)
        chip.reg_write(arm_const.UC_ARM_REG_SP, _STACK)
        chip.reg_write(arm_const.UC_ARM_REG_LR, _CALLER | 1)
        chip.emu_start(self._addresses[function] | 1, _CALLER)
        return chip.reg_read(arm_const.UC_ARM_REG_R0)

    def _ram(self, chip: unicorn.Uc) -> int:
        return self._variables + len(chip.mem_read(_STACK - _SIZE // 2, _SIZE // 2).lstrip(_PAINT))

    def run(self, rows: np.ndarray) -> Run:
        chip = self._chip()

        def predict(row: np.ndarray) -> int:
            chip.mem_write(_RAM, row.astype("<i2").tobytes())
            return self._call(chip, self._entry, _RAM)

        steps, stores = [], []
        counter = chip.hook_add(unicorn.UC_HOOK_CODE, lambda *_: steps.append(1))
        watcher = chip.hook_add(unicorn.UC_HOOK_MEM_WRITE, lambda *write: write[3] == 2 and stores.append(len(steps)))
        counted = [predict(row) for row in rows[:_ROWS_TO_COUNT]]
        chip.hook_del(counter)
        chip.hook_del(watcher)
        chip.ctl_flush_tb()
        results = np.array(counted + [predict(row) for row in rows[_ROWS_TO_COUNT:]], np.uint32).view(np.int32)
        return Run(results, self._ram(chip), len(steps) / len(counted), stores)


class StreamingM0(CortexM0):
    """The export of a log's model, with one state among its variables."""

    def __init__(self, source: Path, prefix: str, *flags: str) -> None:
        state = source.with_name("state.c")
        state.write_text(f'#include "{source.stem}.h"\n{prefix}_state state;\n')
        super().__init__(source, f"{prefix}_push", *flags, str(state))
        self._init = f"{prefix}_init"

    def stream(self, samples: np.ndarray, inits: Iterable[int] = (), counted: range = range(0)) -> Run:
        """A result of -1 for each sample that ends no window. The instructions are a mean over those `counted`."""
        chip, steps, results, state = self._chip(), [], np.full(len(samples), -1), _RAM + 0x1000
        starts = {0, *np.flatnonzero(list(inits)).tolist()}
        for number, sample in enumerate(samples):
            if counted and number == counted.start:
                counter = chip.hook_add(unicorn.UC_HOOK_BLOCK, lambda _, *block: steps.append(block[:2]))
                chip.ctl_flush_tb()
            elif counted and number == counted.stop:
                chip.hook_del(counter)
                chip.ctl_flush_tb()
            if number in starts:
                self._call(chip, self._init, state)
            chip.mem_write(_RAM, sample.tobytes())
            if self._call(chip, self._entry, state, _RAM):
                results[number] = int.from_bytes(chip.mem_read(state, 4), "little")
        instructions = sum(count * _instructions(chip.mem_read(*block)) for block, count in Counter(steps).items())
        return Run(results, self._ram(chip), instructions / max(1, len(counted)), [])


def _instructions(code: bytes) -> int:
    """In Thumb, one whose first half is at least 0xE800 has a second half."""
    halves, count = iter(np.frombuffer(code, "<u2").tolist()), 0
    for count, half in enumerate(halves, 1):  # noqa: B007
        if half >= 0xE800:
            next(halves)
    return count


def on_atmega328p(source: Path, entry: str, rows: np.ndarray, *flags: str) -> np.ndarray:
    """The result for each row, as the chip prints it on its serial port."""
    rows = rows if rows.shape[1] else np.zeros((len(rows), 1), int)
    batches = np.array_split(rows, -(-2 * rows.size // _BYTES_OF_ROWS))
    printed = "".join(_on_avr(source, _AVR_MAIN, batch, flags, entry=entry) for batch in batches)
    return np.array(re.findall(r"=(-?\d+)", printed), int)


def stream_on_atmega328p(source: Path, prefix: str, samples: np.ndarray) -> np.ndarray:
    """As `StreamingM0.stream`, for one stretch of samples, which must fit in its flash."""
    results, printed = (
        np.full(len(samples), -1),
        _on_avr(source, _AVR_STREAM, samples, (), prefix=prefix, stem=source.stem),
    )
    for row, result in re.findall(r"(\d+)=(\d+)", printed):
        results[int(row)] = int(result)
    return results


def _on_avr(source: Path, template: str, rows: np.ndarray, flags: tuple[str, ...], **names: str) -> str:
    main, program = source.with_name("avr_main.c"), source.with_suffix(".avr")
    listed = ",".join("{" + ",".join(map(str, row)) + "}" for row in rows)
    main.write_text(_AVR_START + template % {"width": rows.shape[1], "rows": listed, **names})
    _run("avr-gcc", "-Os", "-mmcu=atmega328p", *flags, main, source, "-o", program)
    return _run("simavr", "-m", "atmega328p", "-f", "16000000", program)
