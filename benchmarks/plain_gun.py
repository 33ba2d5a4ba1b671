"""The gun example as one would write it without cellauto: the same world, window and frames."""

import sys

import imageio
import numpy as np
from scipy.signal import convolve2d

cells = np.zeros((100, 100), np.uint8)
gun = np.load(sys.argv[1])
cells[4 : 4 + gun.shape[0], 4 : 4 + gun.shape[1]] = gun
frames = []
for _ in range(300):
    grey = (255 - 255 * cells[:48, :72]).repeat(8, 0).repeat(8, 1)
    frames.append(np.dstack([grey] * 3))
    count = convolve2d(cells, [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="same")
    cells = ((count == 3) | (cells == 1) & (count == 2)).astype(np.uint8)
imageio.mimsave(sys.argv[2], frames, duration=40, loop=0)
