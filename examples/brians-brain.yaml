title: Brian's Brain, where every cell fires, fades and rests
rule: Brian's Brain
grid: {size: [180, 120]}
seed: {soup: {density: 0.2}}
generations: 200
outputs:
  - {path: brians-brain.gif, palette: night}
