title: Gosper's glider gun fires a glider every 30 generations
rule: B3/S23
seed: {pattern: gosper-glider-gun, at: [4, 4]}
generations: 299
outputs:
  # The plane is infinite; the window picks the part to show.
  - {path: gosper-gun.gif, window: [0, 0, 72, 48], scale: 8, fps: 25}
