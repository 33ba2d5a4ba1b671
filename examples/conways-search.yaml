title: Conway's search for a rule between too static and too chaotic
rules: [Maze, Life, Seeds]
grid: {size: [100, 100]}
seed: soup
generations: 200
outputs:
  - conways-search.gif
  - {path: conways-butterfly.gif, view: butterfly, every: 2}
  - {path: conways-search.png, plot: behaviour}
  - {path: conways-search.csv, view: verdicts}
