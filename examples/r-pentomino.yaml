title: The R-pentomino's five cells take 1,103 generations to settle
seed: r-pentomino
generations: 1200
outputs:
  - {path: r-pentomino.gif, every: 4, window: [-60, -50, 150, 100], label: true}
  - {path: r-pentomino-population.png, plot: population}
  - r-pentomino.csv
