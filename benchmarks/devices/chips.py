"""Build C for a Cortex-M0 or an ATmega328P, and run it on an emulator."""

import re
import subprocess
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
_AVR_MAIN = """
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>
int32_t %(entry)s(const int16_t *x);
static const int16_t rows[][%(width)d] PROGMEM = {%(rows)s};
static void put(const char *text) {
    while (*text) { loop_until_bit_is_set(UCSR0A, UDRE0); UDR0 = *text++; }
}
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
            self._entry = elf["e_entry"]
        self.flash = sum(len(content) for _, content in self._contents)

    def run(self, rows: np.ndarray) -> Run:
        chip = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        chip.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M0)
        chip.mem_map(_FLASH, _SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        chip.mem_map(_RAM, _SIZE)
        chip.mem_write(_STACK - _SIZE // 2, _PAINT * (_SIZE // 2))
        for address, content in self._contents:
            chip.mem_write(address, content)

        def predict(row: np.ndarray) -> int:
            chip.mem_write(_RAM, row.astype("<i2").tobytes())
            chip.reg_write(arm_const.UC_ARM_REG_R0, _RAM)
            chip.reg_write(arm_const.UC_ARM_REG_SP, _STACK)
            chip.reg_write(arm_const.UC_ARM_REG_LR, _CALLER | 1)
            chip.emu_start(self._entry | 1, _CALLER)
            return chip.reg_read(arm_const.UC_ARM_REG_R0)

        steps, stores = [], []
        counter = chip.hook_add(unicorn.UC_HOOK_CODE, lambda *_: steps.append(1))
        watcher = chip.hook_add(unicorn.UC_HOOK_MEM_WRITE, lambda *write: write[3] == 2 and stores.append(len(steps)))
        counted = [predict(row) for row in rows[:_ROWS_TO_COUNT]]
        chip.hook_del(counter)
        chip.hook_del(watcher)
        chip.ctl_flush_tb()
        results = np.array(counted + [predict(row) for row in rows[_ROWS_TO_COUNT:]], np.uint32).view(np.int32)
        stack = len(chip.mem_read(_STACK - _SIZE // 2, _SIZE // 2).lstrip(_PAINT))
        return Run(results, self._variables + stack, len(steps) / len(counted), stores)


def on_atmega328p(source: Path, entry: str, rows: np.ndarray, *flags: str) -> np.ndarray:
    """The result for each row, as the chip prints it on its serial port."""
    rows = rows if rows.shape[1] else np.zeros((len(rows), 1), int)
    main, program, results = source.with_name("avr_main.c"), source.with_suffix(".avr"), []
    for batch in np.array_split(rows, -(-2 * rows.size // _BYTES_OF_ROWS)):
        listed = ",".join("{" + ",".join(map(str, row)) + "}" for row in batch)
        main.write_text(_AVR_MAIN % {"entry": entry, "width": rows.shape[1], "rows": listed})
        _run("avr-gcc", "-Os", "-mmcu=atmega328p", *flags, main, source, "-o", program)
        results += re.findall(r"=(-?\d+)", _run("simavr", "-m", "atmega328p", "-f", "16000000", program))
    return np.array(results, int)
