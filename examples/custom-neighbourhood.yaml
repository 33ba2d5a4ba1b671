title: A weighted majority vote, stepped by scipy.signal convolution
neighbourhood:
  weights:                # as seen on screen, with the cell in the middle
    - [0, 1, 1, 1, 0]
    - [1, 2, 3, 2, 1]
    - [1, 3, 0, 3, 1]
    - [1, 2, 3, 2, 1]
    - [0, 1, 1, 1, 0]
# A close vote goes the other way, which keeps the borders moving.
rule: {birth: [15, "18-32"], survival: ["15-16", "18-32"]}
engine: convolution
grid: {size: [180, 120]}
seed: soup
generations: 120
outputs:
  - {path: custom-neighbourhood.gif, palette: ocean}
