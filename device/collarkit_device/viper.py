"""Lets viper functions, which MicroPython compiles to machine code, run as plain Python too.

Viper's integers are 32 bits wide and wrap silently, and its pointers are unchecked. `ptr8` and
`ptr16` read unsigned values. So does `ptr32` on a 64-bit computer, so a value that viper reads back
through one must never be negative. A pointer that one viper function passes to another goes as its
address, which the other's pointer accepts.

A call costs as much as a short loop, so kernels do much in each. A Python function whose locals and
temporary values need more than 11 words also allocates heap at each call, so those that run for
every window are kept small.
"""

ptr8 = ptr16 = ptr32 = None

try:
    import micropython
    from micropython import const
except ImportError:
    const = int

    class micropython:
        viper = staticmethod(lambda function: function)
