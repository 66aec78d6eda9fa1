#include "ck_math.h"

#include "ck_flash.h"

#ifdef __AVR__
// Nearly every quotient here fits 16 bits. Long division then takes half the steps of the
// compiler's routine, on numbers half as wide.
uint32_t ck_quotient(uint32_t value, uint32_t divisor) {
  uint16_t rest = (uint16_t)(value >> 16), bits = (uint16_t)value, small = (uint16_t)divisor;
  if (divisor > 0x8000 || rest >= small) return value / divisor;
  for (uint8_t left = 16; left; left--) {
    __asm__("lsl %A0 \n rol %B0 \n rol %A1 \n rol %B1" : "+r"(bits), "+r"(rest));
    if (rest >= small) rest = (uint16_t)(rest - small), bits |= 1;
  }
  return bits;
}
#endif

int32_t ck_divide(int32_t value, int32_t divisor) {
  int32_t size = (int32_t)ck_quotient(ck_abs(value) + (uint32_t)divisor / 2, (uint32_t)divisor);
  return value < 0 ? -size : size;
}

// Long division, a bit at a time, because part * CK_ONE would need 46 bits.
CK_UNROLLED uint16_t ck_fraction(uint32_t part, uint32_t whole) {
  if (part >= whole) return CK_ONE;
  unsigned fraction = 0;
  for (uint8_t bits = 15; bits; bits--) {
    part <<= 1;
    fraction <<= 1;
    if (part >= whole) {
      part -= whole;
      fraction++;
    }
  }
  return (uint16_t)fraction;
}

int16_t ck_fraction_to_steps(int32_t fraction, uint16_t steps) {
  int16_t size = (int16_t)((2 * ck_abs(fraction) * steps + CK_ONE) >> 16);
  return fraction < 0 ? (int16_t)-size : size;
}

// A parabola interpolates between whole powers of two.
CK_FAST int16_t ck_log2(uint32_t value) {
  unsigned power = 15;
  for (; value >> 16; value >>= 1) power++;
  unsigned part = (unsigned)value;
  if (!(part >> 8)) part <<= 8, power -= 8;
  for (; part < CK_ONE; part <<= 1) power--;
  part -= CK_ONE;
  uint32_t bulge = ((uint32_t)part * (CK_ONE - part) >> 15) * 11357 >> 15;
  return (int16_t)(power * 1024u + ((part + bulge + 16) >> 5));
}

#ifdef __AVR__
// For values below 2^24, which is the square of about 4 g, the intermediate results fit 16 bits. On
// an 8-bit processor that halves the time.
static uint16_t small_sqrt(uint32_t value) {
  uint16_t twice_root = 0, rest = 0;
  uint8_t byte = (uint8_t)(value >> 16), middle = (uint8_t)(value >> 8), low = (uint8_t)value;
  for (uint8_t bytes = 3; bytes; bytes--, byte = middle, middle = low) {
#define DIGIT(high_bit, low_bit)                  \
  rest = (uint16_t)(rest << 2);                   \
  if (byte & high_bit) rest |= 2;                 \
  if (byte & low_bit) rest |= 1;                  \
  twice_root = (uint16_t)(twice_root << 1);       \
  if (rest > twice_root) {                        \
    rest = (uint16_t)(rest - twice_root - 1);     \
    twice_root |= 2;                              \
  }
    DIGIT(0x80, 0x40) DIGIT(0x20, 0x10) DIGIT(0x08, 0x04) DIGIT(0x02, 0x01)
  }
  uint16_t root = twice_root >> 1;
  return rest > root ? root + 1 : root;
}

// Finds the root one bit at a time, because an AVR has no divide instruction.
CK_NOINLINE static uint16_t large_sqrt(uint32_t value) {
  uint32_t root = 0;
  for (uint32_t bit = 1ul << 30; bit; bit >>= 2) {
    uint32_t trial = root + bit;
    root >>= 1;
    if (value >= trial) {
      value -= trial;
      root += bit;
    }
  }
  return (uint16_t)(value > root ? root + 1 : root);
}

// The two cases are separate functions, so that the common, small one does not have to save the
// registers that the large one needs.
uint16_t ck_sqrt(uint32_t value) {
  return (uint8_t)(value >> 24) ? large_sqrt(value) : small_sqrt(value);
}
#else
// The square roots of n * 2^25 for n from 32 to 128, rounded down.
static const uint16_t roots[] = {
    32768, 33276, 33776, 34269, 34755, 35235, 35708, 36174, 36635, 37090, 37540, 37984, 38423,
    38858, 39287, 39712, 40132, 40548, 40960, 41367, 41771, 42170, 42566, 42959, 43347, 43733,
    44115, 44493, 44869, 45241, 45611, 45977, 46340, 46701, 47059, 47414, 47767, 48117, 48464,
    48809, 49152, 49492, 49829, 50165, 50498, 50830, 51159, 51485, 51810, 52133, 52454, 52773,
    53090, 53405, 53718, 54029, 54339, 54647, 54953, 55258, 55560, 55861, 56161, 56459, 56755,
    57050, 57344, 57635, 57926, 58215, 58502, 58788, 59073, 59356, 59638, 59919, 60198, 60476,
    60753, 61029, 61303, 61576, 61848, 62118, 62388, 62656, 62923, 63190, 63454, 63718, 63981,
    64243, 64503, 64763, 65021, 65279, 65535,
};

// Interpolates in the table. The estimate is never above the root, and at most a few units below
// it, so the final loop is short, and for most values does not run at all.
CK_FAST uint16_t ck_sqrt(uint32_t value) {
  uint32_t top = value, halvings = 0;
  if (!(top >> 16)) {
    if (!value) return 0;
    top <<= 16, halvings += 8;
  }
  if (!(top >> 24)) top <<= 8, halvings += 4;
  if (!(top >> 28)) top <<= 4, halvings += 2;
  if (!(top >> 30)) top <<= 2, halvings += 1;
  const uint16_t *low = roots + ((top >> 25) - 32);
  uint32_t root = low[0] + ((uint32_t)(low[1] - low[0]) * (top << 7 >> 16) >> 16);
  root = ((2 * root >> halvings) + 1) >> 1;
  while (CK_RARELY(value > root * root + root)) root++;
  return (uint16_t)root;
}
#endif
