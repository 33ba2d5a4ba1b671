title: An AND gate made of gliders, read by a probe
rule: B3/S23
seed:
  # The supply crosses both inputs, and destroys the first stream that it meets.
  - {pattern: gosper-glider-gun, advance: 5, flip: x, at: [55, 0]}
  - {pattern: gosper-glider-gun, at: [0, 0]}      # input A
  - {pattern: gosper-glider-gun, at: [-30, 30]}   # input B: its lane is the output
  # Both inputs are 1. An eater makes one a 0:
  # - {pattern: "2o$obo$2bo$2b2o!", at: [28, 14]}   # A = 0
  # - {pattern: "2o$obo$2bo$2b2o!", at: [-2, 44]}   # B = 0
generations: 900
probes:
  # A few gliders pass before the supply arrives, so read the output at the end.
  output: [79, 130, 40, 30]
outputs:
  - {path: and-gate.gif, window: [-36, -6, 160, 170], scale: 3, every: 4}
  - and-gate.csv
  - {path: and-gate.png, plot: probes}
