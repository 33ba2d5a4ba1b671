title: A blinker on a 3x3 grid with dead edges
grid: {size: [3, 3], edges: dead}
seed: |
  ...
  OOO
  ...
generations: 3
outputs:
  - {path: blinker.gif, fps: 2, grid_lines: true, label: true}
