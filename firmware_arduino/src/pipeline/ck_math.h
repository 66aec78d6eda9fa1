// The integer arithmetic that every runtime shares. Nothing here needs more than 32 bits.
#ifndef CK_MATH_H
#define CK_MATH_H

#include "ck_flash.h"

#define CK_ONE 32768u  // 1.0 in the fixed-point format that ck_fraction returns

// value / divisor, rounded down.
#ifdef __AVR__
uint32_t ck_quotient(uint32_t value, uint32_t divisor);
#else
CK_INLINE uint32_t ck_quotient(uint32_t value, uint32_t divisor) { return value / divisor; }
#endif

// value / divisor to the nearest whole number, halves away from zero. The divisor is positive.
int32_t ck_divide(int32_t value, int32_t divisor);

// floor(CK_ONE * part / whole), or CK_ONE if part >= whole. The whole is at most 2^31.
uint16_t ck_fraction(uint32_t part, uint32_t whole);

// Converts a fraction, which may be negative, from units of 1 / CK_ONE to units of 1 / steps. It
// rounds as ck_divide does.
int16_t ck_fraction_to_steps(int32_t fraction, uint16_t steps);

// The square root to the nearest whole number. The value is below 65535^2.
uint16_t ck_sqrt(uint32_t value);

// log2 in 1024ths, good to 0.01. The value is positive, and below 2^31.
int16_t ck_log2(uint32_t value);

CK_LOOP_INLINE int16_t ck_clamp(int32_t value, int limit) {
  if (CK_RARELY(value > limit)) return (int16_t)limit;
  if (CK_RARELY(value < -limit)) return (int16_t)-limit;
  return (int16_t)value;
}

CK_INLINE uint32_t ck_abs(int32_t value) { return (uint32_t)(value < 0 ? -value : value); }

// The next three take values that fit 16 bits. As an `int`, a value needs no narrowing on a 32-bit
// processor.
CK_INLINE uint32_t ck_square(int value) {
#ifdef __AVR__
  // Three 8-bit multiplications, in a third of the time of the compiler's general routine.
  uint32_t square;
  __asm__(
      "muls %B1, %B1    \n movw %C0, r0 \n"
      "mul %A1, %A1     \n movw %A0, r0 \n"
      "fmulsu %B1, %A1  \n sbci %D0, 0  \n"
      "add %B0, r0      \n adc %C0, r1  \n clr r1 \n adc %D0, r1"
      : "=&d"(square)
      : "a"(value));
  return square;
#else
  return (uint32_t)((int32_t)value * value);
#endif
}

CK_INLINE int32_t ck_multiply(int one, int two) {
#ifdef __AVR__
  int32_t product;
  __asm__(
      "muls %B1, %B2  \n movw %C0, r0 \n"
      "mul %A1, %A2   \n movw %A0, r0 \n"
      "mulsu %B1, %A2 \n sbci %D0, 0  \n add %B0, r0 \n adc %C0, r1 \n clr r1 \n adc %D0, r1 \n"
      "mulsu %B2, %A1 \n sbci %D0, 0  \n add %B0, r0 \n adc %C0, r1 \n clr r1 \n adc %D0, r1"
      : "=&d"(product)
      : "a"(one), "a"(two));
  return product;
#else
  return (int32_t)one * two;
#endif
}

// The length of a vector, saturated. Three squares fit 32 bits, unsigned.
CK_LOOP_INLINE int16_t ck_length(int x, int y, int z) {
  unsigned length = ck_sqrt(ck_square(x) + ck_square(y) + ck_square(z));
  return (int16_t)(length >> 15 ? INT16_MAX : length);
}

// value * scale / 65536, rounded.
CK_INLINE int16_t ck_scale(int16_t value, uint16_t scale) {
#ifdef __AVR__
  int32_t product;
  __asm__(
      "mulsu %B1, %B2 \n movw %C0, r0 \n"
      "mul %A1, %A2   \n movw %A0, r0 \n"
      "mulsu %B1, %A2 \n sbci %D0, 0  \n add %B0, r0 \n adc %C0, r1 \n clr r1 \n adc %D0, r1 \n"
      "mul %A1, %B2   \n add %B0, r0  \n adc %C0, r1 \n clr r1 \n adc %D0, r1"
      : "=&d"(product)
      : "a"(value), "a"(scale));
#else
  int32_t product = (int32_t)value * scale;
#endif
  return (int16_t)((product + 32768) >> 16);
}

#endif
