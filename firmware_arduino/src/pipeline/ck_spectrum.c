// The FFT cannot overflow. The deviations' squares sum to at most 2^30, so no bin exceeds 2^19, and
// a bin times an 11-bit sine fits 32 bits. No stage therefore needs to scale its results down.
#include "ck_spectrum.h"

#include "ck_flash.h"
#include "ck_math.h"

#define QUARTER 64  // of a turn

// 2048 sin(angle), for a quarter of a turn.
static const int16_t sines[QUARTER + 1] CK_FLASH = {
    0, 50, 100, 151, 201, 251, 301, 350, 400, 449, 498, 546, 595,
    642, 690, 737, 784, 830, 876, 921, 965, 1009, 1053, 1096, 1138, 1179,
    1220, 1260, 1299, 1338, 1375, 1412, 1448, 1483, 1517, 1551, 1583, 1615, 1645,
    1674, 1703, 1730, 1757, 1782, 1806, 1829, 1851, 1872, 1892, 1911, 1928, 1945,
    1960, 1974, 1987, 1998, 2009, 2018, 2026, 2033, 2038, 2042, 2046, 2047, 2048,
};

uint16_t ck_spectrum_size(uint16_t count) {
  uint16_t size = 4;
  while (size < count) size = (uint16_t)(size * 2);
  return size;
}

static void reverse_bits(int32_t *values, uint16_t size) {
  for (uint16_t at = 1, reversed = 0; at < size; at++) {
    uint16_t bit = size / 2;
    for (; reversed & bit; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (at >= reversed) continue;
    int32_t value = values[at];
    values[at] = values[reversed];
    values[reversed] = value;
  }
}

// The radix-2 fast Fourier transform, by decimation in time.
CK_FAST static void transform(int32_t *real, int32_t *imaginary, uint16_t size) {
  reverse_bits(real, size);
  for (uint16_t half = 1, turn = 2 * QUARTER; half < size; half = (uint16_t)(half * 2), turn /= 2) {
    for (uint16_t first = 0, angle = 0; first < half; first++, angle = (uint16_t)(angle + turn)) {
      bool past = angle > QUARTER;
      int32_t sine = CK_FLASH_INT16(sines + (past ? 2 * QUARTER - angle : angle));
      int32_t cosine = CK_FLASH_INT16(sines + (past ? angle - QUARTER : QUARTER - angle));
      if (past) cosine = -cosine;
      for (uint16_t one = first; one < size; one = (uint16_t)(one + 2 * half)) {
        uint16_t two = (uint16_t)(one + half);
        int32_t x = (real[two] * cosine + imaginary[two] * sine + 1024) >> 11;
        int32_t y = (imaginary[two] * cosine - real[two] * sine + 1024) >> 11;
        real[two] = real[one] - x;
        imaginary[two] = imaginary[one] - y;
        real[one] += x;
        imaginary[one] += y;
      }
    }
  }
}

void ck_find_spectrum(ck_spectrum_t *spectrum, ck_channel_t *channel, int32_t *work) {
  uint16_t size = ck_spectrum_size(channel->count);
  int32_t *imaginary = work + size;
  memset(work, 0, 2u * size * sizeof *work);
  ck_deviations(channel, work);
  transform(work, imaginary, size);
  spectrum->total = 0;
  for (uint16_t bin = 1; bin <= size / 2; bin++) {
    int32_t x = (work[bin] + 8) >> 4, y = (imaginary[bin] + 8) >> 4;
    work[bin] = x * x + y * y;
    spectrum->total += (uint32_t)work[bin];
  }
  spectrum->power = work;
  spectrum->size = size;
  spectrum->rate_hz = channel->rate_hz;
}

int16_t ck_dominant_frequency(const ck_spectrum_t *spectrum) {
  if (!spectrum->total) return 0;
  uint16_t best = 1;
  for (uint16_t bin = 2; bin <= spectrum->size / 2; bin++) {
    if (spectrum->power[bin] > spectrum->power[best]) best = bin;
  }
  return (int16_t)ck_divide((int32_t)best * spectrum->rate_hz * 100, spectrum->size);
}

int16_t ck_band_energy(const ck_spectrum_t *spectrum, uint8_t low_hz, uint8_t high_hz) {
  if (!spectrum->total) return 0;
  uint16_t size = spectrum->size;
  uint32_t within = 0;
  for (uint16_t bin = 1; bin <= size / 2; bin++) {
    uint16_t scaled_hz = (uint16_t)(bin * spectrum->rate_hz);
    if (scaled_hz >= low_hz * size && scaled_hz < high_hz * size) {
      within += (uint32_t)spectrum->power[bin];
    }
  }
  return ck_fraction_to_steps(ck_fraction(within, spectrum->total), 1000);
}

int16_t ck_spectral_entropy(const ck_spectrum_t *spectrum) {
  if (!spectrum->total) return 0;
  int32_t bits = 0;  // in 1024ths, times CK_ONE
  int16_t whole = ck_log2(spectrum->total);
  for (uint16_t bin = 1; bin <= spectrum->size / 2; bin++) {
    uint32_t power = (uint32_t)spectrum->power[bin];
    if (power) bits += (int32_t)ck_fraction(power, spectrum->total) * (whole - ck_log2(power));
  }
  return (int16_t)ck_divide(1000 * ck_divide(bits, CK_ONE), ck_log2(spectrum->size / 2u));
}
