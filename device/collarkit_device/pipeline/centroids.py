"""Class scores from a table of centroids, which `collarkit export` writes.

The table has a row of 16-bit words for each feature. A row starts with the feature's number,
counting from 1, so that a 0 can end the table. Then come an offset, a multiplier and a divisor,
which scale the feature, and its value in each class's centroid. Those all have 32768 added.
"""

from ..viper import micropython, ptr16, ptr32


@micropython.viper
def add_centroids(table: ptr16, features: ptr16, scores: ptr32, classes: int) -> int:
    at = 0
    while table[at]:
        value = ((features[table[at] - 1] + 32768) & 0xFFFF) - table[at + 1]
        value *= table[at + 2] - 32768
        divisor = table[at + 3] - 32768
        distance = ((value if value > 0 else 0 - value) + (divisor >> 1)) // divisor
        if distance > 16383:
            distance = 16383
        value = 32768 + (distance if value > 0 else 0 - distance)
        at += 4
        label = 0
        while label < classes:
            distance = value - table[at]
            scores[label] = scores[label] - ((distance * distance + 128) >> 8)
            at += 1
            label += 1
    return 0
