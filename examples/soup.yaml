title: A Life soup settles into ash, coloured by age
grid: {size: [240, 135], edges: wrap}
seed: {soup: {density: 0.35}}
random_seed: 1
generations: 450
outputs:
  - {path: soup.mp4, fps: 30, scale: 4, palette: age}
