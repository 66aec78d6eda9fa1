// The modelled MPU-6050 as a program. Each line of input is one step on the I2C bus, and is
// answered with one byte. `play` comes from the test, not from the bus, and has no answer.
#include <stdio.h>
#include <stdlib.h>

#include "imu.h"

static void play(imu_t *imu, size_t rows, double rate_hz, const char *path) {
  static float *motion;
  FILE *file = fopen(path, "rb");
  free(motion);
  motion = calloc(rows, 6 * sizeof *motion);
  if (!file || !motion || fread(motion, 6 * sizeof *motion, rows, file) != rows) abort();
  fclose(file);
  imu_play(imu, motion, rows, rate_hz);
}

int main(void) {
  imu_t *imu = imu_new(0x68, 0x68, 0);
  char line[1024], path[1024];
  unsigned char byte;
  size_t rows;
  double now_s, rate_hz;
  setvbuf(stdout, NULL, _IONBF, 0);
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "select %hhu %lf", &byte, &now_s) == 2) {
      imu_advance(imu, now_s);
      putchar(imu_select(imu, byte));
    } else if (sscanf(line, "write %hhu", &byte) == 1) {
      imu_write(imu, byte);
      putchar(true);
    } else if (sscanf(line, "play %lf %zu %lf %[^\n]", &now_s, &rows, &rate_hz, path) == 4) {
      imu_advance(imu, now_s);
      play(imu, rows, rate_hz, path);
    } else {
      putchar(imu_read(imu));
    }
  }
  return 0;
}
