title: How four rules change with the density of the soup
sweep:
  rules: [Life, Day & Night, Seeds, Diamoeba]
  densities: 0.05..0.95
  sizes: [67]
  soups: 3
outputs:
  - phase-diagram.png
